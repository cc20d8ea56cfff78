/** `waybill/transport`: all that an adapter imports of the core, whether it is one of Waybill's or someone else's. */

// What an adapter is given, and what it implements.
export { commandSubscription, hasQueue, keepsCopies } from '../contracts/channel.js'
export type { Broadcast, Channel, Position, QueueRole, Subscription } from '../contracts/channel.js'
export { existingOn, retentionFix, type ExistingResource } from '../contracts/existing.js'
export { METADATA_RESERVE_BYTES } from '../contracts/metadata.js'
export type { Clock } from '../support/clock.js'
export { isError, WaybillError } from '../support/errors.js'
export type { Logger } from '../support/logger.js'
export type { Consumer, Delivery, Intake } from '../transport/spi/consumer.js'
export type { DeadLetterQueue, StoredLetter } from '../transport/spi/dead-letters.js'
export {
  contentTypeOf,
  isBmpText,
  isTextType,
  parseContentEncoding,
  wireSize,
  type Failure,
  type Message,
  type ReceivedMessage,
} from '../transport/spi/message.js'
export type { ForeignResource, Probe, ResourceFacts } from '../transport/spi/probe.js'
export type { BrokerStats } from '../transport/spi/stats.js'
export type { Timing, TimingOptions } from '../transport/spi/timing.js'
export type { Inspection, Resource, ResourceWatch, Topology } from '../transport/spi/topology.js'
export type {
  BrokerFacts,
  Cap,
  Capabilities,
  Connection,
  ConnectionContext,
  OptionalFeature,
  SendResult,
  Transport,
} from '../transport/spi/transport.js'

// The kit. Those parts that the core uses too are in support/.
export { groupNamePrefix, isResourceName, mayBeBroadcastName, mayBeGroupName } from '../contracts/names.js'
export { refuseMismatch, type Inspected } from '../routing/provisioning/mismatch.js'
export {
  allSettledOrThrow,
  deferred,
  ignore,
  lifetime,
  unlessAborted,
  within,
  type Deferred,
} from '../support/async.js'
export { Batcher, type BatcherOptions, type BatchLimits } from '../support/batcher.js'
export { sleep, systemClock } from '../support/clock.js'
export { LinkedList, type ListNode } from '../support/linked-list.js'
export { parseOptions } from '../support/options.js'
export { repeat, retry, type RetryPolicy } from '../support/retry.js'
export { messageOf } from '../support/text.js'
export { deduplicationIdOf } from '../transport/identity.js'
export { inBinaryMode, type WireMessage } from '../transport/kit/binary-mode.js'
export { checkRequeued, movedByBroker } from '../transport/kit/dead-letters.js'
export { defineOptions, type OptionsDefinition, type SettingsParsers } from '../transport/kit/define-options.js'
export { defineTransport, type TransportDefinition, type TransportFactory } from '../transport/kit/define-transport.js'
export { delayTierFor, takesDelays } from '../transport/kit/delays.js'
export { decodeHeaderValue, encodeHeaderValue, headersFrom } from '../transport/kit/header-values.js'
export { fromHeaders, knownTime, toHeaders, type HeaderDialect } from '../transport/kit/headers.js'
export { dialAny, splitHost, type DialAttempt } from '../transport/kit/hosts.js'
export { deliveryWith, type DeliveryFields } from '../transport/kit/instances.js'
export { LeaseDeadline, type LeaseDeadlineOptions } from '../transport/kit/lease-deadline.js'
export { limitConcurrency } from '../transport/kit/limit-concurrency.js'
export { logOnce } from '../transport/kit/log-once.js'
export { partitionFor } from '../transport/kit/partition.js'
export { isEnvelopeType } from '../transport/kit/structured-mode.js'
export { tlsFailure } from '../transport/kit/tls-failure.js'
export { loadTls, type TlsOptions } from '../transport/kit/tls.js'
export { TransientBuffer } from '../transport/kit/transient-buffer.js'
export { parseBrokerUrl, type BrokerUrl } from '../transport/kit/url.js'
export { Window } from '../transport/kit/window.js'
