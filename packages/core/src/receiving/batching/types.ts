import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { Schemas } from '../../contracts/shared-channel.js'
import type { Context } from '../types.js'

/** What a batch handler takes beyond the options of `handle` or `subscribe`. */
export interface BatchOptions {
  /** The most messages in one batch, up to 10,000. Default: 100. */
  size?: number
  /** The longest that a message waits for its batch to fill. Default: 200. */
  maxWaitMs?: number
  /** How many batches this process handles at once. Times `size`, it is at most 20,000. Default: 2. */
  concurrency?: number
  rateLimit?: never
}

/** One message of a batch. */
export interface BatchItem<Payload = unknown, Ctx = Context> {
  readonly payload: Payload
  /** The message's own: its id, its attempt, and sends that follow from it. */
  readonly ctx: Ctx
  /** Fails this message alone, as a throw fails a single handler's. Call it before the handler returns. */
  readonly fail: (error: unknown) => void
  /** Whether an earlier item of its key has failed. Leave such an item alone: it comes again after that one. */
  readonly heldBack: boolean
}

/** One message of a channel's batch. `type` is its name among the channel's `events` or `commands`. */
export type ChannelItem<S extends Schemas, Ctx = Context> = {
  [Name in keyof S]: BatchItem<StandardSchemaV1.InferOutput<S[Name]>, Ctx> & { readonly type: Name }
}[keyof S]

/** What the items of a batch share. */
export interface Batch {
  /** Aborts when the call times out, the lease of any item is lost, or `stop()` reaches its deadline. */
  readonly signal: AbortSignal
}

/** What an `effectively-once` batch handler gets. */
export interface TransactionBatch<Tx> extends Batch {
  /** The one transaction of all items. */
  readonly tx: Tx
}

/** Each item that it has not failed succeeds when it returns. If it throws, it is called again with fewer items. */
export type BatchHandler<Item, B = Batch> = (items: readonly Item[], batch: B) => unknown

export interface BatchSettings {
  readonly size: number
  readonly maxWaitMs: number
  readonly handler: BatchHandler<BatchItem>
}
