import type { Clock } from '../support/clock.js'
import type { Logger } from '../support/logger.js'
import { detachedClock } from '../telemetry/scope.js'
import { Telemetry } from '../telemetry/telemetry.js'
import type { Harness } from '../transport/spi/harness.js'
import type { Events } from './events.js'
import type { HealthRegistry } from './health.js'

/** What all parts of one bus share. */
export interface Runtime {
  readonly service: string
  readonly namespace: string | undefined
  /** Whether the bus may create resources and tables. */
  readonly provision: boolean
  readonly clock: Clock
  readonly logger: Logger
  readonly events: Events
  readonly health: HealthRegistry
  /** Set only under `waybill/testing`. */
  readonly harness: Harness | undefined
  /** Absent if no OpenTelemetry SDK was registered at the start. */
  readonly telemetry?: Telemetry
}

/** Adds telemetry if an OpenTelemetry SDK is registered by now. Called at each `start()`. */
export function withTelemetry(runtime: Runtime): Runtime {
  const telemetry = Telemetry.detect(runtime, runtime.clock)
  return telemetry === undefined ? runtime : { ...runtime, telemetry, clock: detachedClock(runtime.clock) }
}
