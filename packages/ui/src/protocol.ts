/** What the server and the page exchange, as JSON. An absent figure is unknown. Times are ISO 8601 unless named `Ms`. */

/** The application, which does not change while the server runs. */
export interface AppView {
  readonly service: string
  readonly namespace?: string | undefined
  readonly allowChanges: boolean
  readonly intervalMs: number
  readonly routes: readonly RouteView[]
}

export interface BrokerView {
  readonly name: string
  readonly address: string
}

/** One transport, and the contracts that travel on it. */
export interface RouteView {
  /** The old broker, if there is a migration. */
  readonly broker: BrokerView
  readonly migratingTo?: BrokerView | undefined
  readonly contracts: readonly ContractView[]
}

export interface ContractView {
  /** The stem of its resources' names. */
  readonly id: string
  readonly name: string
  readonly kind: 'command' | 'event' | 'query'
  readonly isChannel: boolean
  /** Whether the application lists it in `sends`. */
  readonly sent: boolean
  readonly ordered: boolean
  readonly transient: boolean
  readonly retentionMs: number
  readonly expiresInMs?: number | undefined
  /** The payload's, or one for each type of a channel, or a query's and its reply's. */
  readonly schemas: readonly SchemaView[]
  readonly handlers: readonly HandlerView[]
}

export interface SchemaView {
  readonly title: string
  readonly contentType: string
  /** Absent if the layout says all. */
  readonly jsonSchema?: unknown
  /** The codec's own definition of the bytes, such as an Avro schema. */
  readonly layout?: unknown
  /** What the JSON Schema leaves out. */
  readonly warnings: readonly string[]
}

export interface HandlerView {
  /** The stem of its subscription's resources. */
  readonly id: string
  readonly contract: string
  readonly group?: string | undefined
  readonly broadcast: boolean
  readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
  readonly dedupe: boolean
  readonly attempts: number
  readonly concurrency: number
  readonly timeoutMs: number
  readonly batchSize?: number | undefined
  readonly hasDeadLetters: boolean
  readonly parksKeys: boolean
}

/** The worst first. */
export const CONCERNS = ['unread', 'expiring', 'parked', 'behind', 'dead-letters', 'uncounted', 'none'] as const

export type Concern = (typeof CONCERNS)[number]

export interface Overview {
  /** Since the latest reading ended. */
  readonly ageMs: number
  /** When each reading of the charts ended, oldest first. */
  readonly timesMs: readonly number[]
  readonly brokers: readonly (BrokerView & { readonly down?: Outage | undefined })[]
  /** The worst first. */
  readonly subscriptions: readonly SubscriptionFigures[]
  /** Absent without a store. */
  readonly outbox?: OutboxFigures | undefined
}

export interface Outage {
  readonly since: string
  readonly message: string
}

/** One figure for each of `timesMs`, and `null` where it was unknown. */
export type Series = readonly (number | null)[]

export interface SubscriptionFigures {
  readonly id: string
  readonly concern: Concern
  /** Why figures could not be read. A broker that is down is not repeated here. */
  readonly problems: readonly string[]
  readonly backlog?: number | undefined
  readonly oldestAgeMs?: number | undefined
  readonly inFlight?: number | undefined
  readonly delayed?: number | undefined
  readonly deadLetters?: number | undefined
  readonly deadLettersExpireInMs?: number | undefined
  readonly parkedKeys?: number | undefined
  readonly parkedMessages?: number | undefined
  readonly history: { readonly backlog: Series; readonly deadLetters: Series }
}

export interface OutboxFigures {
  readonly problem?: string | undefined
  readonly backlog?: number | undefined
  readonly oldestAgeMs?: number | undefined
  readonly stranded?: number | undefined
  readonly setAside?: number | undefined
  readonly blocked?: number | undefined
  readonly history: Series
}

/** The oldest rows of the outbox that are in one state. */
export interface OutboxRows {
  readonly state: 'set-aside' | 'stranded'
  readonly more: boolean
  readonly rows: readonly {
    readonly position: string
    readonly contract: string
    readonly id?: string | undefined
    readonly key?: string | undefined
    readonly ageMs: number
    readonly address?: string | undefined
    readonly error?: string | undefined
  }[]
}

export const MIGRATION_STEPS = ['prepare', 'schedule', 'wait', 'finish', 'remove'] as const

export interface MigrationView {
  readonly from: BrokerView
  readonly to: BrokerView
  /** Exactly one of these two is present. */
  readonly status?: MigrationStatusView
  readonly problem?: string
}

export interface MigrationStatusView {
  readonly cutAt?: string | undefined
  readonly cutPassed: boolean
  readonly step: (typeof MIGRATION_STEPS)[number]
  readonly advice: string
  readonly blockers: readonly string[]
  readonly risks: readonly string[]
  readonly notes: readonly string[]
  readonly outboxRows?: number | undefined
  readonly services: readonly {
    readonly service: string
    readonly processes: number
    readonly ready: number
    readonly cutAts: readonly (string | null)[]
  }[]
  readonly subscriptions: readonly {
    readonly contract: string
    readonly group?: string | undefined
    readonly ready: boolean
    readonly workers: number
    readonly unfinished?: number | undefined
    readonly backlog?: number | undefined
    readonly delayed?: number | undefined
    readonly deadLetters?: number | undefined
    readonly empty: 'yes' | 'no' | 'unknown'
    readonly reason?: string | undefined
  }[]
}

export const SEARCH_FIELDS = ['any', 'id', 'key', 'correlation', 'payload', 'ref'] as const

export const MAX_SEARCH_LENGTH = 2000

/** With an empty `text`, every letter matches. */
export interface Search {
  readonly field: (typeof SEARCH_FIELDS)[number]
  readonly text: string
}

export type Change = 'redrive' | 'purge'

/** Work on one subscription's dead letters. */
export interface TaskView {
  readonly id: string
  readonly action: 'read' | Change
  readonly startedAt: string
  readonly state: 'running' | 'cancelling' | 'done' | 'cancelled' | 'failed'
  readonly scanned: number
  /** How many letters have matched, or have been changed. */
  readonly count: number
  /** For a change: how many were confirmed. */
  readonly total?: number | undefined
  readonly error?: string | undefined
}

export interface LettersState {
  /** The subscription's latest. */
  readonly task?: TaskView | undefined
  /** The id of the listing for this search, if the server has one. It changes with the listing's content. */
  readonly listing?: string | undefined
}

/** What one read of a subscription's dead letters has found. */
export interface ListingView {
  readonly id: string
  readonly at: string
  readonly scanned: number
  readonly matched: number
  /** How many have been redriven or purged since, and are in neither figure. */
  readonly changed: number
  readonly ending: 'complete' | 'cancelled' | 'full'
  /** The largest first. */
  readonly groups: readonly GroupView[]
}

export interface GroupView {
  readonly id: string
  /** Absent for the group that takes all errors beyond the limit of groups. */
  readonly reason?: string | undefined
  /** With `*` for each part in which the letters' errors differ. */
  readonly error: string
  readonly count: number
  readonly lastFailedAt?: string | undefined
}

/** The letters of a group that a listing has kept. */
export interface LetterRows {
  /** How many of the group come before them. */
  readonly from: number
  readonly rows: readonly LetterRow[]
}

/** Each text but `ref` may be cut short. */
export interface LetterRow {
  readonly ref: string
  readonly id: string
  readonly key?: string | undefined
  readonly failedAt?: string | undefined
  readonly redrives: number
  readonly error: string
  readonly payload: string
}

export interface LetterView {
  readonly ref: string
  readonly id: string
  readonly type?: string | undefined
  readonly key?: string | undefined
  readonly correlationId: string
  readonly reason: string
  readonly error: string
  readonly attempts: number
  readonly redrives: number
  readonly parked?: number | undefined
  readonly sentAt?: string | undefined
  readonly failedAt?: string | undefined
  readonly expiresAt?: string | undefined
  readonly headers: readonly (readonly [name: string, value: string])[]
  readonly contentType?: string | undefined
  readonly bytes: number
  readonly body: BodyView
}

export interface BodyView {
  /** `decoded`: JSON of what the codec or the decompression gave. `hex`: a dump of the first bytes. */
  readonly form: 'text' | 'decoded' | 'hex' | 'none'
  readonly text: string
  /** Why it could not be decoded. */
  readonly problem?: string | undefined
}

/** All letters of a listing, or those of one group, or one letter. */
export interface Selection {
  readonly listing: string
  readonly group?: string | undefined
  readonly ref?: string | undefined
}

/** What an operator should know before confirming a change. */
export interface SelectionSummary {
  readonly count: number
  readonly expired: number
  /** How many have an earlier dead letter of their key that is not selected. */
  readonly overtaking: number
  /** How many were redriven before, so that their place in their key's order cannot be told. */
  readonly doubtful: number
  /** The keys that they park, and the messages that waited behind those at the time of the read. */
  readonly parkedKeys: number
  readonly parkedMessages: number
}

export interface ChangeRequest extends Selection {
  readonly action: Change
  /** The count that the operator has confirmed. */
  readonly count: number
  readonly ignoreExpiry?: boolean | undefined
  /** JSON text to redrive one letter with. */
  readonly payload?: string | undefined
}

interface OfSubscription {
  readonly subscription: string
}

export interface ReadRequest extends OfSubscription {
  readonly search: Search
  /** A group whose letters to keep in preference, from this index on. */
  readonly page?: { readonly group: string; readonly from: number } | undefined
}

/** Each call is a POST to `api/NAME`, with its request and its answer. */
export interface Calls {
  app: [object, AppView]
  overview: [object, Overview]
  outbox: [object, readonly OutboxRows[]]
  migrations: [object, readonly MigrationView[]]
  state: [OfSubscription & { readonly search: Search }, LettersState]
  read: [ReadRequest, TaskView]
  cancel: [OfSubscription & { readonly task: string }, object]
  listing: [Pick<Selection, 'listing'>, ListingView]
  rows: [Selection & { readonly group: string }, LetterRows]
  /** No `letter` if the listing has not kept it whole. */
  letter: [Selection & { readonly ref: string }, { readonly letter?: LetterView | undefined }]
  summary: [Selection, SelectionSummary]
  check: [Selection & { readonly ref: string; readonly payload: string }, { readonly complaints: readonly string[] }]
  change: [ChangeRequest, TaskView]
}
