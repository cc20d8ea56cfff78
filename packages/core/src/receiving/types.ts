import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { Contract } from '../contracts/contract.js'
import type { Schemas } from '../contracts/shared-channel.js'
import type { Requests, Sends } from '../sending/types.js'
import type { Dedupe } from '../storage/idempotency.js'

/** How a failing handler is run again. */
export interface RetryOptions {
  /** How often the handler runs, the first time included, before the message becomes a dead letter. Default: 5. */
  attempts?: number
  /** The wait after the first failure. It doubles each time, plus up to half as much again at random. Default: 1,000. */
  delayMs?: number
  /** The longest wait. Default: 60,000, or `delayMs` if that is more. */
  maxDelayMs?: number
}

/** Options of every handler, whatever its delivery mode. */
export interface CommonHandlerOptions {
  /** How many messages this process handles at once. Default: 10. */
  concurrency?: number
  /** After this long `ctx.signal` aborts, and the run counts as failed whatever it does next. Default: 300,000. */
  timeoutMs?: number
  /** How long a run that timed out keeps its key and its slot if it does not settle. Default: 5,000. */
  graceMs?: number
  /** How often this process starts the handler at the most, retries included. Default: no limit. */
  rateLimit?: RateLimit
}

/** At most `messages` runs are let through in any span of `perMs`, evenly spread. Any wait for an inbox comes after. */
export interface RateLimit {
  messages: number
  /** Default: 1,000. */
  perMs?: number
}

/** Steers one handler of this process. */
export interface SubscriptionControl {
  readonly paused: boolean
  /** Runs under way finish, as do those already acknowledged. The rest goes back to the broker, and uses no attempt. */
  pause(): void
  /** Takes messages again. */
  resume(): void
  /** Resolves when a pause has taken full effect, or has been called off. Never await it inside the handler itself. */
  drained(): Promise<void>
}

/** What becomes of a key once one of its messages is a dead letter. */
export interface ParkingOptions {
  /**
   * `park-key`: the key's later messages wait in the store until the dead letter is redriven or purged. It needs
   * `orderBy` and a store. Default: `continue`, so that they run.
   */
  onDeadLetter?: 'continue' | 'park-key'
  /** With about this many parked, the next message to be parked waits on the broker. Default: 1,000,000. */
  maxParked?: number
}

/** What a channel's handlers do with a type that the channel does not have in this process. */
export interface UnknownTypeOptions {
  /** `skip` acknowledges it. Default: `hold`, which keeps it for a newer worker, and in the end makes it a dead letter. */
  onUnknownType?: 'hold' | 'skip'
  /** For how long after this process first meets a type it holds the messages of that type. Default: 600,000. */
  unknownTypeHoldMs?: number
}

/** The message is acknowledged before its handler runs, so a crash loses it. A failure is not retried. */
export interface AtMostOnceOptions extends CommonHandlerOptions {
  delivery: 'at-most-once'
  retry?: never
  dedupe?: never
  onDeadLetter?: never
  maxParked?: never
}

/** The message is acknowledged after its handler succeeded, so the handler may see it again. */
export interface AtLeastOnceOptions extends CommonHandlerOptions, ParkingOptions {
  delivery: 'at-least-once'
  retry?: RetryOptions
  /** Skips an id that was handled lately, as `redisDedupe` does. Default: none. */
  dedupe?: Dedupe
}

/** The message's id, the handler's writes through `ctx.tx` and its sends commit together, or not at all. */
export interface EffectivelyOnceOptions extends CommonHandlerOptions, ParkingOptions {
  delivery: 'effectively-once'
  retry?: RetryOptions
  dedupe?: never
}

/** Options of `handle` on any bus. */
export type HandlerOptions = AtMostOnceOptions | AtLeastOnceOptions

/** Names one group of an event. */
export interface GroupOptions {
  /** Each group gets every event, and its members compete for them. Default: the bus's `service`. */
  group?: string
}

/** What `subscribe` takes beyond the options of `handle`. */
export interface SubscribeOptions extends GroupOptions {
  /** Where a new group starts. A group that exists goes on where it was. Default: with the events after its start. */
  from?: 'beginning' | Date
  broadcast?: false
}

/** What `subscribe` takes to give this process a copy of its own. */
export interface BroadcastOptions {
  /** Gets each event from `start()` until `stop()`, whatever other processes do. It keeps no dead letters. */
  broadcast: true
  group?: never
  from?: never
  dedupe?: never
  onDeadLetter?: never
}

/**
 * What a handler knows and can do. A run succeeds only once all that it sent through `send` and `publish` is stored,
 * whether or not it waited for that or caught an error. Transient messages do not count.
 */
export interface Context extends Sends, Requests {
  readonly id: string
  /** The key from the contract's `orderBy`. */
  readonly key: string | undefined
  /** 1 for the first run, and one more after each failed run. */
  readonly attempt: number
  readonly headers: Readonly<Record<string, string>>
  /** By the sender's clock. For a foreign message that does not say: when the broker stored it, or else when it arrived. */
  readonly sentAt: Date
  /** Shared by all messages of one chain: by default, the id of its first. */
  readonly correlationId: string
  /** The id of the message whose handler sent this one. */
  readonly causationId: string | undefined
  /** Aborts when the run times out, the lease is lost, or `stop()` reaches its deadline. */
  readonly signal: AbortSignal
}

/** What an `effectively-once` handler gets. Its `send` and `publish` write to the outbox. */
export interface TransactionContext<Tx> extends Context {
  /** The run's transaction. Waybill ends it, and it refuses all queries from then on. */
  readonly tx: Tx
}

/** Succeeds by returning, and fails by throwing. */
export type Handler<Payload, Ctx = Context> = (payload: Payload, ctx: Ctx) => unknown

/** A handler for each type of a channel. `ignore` acknowledges the messages of that type. */
export type ChannelHandlers<S extends Schemas, Ctx = Context> = {
  readonly [Name in keyof S]: Handler<StandardSchemaV1.InferOutput<S[Name]>, Ctx> | 'ignore'
}

/** What `respond` takes beyond the options of `handle`. A failed request goes back to its asker, and parks nothing. */
export interface RespondOptions {
  /** Default: one attempt, so that the asker hears of a failure at once. */
  retry?: RetryOptions
  dedupe?: never
  onDeadLetter?: never
  maxParked?: never
}

/** Answers by returning the reply, and fails by throwing. */
export type Responder<Payload, Reply, Ctx = Context> = (payload: Payload, ctx: Ctx) => Reply | PromiseLike<Reply>

/** A valid message on its way to a handler, as middleware sees it. */
export interface IncomingMessage {
  readonly contract: Contract
  /** Absent for a command and for a broadcast. */
  readonly group: string | undefined
  readonly payload: unknown
  readonly ctx: Context
}

/**
 * Wraps each run of a handler. If it returns, the run has succeeded, even if it skipped `next` or caught its error.
 * An error of `next` that it never waited for fails the run.
 * Only with `effectively-once` does a caught error still fail the run, so that half its writes never commit.
 */
export type HandleMiddleware = (message: IncomingMessage, next: () => Promise<void>) => unknown
