import type { Broker, Server } from '../brokers.js'
import type { Metric, Sample, Trial } from '../trial/trial.js'

/** Measures one contestant, in the trial's process. */
export type Measure = (trial: Trial) => Promise<Sample>

export interface Scenario {
  readonly name: string
  readonly title: string
  readonly rounds: number
  /** Its rows are on the page of measured performance. */
  readonly published?: boolean
  /** After this long a trial counts as hung. Default: 10. */
  readonly limitMinutes?: number
  readonly needsPostgres?: boolean
  /** It runs on `memory://` alone. Default: on each server. */
  readonly inMemory?: boolean
  /** It runs on `from` alone, and its trials also get a server of the kind `to`. */
  readonly move?: { readonly from: Server; readonly to: Server }
  /** The contestant named `release` runs on the last release, and so may use only what that has. */
  readonly contestants: Readonly<Record<string, Measure>>
  /** Runs before each measurement, in a process of its own. */
  readonly prepare?: (trial: Trial) => Promise<void>
  /** The lines of the report, in order. */
  rows(broker: Broker): Row[]
}

export interface Row {
  /** Identifies the row within its scenario and broker, in the results file. */
  readonly id: string
  readonly title: string
  readonly metric: Metric
  /** The contestant that the row is about. */
  readonly of: string
  /** Without it, the row's result is the metric itself. */
  readonly against?: { readonly contestant: string; readonly by: 'ratio' | 'difference' }
  /** Whether the trial's CPU time per message belongs to this metric. Default: only if that is the rate. */
  readonly withCpu?: boolean
  readonly target?: { readonly atLeast: number } | { readonly atMost: number }
}

export function runsOn({ inMemory = false, move }: Scenario, broker: Broker): boolean {
  return move === undefined ? inMemory === (broker === 'memory') : broker === move.from
}

export function ratioTo(contestant: string): Row['against'] {
  return { contestant, by: 'ratio' }
}

export function differenceFrom(contestant: string): Row['against'] {
  return { contestant, by: 'difference' }
}
