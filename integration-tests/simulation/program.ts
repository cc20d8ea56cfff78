/** A whole application and what happens to it, as plain data. Its parts name each other by index. */
export interface Program {
  /** Also decides what is left to the run: latencies, and what each handler does with each message. */
  readonly seed: number
  readonly brokers: readonly BrokerPlan[]
  readonly contracts: readonly ContractPlan[]
  readonly processes: readonly ProcessPlan[]
  readonly subscriptions: readonly SubscriptionPlan[]
  /** Committed to the outbox of the first process before any group exists. */
  readonly backlog: readonly MessagePlan[]
  readonly steps: readonly Step[]
}

export interface BrokerPlan {
  /** Two brokers can have one address, as `localhost` on two machines. */
  readonly address: string
  /** The address that a process uses for this broker after a restart. */
  readonly laterAddress: string
  /** The longest time for a request, and again for its answer. */
  readonly latencyMs: number
  /** The longest time for creating a resource. */
  readonly createMs: number
  readonly sendTimeoutMs: number
  /** Whether it drops a repeated id, as JetStream does. */
  readonly deduplicates: boolean
}

export interface ContractPlan {
  readonly kind: 'command' | 'event'
  readonly broker: number
  readonly ordered: boolean
  /** Whether senders pass a field that the schema drops. */
  readonly drops: boolean
  /** Whether the schema generates a default, which differs each time. */
  readonly generates: boolean
  /** Whether the schema's output is no valid input. */
  readonly transforms: boolean
}

/** A process with one bus. It is restarted after each stop or crash. */
export interface ProcessPlan {
  readonly broker: number
  readonly store?: { readonly database: number; readonly relay: boolean; readonly pollMs: number }
}

export interface SubscriptionPlan {
  readonly contract: number
  /** They compete for its messages. */
  readonly processes: readonly number[]
  readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
  readonly concurrency: number
  readonly attempts: number
  /** The longest pause between two actions of the handler. */
  readonly workMs: number
  /** The chance that a run fails. */
  readonly failureRate: number
  readonly followUps?: FollowUpPlan
}

export interface FollowUpPlan {
  /** Each message branches to some of these. They come after the handled contract, so every chain ends. */
  readonly contracts: readonly number[]
  readonly most: number
  readonly parallel: boolean
  /** Whether a rerun leaves out what an earlier run has sent. */
  readonly skipsSent: boolean
}

export interface MessagePlan {
  readonly contract: number
  readonly key: string
}

export interface SendStep {
  readonly type: 'send'
  readonly process: number
  readonly messages: readonly MessagePlan[]
  readonly parallel: boolean
  readonly transaction?: 'commit' | 'rollback'
}

/** For as long as one lasts, the broker treats some or all requests in this way. */
export type BrokerFault = 'outage' | 'denied-sends' | 'lost-confirmations' | 'lost-acknowledgements'

export type Action =
  | SendStep
  | { readonly type: 'redrive'; readonly process: number; readonly subscription: number }
  | { readonly type: 'pause'; readonly process: number; readonly subscription: number; readonly forMs: number }
  | { readonly type: 'stop'; readonly process: number; readonly timeoutMs: number; readonly forMs: number }
  /** The process dies at the nth request or answer from now, so that crashes fall between any two of them. */
  | { readonly type: 'crash'; readonly process: number; readonly operations: number; readonly forMs: number }
  /** Its timers, requests and answers all wait, as in a long pause of the garbage collector. */
  | { readonly type: 'freeze'; readonly process: number; readonly operations: number; readonly forMs: number }
  | { readonly type: BrokerFault; readonly broker: number; readonly forMs: number }

/** `at` counts from the moment when every process has started. */
export type Step = { readonly at: number } & Action

/** One line for each part. */
export function describeProgram({ seed, ...parts }: Program): string {
  const lines = Object.entries(parts).flatMap(([name, items]) =>
    items.map((item, index) => `  ${name}[${index}] ${JSON.stringify(item)}`),
  )
  return [`The program of seed ${seed}:`, ...lines].join('\n')
}
