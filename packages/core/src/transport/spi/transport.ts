import type { Channel, Position, Subscription } from '../../contracts/channel.js'
import type { ContractKind } from '../../contracts/contract.js'
import type { BatchLimits } from '../../support/batcher.js'
import type { Clock } from '../../support/clock.js'
import type { Logger } from '../../support/logger.js'
import type { Consumer, Intake } from './consumer.js'
import type { DeadLetterQueue } from './dead-letters.js'
import type { Harness } from './harness.js'
import type { Message } from './message.js'
import type { BrokerStats } from './stats.js'
import type { Timing } from './timing.js'
import type { Topology } from './topology.js'

/** What a broker can do. Known without a connection, so that the core can refuse before any network call. */
export interface Capabilities {
  /** The largest body that can be sent, retried and dead-lettered with the largest metadata. */
  readonly maxBodyBytes: Readonly<Record<ContractKind, number>>
  /** `bmp`: the core spells U+FFFE and everything above it as JSON escapes. */
  readonly bodyCharset: 'unicode' | 'bmp'
  /** How long one delivery can be held at the most. `Infinity` if there is no limit. */
  readonly maxLeaseMs: number
  /** The longest `retentionMs` that the broker can honour. `Infinity` if there is no limit. */
  readonly maxRetentionMs: number
  /** For how long the broker drops a repeated `deduplicationIdOf`, and whether a receipt tells of it. Absent if it never does. */
  readonly dedup?: { readonly windowMs: number; readonly channels: 'all' | 'ordered'; readonly reported: boolean }
  /**
   * Whether `Connection.send` stores a message once, however often the core gives it that same object after `unknown`,
   * and stores those of one key in the order of their batch, none behind one that it did not store. The core then puts
   * a key's waiting sends into one batch. Default: no.
   */
  readonly idempotentSends?: boolean
  /** Whether the contract's `partitions` shapes an ordered channel. */
  readonly partitioned: boolean
  /**
   * Whether a key's partition is `partitionFor(key, facts.partitions(channel))`, and a probe reaches a worker only
   * when each earlier message of its partition is acknowledged or with that worker. A migration then learns from one probe in each partition that the
   * broker's backlog is handled. Default: no.
   */
  readonly exclusivePartitions?: boolean
  /** For how long a count of zero must last before it can be believed. Default: 0. */
  readonly countsLagMs?: number
  /**
   * How well several processes can scan one dead-letter queue at once. A migration passes its answers to probes through
   * the better of its two brokers. Default: `serial`.
   */
  readonly deadLetterScans?: 'concurrent' | 'serial' | 'slow'
  /** What waits while one key is being retried. */
  readonly stuckKeyBlocks: 'key' | 'partition'
  /** A message that comes back from `defer` with less than this still to wait is held in the process until it is due. */
  readonly shortestDeferMs: number
  /** Whether events stay after they are handled, so that `Subscription.from` and `Connection.rewind` work. Default: no. */
  readonly replay?: boolean
  /** Whether `Subscription.broadcast` works. Default: no. */
  readonly broadcast?: boolean
  /**
   * The caps that the broker can keep to. A full command channel answers `full`, and drops nothing. A full event
   * channel drops its oldest, and a group that had not read them hears of it through `Intake.gap`. Default: none.
   */
  readonly caps?: Readonly<Record<ContractKind, readonly Cap[]>>
}

/** A contract's limit on the size of its channel. */
export type Cap = 'maxMessages' | 'maxBytes'

/** A feature that a transport may lack: a capability, or a cap on one kind of contract. */
export type OptionalFeature = 'replay' | 'broadcast' | `${ContractKind}.${Cap}`

/** What `waybill check` and `waybill asyncapi` tell people about a broker, beyond its capabilities. */
export interface BrokerFacts {
  /** How many partitions a channel has. `undefined`: it has none, or the owner of an existing resource chose them. */
  readonly partitions: (channel: Channel) => number | undefined
  /** The fields of `BrokerStats` that it cannot supply. A condition may follow a name: `delayed while a worker runs`. */
  readonly absentStats: readonly string[]
  /** How listing them works. It reads on from "Dead letters are". */
  readonly deadLetters: string
  /** What keeps an ordered batch small, if the broker does. It reads on from "An ordered batch holds". */
  readonly orderedBatch?: string
}

/** What became of one message of a batch. */
export type SendResult =
  | { readonly status: 'stored' | 'duplicate' }
  | {
      /**
       * - `unknown`: it may have been stored. The core sends it again.
       * - `unavailable`: it was not stored. The core sends it again.
       * - `throttled`: it was not stored, because of a quota. The core sends it again, and spends no more of the quota
       *   on checking the topology.
       * - `refused`: it was not stored, for a cause that someone must remove, such as a missing right or a wrong clock.
       *   The send rejects, and a row of the outbox waits.
       * - `invalid`: it was not stored, for a fault of this message alone, such as its size. The send rejects, and a
       *   row of the outbox is set aside.
       * - `full`: it was not stored, because the channel is at its cap.
       */
      readonly status: 'unknown' | 'unavailable' | 'throttled' | 'refused' | 'invalid' | 'full'
      readonly cause: unknown
    }

/** What the core gives an adapter for one connection. */
export interface ConnectionContext {
  /** The bus's service, to show in the broker's list of clients. */
  readonly service: string
  readonly logger: Logger
  readonly clock: Clock
  /**
   * Aborts at the end of the connection's life, which may be during `connect`. The adapter must then destroy every
   * socket and timer at once, without waiting for the broker, and never open another.
   */
  readonly signal: AbortSignal
  /** Reports that the connection is beyond repair. The core aborts `signal` and, after a backoff, connects again. */
  readonly lost: (error: unknown) => void
  /**
   * Tells `health()` of trouble that belongs to no one consumer or send, such as a quota. `component` names it for
   * people, and `undefined` says that it is over. Its reports are cleared when the connection ends.
   */
  readonly report: (component: string, error: unknown) => void
}

/**
 * A connection to the broker. The adapter never reconnects it: the core opens a new one. Methods are called concurrently. Each promise
 * must settle in bounded time, also when the broker is silent, and no client error may go unhandled.
 */
export interface Connection {
  readonly topology: Topology
  /**
   * Sends a batch once, and returns a result for each message, in order. A key is in one batch at a time, and
   * without `idempotentSends` only once. A rejection counts as `unknown` for all. The core checks the topology again
   * before it resends.
   *
   * A message with a `dueAt` is never ordered. If it can, the adapter puts it straight where deferred ones wait, out of
   * the way of live ones. Otherwise the core defers it when it arrives. On a transient channel, `stored` means only
   * that the message has left, and the core never resends after `unknown`.
   */
  send(channel: Channel, batch: readonly Message[]): Promise<readonly SendResult[]>
  /** Resolves when the consumer has joined. It delivers live, deferred and requeued messages alike. */
  consume(subscription: Subscription, intake: Intake): Promise<Consumer>
  /**
   * Stores a copy for this subscription alone, to come back in about `delayMs`. If it comes back early, the core
   * defers it again. Waiting copies must hold back neither live messages nor shorter waits, and the broker's
   * deduplication must not swallow one. The wait may be as long as the channel's retention, and the copy must outlast it.
   * If it rejects with `CHANNEL_FULL` until the message is due, the core runs the message where it is. Never called for
   * an ordered channel.
   */
  defer(subscription: Subscription, message: Message, delayMs: number): Promise<void>
  /**
   * With the `replay` capability: makes an existing group get every event from `to` on again. It never moves the group
   * forward, past an event that it has not handled, not even if it is interrupted. `active`: the group has a consumer,
   * and nothing was changed.
   */
  rewind?(subscription: Subscription, to: Position): Promise<'done' | 'active'>
  /**
   * With the `replay` capability: for how long after an event is stored a rewind may still reach it, by the broker's
   * present settings. `Infinity` if time does not limit that. The inbox keeps ids for so long. Default: the channel's
   * `retentionMs`.
   */
  replayWindowMs?(subscription: Subscription): Promise<number>
  /** Cheap: it does no I/O by itself. */
  deadLetters(subscription: Subscription): DeadLetterQueue
  /**
   * Creates nothing, takes no message, joins no group and disturbs no delivery. The subscription may have no consumer,
   * here or anywhere. Rejects if its resources are missing.
   */
  stats(subscription: Subscription): Promise<BrokerStats>
  /**
   * How many of a subscription's messages are not acknowledged: those that are ready, held by any worker, or waiting for
   * a later time. A migration calls the broker empty on this count, so it is `undefined` whenever a part is hidden. The
   * rules of `stats` apply. Default: the sum of `backlog`, `inFlight` and `delayed`, if `stats` has those.
   */
  unfinished?(subscription: Subscription): Promise<number | undefined>
  /**
   * The `Subscription.name` of every group of a durable event on Waybill's own resource, whether or not it has a worker.
   * Broadcasts are left out, and a channel that is missing has none. Absent if the broker cannot list them: a migration
   * then copies each event to this broker until an operator has checked its groups.
   */
  groups?(channel: Channel): Promise<readonly string[]>
  /** Rejects if the broker does not answer or takes no sends. Called every few seconds, only to feed `health()`. */
  ping(): Promise<void>
  /** Disconnects gracefully, after the consumers have closed. The context's signal aborts afterwards. */
  close(): Promise<void>
}

/** @internal The two brokers behind the result of `migrating`, which has no connection of its own. */
export interface MigrationSettings {
  readonly from: Transport
  readonly to: Transport
  /** In milliseconds since the epoch. Absent until the cut is scheduled. */
  readonly cutAt: number | undefined
  readonly maxClockErrorMs: number
}

/** A broker and how to reach it. It holds no state, so several buses can share one. */
export interface Transport {
  /** The broker's name, for people: `Kafka`. */
  readonly name: string
  /** OpenTelemetry's `messaging.system`: `kafka`. Default: `name` in lower case. */
  readonly system?: string
  /** Where it is, for people. It never holds a password. */
  readonly address: string
  readonly capabilities: Capabilities
  readonly timing: Timing
  /** The size of what `send` takes, per channel. Bytes are counted by `wireSize`. */
  readonly batch: BatchLimits
  /** Default: the `waybill` command says that they are not known. */
  readonly facts?: BrokerFacts
  /** For each feature that it lacks, the transports that have it. A refusal names them. Default: it points to `waybill compare`. */
  readonly alternatives?: Readonly<Partial<Record<OptionalFeature, readonly string[]>>>
  /** @internal Set only by `migrating`. */
  readonly migration?: MigrationSettings
  /** @internal Set only by `waybill/testing`. */
  readonly harness?: Harness
  /**
   * Tries once, and resolves when the broker has answered. A `WaybillError` reaches the user as it is; the core
   * reports any other error as `BROKER_UNREACHABLE`, or as `TLS_FAILED` if Node's error for a failed handshake is among
   * its causes.
   */
  connect(context: ConnectionContext): Promise<Connection>
}
