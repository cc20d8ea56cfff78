import type { Attributes, Tracer } from '@opentelemetry/api'
import type { Clock } from '../support/clock.js'
import type { Instruments } from './instruments.js'

/** What one bus records with. At least one of `tracer` and `instruments` is there. */
export interface TelemetryContext {
  readonly tracer: Tracer | undefined
  readonly instruments: Instruments | undefined
  readonly bus: Attributes
  readonly clock: Clock
}
