import type { CommandContract, EventContract } from '../contracts/contract.js'
import type { QueryContract } from '../contracts/query.js'
import type { CommandChannel, EventChannel, Schemas } from '../contracts/shared-channel.js'
import type {
  BatchHandler,
  BatchItem,
  BatchOptions,
  ChannelItem,
  TransactionBatch,
} from '../receiving/batching/types.js'
import type {
  BroadcastOptions,
  ChannelHandlers,
  EffectivelyOnceOptions,
  Handler,
  HandlerOptions,
  Responder,
  RespondOptions,
  SubscribeOptions,
  SubscriptionControl,
  TransactionContext,
  UnknownTypeOptions,
} from '../receiving/types.js'

/** A contract that is no channel, no type of a channel and no query. The compiler shows these texts in its error. */
export interface Standalone {
  readonly types?: "A channel takes a handler or 'ignore' for each of its types, and no other"
  readonly channel?: 'Give the whole channel, and not one of its types'
  readonly reply?: 'Use respond() for a query'
}

/** The ways to register a handler on any bus. */
export interface Handles {
  /** Registers a handler for each type of a command channel, before `start()`. */
  handle<S extends Schemas>(
    channel: CommandChannel<S>,
    options: HandlerOptions & UnknownTypeOptions,
    handlers: NoInfer<ChannelHandlers<S>>,
  ): SubscriptionControl
  /** Registers the handler of a command, before `start()`. All processes that handle it compete. */
  handle<Payload>(
    command: CommandContract<unknown, Payload> & Standalone,
    options: HandlerOptions,
    handler: Handler<Payload>,
  ): SubscriptionControl
  /** Registers one group's handlers of an event channel, one for each type, before `start()`. */
  subscribe<S extends Schemas>(
    channel: EventChannel<S>,
    options: HandlerOptions & (SubscribeOptions | BroadcastOptions) & UnknownTypeOptions,
    handlers: NoInfer<ChannelHandlers<S>>,
  ): SubscriptionControl
  /** Registers one group's handler of an event, before `start()`. */
  subscribe<Payload>(
    event: EventContract<unknown, Payload> & Standalone,
    options: HandlerOptions & (SubscribeOptions | BroadcastOptions),
    handler: Handler<Payload>,
  ): SubscriptionControl
  /** As `handle`, with one handler that takes many messages of any of the channel's types at once. */
  handleBatch<S extends Schemas>(
    channel: CommandChannel<S>,
    options: HandlerOptions & BatchOptions & UnknownTypeOptions,
    handler: BatchHandler<ChannelItem<S>>,
  ): SubscriptionControl
  /** As `handle`, with a handler that takes many messages at once. */
  handleBatch<Payload>(
    command: CommandContract<unknown, Payload> & Standalone,
    options: HandlerOptions & BatchOptions,
    handler: BatchHandler<BatchItem<Payload>>,
  ): SubscriptionControl
  /** As `subscribe`, with one handler that takes many messages of any of the channel's types at once. */
  subscribeBatch<S extends Schemas>(
    channel: EventChannel<S>,
    options: HandlerOptions & (SubscribeOptions | BroadcastOptions) & BatchOptions & UnknownTypeOptions,
    handler: BatchHandler<ChannelItem<S>>,
  ): SubscriptionControl
  /** As `subscribe`, with a handler that takes many messages at once. */
  subscribeBatch<Payload>(
    event: EventContract<unknown, Payload> & Standalone,
    options: HandlerOptions & (SubscribeOptions | BroadcastOptions) & BatchOptions,
    handler: BatchHandler<BatchItem<Payload>>,
  ): SubscriptionControl
  /** Registers the responder of a query, before `start()`. All processes that respond to it compete. */
  respond<Payload, Reply>(
    query: QueryContract<unknown, Payload, Reply, unknown>,
    options: HandlerOptions & RespondOptions,
    responder: NoInfer<Responder<Payload, Reply>>,
  ): SubscriptionControl
}

/** The same ways with `effectively-once`, on a bus with a store. `Tx` is the type of `ctx.tx`. */
export interface HandlesInTransaction<Tx> {
  handle<S extends Schemas>(
    channel: CommandChannel<S>,
    options: EffectivelyOnceOptions & UnknownTypeOptions,
    handlers: NoInfer<ChannelHandlers<S, TransactionContext<Tx>>>,
  ): SubscriptionControl
  handle<Payload>(
    command: CommandContract<unknown, Payload> & Standalone,
    options: EffectivelyOnceOptions,
    handler: Handler<Payload, TransactionContext<Tx>>,
  ): SubscriptionControl
  subscribe<S extends Schemas>(
    channel: EventChannel<S>,
    options: EffectivelyOnceOptions & SubscribeOptions & UnknownTypeOptions,
    handlers: NoInfer<ChannelHandlers<S, TransactionContext<Tx>>>,
  ): SubscriptionControl
  subscribe<Payload>(
    event: EventContract<unknown, Payload> & Standalone,
    options: EffectivelyOnceOptions & SubscribeOptions,
    handler: Handler<Payload, TransactionContext<Tx>>,
  ): SubscriptionControl
  handleBatch<S extends Schemas>(
    channel: CommandChannel<S>,
    options: EffectivelyOnceOptions & BatchOptions & UnknownTypeOptions,
    handler: BatchHandler<ChannelItem<S, TransactionContext<Tx>>, TransactionBatch<Tx>>,
  ): SubscriptionControl
  handleBatch<Payload>(
    command: CommandContract<unknown, Payload> & Standalone,
    options: EffectivelyOnceOptions & BatchOptions,
    handler: BatchHandler<BatchItem<Payload, TransactionContext<Tx>>, TransactionBatch<Tx>>,
  ): SubscriptionControl
  subscribeBatch<S extends Schemas>(
    channel: EventChannel<S>,
    options: EffectivelyOnceOptions & SubscribeOptions & BatchOptions & UnknownTypeOptions,
    handler: BatchHandler<ChannelItem<S, TransactionContext<Tx>>, TransactionBatch<Tx>>,
  ): SubscriptionControl
  subscribeBatch<Payload>(
    event: EventContract<unknown, Payload> & Standalone,
    options: EffectivelyOnceOptions & SubscribeOptions & BatchOptions,
    handler: BatchHandler<BatchItem<Payload, TransactionContext<Tx>>, TransactionBatch<Tx>>,
  ): SubscriptionControl
  respond<Payload, Reply>(
    query: QueryContract<unknown, Payload, Reply, unknown>,
    options: EffectivelyOnceOptions & RespondOptions,
    responder: NoInfer<Responder<Payload, Reply, TransactionContext<Tx>>>,
  ): SubscriptionControl
}
