export { createBus } from '../bus/create-bus.js'
export type { DeadLetter } from '../operations/dead-letter.js'
export type { DeadLetters } from '../operations/dead-letters.js'
export type { DeadLetterSelection, RedriveOptions } from '../operations/selection.js'
export type { Stats, StatsProblem, SubscriptionStats } from '../operations/stats-types.js'
export type { Bus, BusOptions, Middleware, RewindOptions, StopOptions, TransactionalBus } from '../bus/types.js'
export type { Codec, CodecContext, CodecLayout, DecodeContext } from '../contracts/codec.js'
export { base64, gzip, json } from '../contracts/codecs.js'
export { command, event } from '../contracts/contract.js'
export type { CommandContract, Contract, ContractOptions, EventContract } from '../contracts/contract.js'
export { query, type QueryContract, type QueryOptions } from '../contracts/query.js'
export type { RemoteError } from '../contracts/replies.js'
export { channel } from '../contracts/shared-channel.js'
export type {
  ChannelContract,
  ChannelOptions,
  CommandChannel,
  EventChannel,
  MessageType,
  MessageTypeOptions,
} from '../contracts/shared-channel.js'
export type {
  Batch,
  BatchHandler,
  BatchItem,
  BatchOptions,
  ChannelItem,
  TransactionBatch,
} from '../receiving/batching/types.js'
export { RequestError } from '../requests/request-error.js'
export type { ExistingResource } from '../contracts/existing.js'
export { migrating, type MigratingOptions } from '../migration/migrating.js'
export type {
  BroadcastOptions,
  ChannelHandlers,
  Context,
  EffectivelyOnceOptions,
  GroupOptions,
  Handler,
  HandlerOptions,
  IncomingMessage,
  ParkingOptions,
  RateLimit,
  Responder,
  RespondOptions,
  RetryOptions,
  SubscribeOptions,
  SubscriptionControl,
  TransactionContext,
  UnknownTypeOptions,
} from '../receiving/types.js'
export type { RoutingRule } from '../routing/router.js'
export type { BusEvents, OrderRiskCause } from '../runtime/events.js'
export type { Health, HealthProblem } from '../runtime/health.js'
export type { OutgoingMessage, Receipt, RequestOptions, SendOptions } from '../sending/types.js'
export type { Dedupe } from '../storage/idempotency.js'
export type { Store, StoreStats, Transaction } from '../storage/store.js'
export {
  CodecUnavailableError,
  PermanentError,
  RetryAfterError,
  SendError,
  WaybillError,
  type ErrorCode,
} from '../support/errors.js'
export type { Logger } from '../support/logger.js'
export type { DeadLetterReason } from '../transport/spi/message.js'
export type { TlsOptions } from '../transport/kit/tls.js'
export type { Transport } from '../transport/spi/transport.js'
