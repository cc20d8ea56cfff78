import type { Broker } from '../brokers.js'

/** What the runner tells a fresh process. */
export interface TrialSpec {
  readonly scenario: string
  readonly contestant: string
  readonly step: 'prepare' | 'measure'
  readonly broker: Broker
  readonly url: string
  /** The broker that a scenario with a `move` moves to. */
  readonly toUrl?: string | undefined
  readonly postgresUrl: string | undefined
  /** A unique name of letters and digits, for everything that this trial creates on a server. */
  readonly name: string
  /** Multiplies every duration and backlog. */
  readonly scale: number
  /** Where to write a CPU profile of the timed part. */
  readonly profile: string | undefined
}

/** The figures of one trial, by the name of their metric. */
export type Sample = Readonly<Partial<Record<Metric, number>>>

export type Metric =
  | 'rate'
  | `${'redrive' | 'resume' | 'sending'}Rate`
  | 'cpuUs'
  | `${'p' | 'parkedP' | 'resumeP'}${50 | 99}Ms`
  | 'batchSize'
  | `late${1 | 3 | 10}sMs`
  | `${'peak' | 'list' | 'redrive' | 'live' | 'growth'}Mb`
  | 'allocatedKb'
  | 'calls'
  | 'corePercent'
  | 'sockets'
  | 'requestsPerMinute'
  | 'queriesPerSecond'
  | 'stopMs'
  | 'lost'
  | 'duplicates'

export type Outcome = { readonly sample: Sample } | { readonly error: string }

/** One measurement of one contestant. */
export interface Trial extends TrialSpec {
  /** Runs when the trial ends, however it ends. The last one added runs first. */
  readonly defer: (cleanUp: () => unknown) => void
  /** Ends the trial as a failure, from anywhere. */
  readonly fail: (error: unknown) => void
}
