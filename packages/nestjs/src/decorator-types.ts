import type {
  Batch,
  BatchItem,
  BatchOptions,
  BroadcastOptions,
  ChannelContract,
  ChannelItem,
  CommandChannel,
  Context,
  Contract,
  EffectivelyOnceOptions,
  EventChannel,
  HandlerOptions,
  QueryContract,
  RespondOptions,
  SubscribeOptions,
  TransactionBatch,
  TransactionContext,
  UnknownTypeOptions,
} from '@waybill/core'
import type { Standalone } from '@waybill/core/hosting'

/** Puts a handler on one of several buses. */
export interface BusChoice {
  /** The `name` of the bus. Default: the bus that has no name. */
  bus?: string
}

type Kind = Contract['kind']
type Delivery = (HandlerOptions | EffectivelyOnceOptions)['delivery']

/** `Mode` is there only so that the compiler infers it. */
type Options<K extends Kind, Mode extends Delivery> = { delivery: Mode } & BusChoice &
  (K extends 'event'
    ? (HandlerOptions & (SubscribeOptions | BroadcastOptions)) | (EffectivelyOnceOptions & SubscribeOptions)
    : HandlerOptions | EffectivelyOnceOptions)

// A decorator cannot see the bus's store, so `never` lets the method name the type of `tx`.
type ContextFor<Mode> = Mode extends 'effectively-once' ? TransactionContext<never> : Context
type BatchFor<Mode> = Mode extends 'effectively-once' ? TransactionBatch<never> : Batch

/**
 * `unknown` if the method fits, and otherwise a type whose key says why not. Assigning the method to a function type
 * would let it ask for too much wherever `strictFunctionTypes` is off, as it is in a new Nest 11 project.
 */
type Fits<Method, First, Second, Result = unknown> = Method extends (
  first: infer FirstParameter,
  second: infer SecondParameter,
) => infer Returned
  ? [First] extends [FirstParameter]
    ? [Second] extends [SecondParameter]
      ? [Awaited<Returned>] extends [Result]
        ? unknown
        : { 'The method must return': Result }
      : { 'With this delivery, the second parameter must accept': Second }
    : { 'With this contract, the first parameter must accept': First }
  : { 'A handler is a method with at most two parameters': never }

/** Decorates a method that takes `First` and `Second`, and returns `Result`. */
type HandlerDecorator<First, Second, Result = unknown> = <Method>(
  prototype: object,
  name: string | symbol,
  descriptor: TypedPropertyDescriptor<Method> & NoInfer<Fits<Method, First, Second, Result>>,
) => void

type TypesOf<Channel> = Channel extends { readonly events: infer Types } | { readonly commands: infer Types }
  ? Types
  : never

type PayloadOf<Type> = Type extends Contract<Kind, unknown, infer Payload> ? Payload : never

/** For each type of a channel, the name of the method that handles it, or `ignore`. */
type MethodNames<Channel> = { readonly [Name in keyof TypesOf<Channel>]: string }

/** The names of the types whose method is missing, or does not fit. */
type Misfits<Instance, Channel, Names extends MethodNames<Channel>, Ctx> = {
  [Name in keyof TypesOf<Channel>]: Names[Name] extends 'ignore'
    ? never
    : Names[Name] extends keyof Instance
      ? unknown extends Fits<Instance[Names[Name]], PayloadOf<TypesOf<Channel>[Name]>, Ctx>
        ? never
        : Name
      : Name
}[keyof TypesOf<Channel>]

/** Decorates a class that has the methods which `Names` gives for the channel's types. */
type ChannelDecorator<Channel, Names extends MethodNames<Channel>, Ctx> = <Instance>(
  target: { prototype: Instance } & NoInfer<
    [Misfits<Instance, Channel, Names, Ctx>] extends [never]
      ? unknown
      : {
          'These types need a public method that accepts their payload and ctx': Misfits<Instance, Channel, Names, Ctx>
        }
  >,
) => void

type ItemOf<Channel, Ctx> = Channel extends EventChannel<infer S> | CommandChannel<infer S>
  ? ChannelItem<S, Ctx>
  : never

/** `@Handle` and `@Subscribe`. */
export interface MessageDecorator<K extends Kind> {
  /** Decorates a class. `methods` names its method for each type of the channel, or says `ignore`. */
  <Channel extends ChannelContract<K>, Mode extends Delivery, const Names extends MethodNames<Channel>>(
    channel: Channel,
    options: Options<K, Mode> & UnknownTypeOptions,
    methods: Names & Record<Exclude<keyof Names, keyof TypesOf<Channel>>, never>,
  ): ChannelDecorator<Channel, Names, ContextFor<Mode>>
  /** Decorates a method that takes the payload and `ctx`. */
  <Payload, Mode extends Delivery>(
    contract: Contract<K, unknown, Payload> & Standalone,
    options: Options<K, Mode>,
  ): HandlerDecorator<Payload, ContextFor<Mode>>
}

/** `@HandleBatch` and `@SubscribeBatch`. */
export interface BatchDecorator<K extends Kind> {
  /** Decorates a method that takes many messages of any of the channel's types, and the batch. */
  <Channel extends ChannelContract<K>, Mode extends Delivery>(
    channel: Channel,
    options: Options<K, Mode> & BatchOptions & UnknownTypeOptions,
  ): HandlerDecorator<ItemOf<Channel, ContextFor<Mode>>[], BatchFor<Mode>>
  /** Decorates a method that takes many messages, and the batch. */
  <Payload, Mode extends Delivery>(
    contract: Contract<K, unknown, Payload> & Standalone,
    options: Options<K, Mode> & BatchOptions,
  ): HandlerDecorator<BatchItem<Payload, ContextFor<Mode>>[], BatchFor<Mode>>
}

/** `@Respond`. It decorates a method that takes the payload and `ctx`, and returns the reply. */
export type QueryDecorator = <Payload, Reply, Mode extends Delivery>(
  query: QueryContract<unknown, Payload, Reply, unknown>,
  options: Options<'command', Mode> & RespondOptions,
) => HandlerDecorator<Payload, ContextFor<Mode>, Reply>
