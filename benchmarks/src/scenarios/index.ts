import { batches } from './batches.js'
import { core } from './core.js'
import { dashboard } from './dashboard.js'
import { deadLetters } from './dead-letters.js'
import { delays } from './delays.js'
import { drain } from './drain.js'
import { effectivelyOnce } from './effectively-once.js'
import { footprint } from './footprint.js'
import { hotKey } from './hot-key.js'
import { idle } from './idle.js'
import { idleRelay } from './idle-relay.js'
import { latency } from './latency.js'
import { migrating } from './migrating.js'
import { ordered } from './ordered.js'
import { outbox } from './outbox.js'
import { parkedKey } from './parked-key.js'
import { requests } from './requests.js'
import type { Scenario } from './scenario.js'
import { telemetry } from './telemetry.js'
import { throughput } from './throughput.js'
import { transient } from './transient.js'
import { waiting } from './waiting.js'

/** Those with large backlogs come last, since a broker may tidy up after them for a while. */
export const scenarios: readonly Scenario[] = [
  core,
  throughput,
  ordered,
  hotKey,
  latency,
  requests,
  effectivelyOnce,
  batches,
  outbox,
  idleRelay,
  idle,
  transient,
  delays,
  telemetry,
  footprint,
  migrating,
  waiting,
  drain,
  deadLetters,
  dashboard,
  parkedKey,
]

export function scenarioNamed(name: string): Scenario {
  const scenario = scenarios.find((candidate) => candidate.name === name)
  if (scenario === undefined) throw new Error(`There is no scenario "${name}".`)
  return scenario
}
