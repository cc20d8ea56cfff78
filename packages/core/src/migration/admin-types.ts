import type { Owner } from '../routing/provisioning/diff.js'
import type { OrderRiskCause } from '../runtime/events.js'
import type { Transport } from '../transport/spi/transport.js'

/** One service's processes that run with `migrating`, and have been heard from lately. */
export interface ServiceStatus {
  readonly service: string
  readonly processes: number
  /** How many of them have not set up the new broker. */
  readonly unready: number
  /** Each different `cutAt` among them. `null`: none. */
  readonly cutAts: readonly (Date | null)[]
}

/** What is left of one subscription on the old broker. */
export interface SubscriptionStatus extends Owner {
  /** The stem of its resources' names. A group that no process has announced is known by this alone. */
  readonly name: string
  readonly kind: 'command' | 'event'
  readonly ordered: boolean
  /**
   * - `ready`: a process with `migrating` has set it up on the new broker.
   * - `unprepared`: none has. Its events are copied to the old broker, and its commands wait on the new one.
   */
  readonly state: 'ready' | 'unprepared'
  /** Whether this application has its contract, or a process with this `cutAt` has had it since the cut. If not, `finish` leaves it. */
  readonly moving: boolean
  /** How many processes with `migrating` handle it now. */
  readonly workers: number
  /** Messages that are ready, held or waiting for a later time. Absent if the broker cannot count them all now. */
  readonly unfinished?: number
  /** The parts of that figure which the broker tells. */
  readonly backlog?: number
  readonly delayed?: number
  readonly deadLetters?: number
  /** `unknown`: nothing is known to be left, but the figures can mislead. `reason` says why. */
  readonly empty: 'yes' | 'no' | 'unknown'
  readonly reason?: string
}

/** The step that an operator should take next. */
export type MigrationStep = 'prepare' | 'schedule' | 'wait' | 'finish' | 'remove'

/** A migration as its two brokers show it, for all services of the namespace. */
export interface MigrationStatus {
  readonly from: Pick<Transport, 'name' | 'address'>
  readonly to: Pick<Transport, 'name' | 'address'>
  /** This application's own. */
  readonly cutAt?: Date
  readonly phase: 'unscheduled' | 'scheduled' | 'cut'
  readonly services: readonly ServiceStatus[]
  readonly subscriptions: readonly SubscriptionStatus[]
  /**
   * The events whose groups the old broker cannot list, and that no operator has checked. Each `name` is the stem of the
   * event's resources. `problem` is the error of a broker that can list groups, and would not.
   */
  readonly uncheckedEvents: readonly { readonly contract: string; readonly name: string; readonly problem?: string }[]
  /** This application's outbox rows that were written for the old broker. Absent without a store. */
  readonly outboxRows?: number
  /** The other services that have a store, running or not. Each may have outbox rows in a database of its own. */
  readonly otherStores: readonly string[]
  /** What running processes have reported. */
  readonly risks: readonly (Owner & { readonly cause: OrderRiskCause; readonly detail: string; readonly at: Date })[]
  /** Whole sentences on what must be put right before the next step. `finish` refuses to run while there are some. */
  readonly blockers: readonly string[]
  /** `remove`: the old broker is empty, so deploy the new transport alone. */
  readonly next: { readonly step: MigrationStep; readonly text: string }
}

/** How much `finish` has moved to the new broker so far. */
export interface Moved {
  readonly deadLetters: number
  /** Retries, delayed messages and unordered backlog. Running workers move these too, and are not counted. */
  readonly messages: number
  readonly outboxRows: number
}

/** Options of `MigrationAdmin.finish`. */
export interface FinishOptions {
  /** The operator has checked that `uncheckedEvents` have no groups but the ready ones. It ends their copies. */
  readonly groupsChecked: boolean
  /** Give up after nothing has moved or drained for so long, not counting the wait for a broker's counts to settle. */
  readonly idleTimeoutMs: number
  /** Ends the work soon. Nothing is lost, and the next call goes on. */
  readonly signal: AbortSignal
  /** Called as messages move, and after each look at the old broker. `left` is absent before the first look. */
  readonly onProgress: (moved: Moved, left: readonly SubscriptionStatus[] | undefined) => void
}

/** What the `waybill migrate` command does to one migration. */
export interface MigrationAdmin {
  /** The application's `migrating` transport. */
  readonly transport: Transport
  /** Moves no message, and creates nothing. */
  status(): Promise<MigrationStatus>
  /**
   * Moves what is left, and waits for the workers to handle the ordered backlog. It moves nothing before the cut, with
   * `blockers`, or with `uncheckedEvents` unless `groupsChecked`. It is done if the status's next step is `remove`.
   */
  finish(options: FinishOptions): Promise<{ readonly moved: Moved; readonly status: MigrationStatus }>
}
