/** What an adapter of someone else's is written against: `waybill/transport`. */
export { commandSubscription, keepsCopies } from '../contracts/channel.js'
export type { Broadcast, Channel, Position, QueueRole, Subscription } from '../contracts/channel.js'
export { existingOn, type ExistingResource } from '../contracts/existing.js'
export { METADATA_RESERVE_BYTES } from '../contracts/metadata.js'
export { lifetime, unlessAborted, within } from '../support/async.js'
export type { BatchLimits } from '../support/batcher.js'
export type { Clock } from '../support/clock.js'
export { WaybillError } from '../support/errors.js'
export type { Logger } from '../support/logger.js'
export type { Consumer, Delivery, Intake } from '../transport/spi/consumer.js'
export type { DeadLetterQueue, StoredLetter } from '../transport/spi/dead-letters.js'
export { fromHeaders, toHeaders, type HeaderDialect } from '../transport/kit/headers.js'
export { contentTypeOf, wireSize, type Failure, type Message, type ReceivedMessage } from '../transport/spi/message.js'
export { partitionFor } from '../transport/kit/partition.js'
export type { ForeignResource, Probe } from '../transport/spi/probe.js'
export type { BrokerStats } from '../transport/spi/stats.js'
export type { Timing, TimingOptions } from '../transport/spi/timing.js'
export { loadTls, type TlsOptions } from '../transport/kit/tls.js'
export type { Inspection, Resource, ResourceWatch, Topology } from '../transport/spi/topology.js'
export type {
  Cap,
  Capabilities,
  Connection,
  ConnectionContext,
  SendResult,
  Transport,
} from '../transport/spi/transport.js'
export { parseBrokerUrl, type BrokerUrl } from '../transport/kit/url.js'
export { Window } from '../transport/kit/window.js'
export { deferred, ignore, type Deferred } from '../support/async.js'
export { repeat } from '../support/backoff.js'
export { sleep, systemClock, type WaitKind } from '../support/clock.js'
export { parseOptions } from '../support/options.js'
export { messageOf } from '../support/text.js'
