/** The entry that the adapters are leaving for `waybill/transport`. */
import { Batcher as KitBatcher, type BatchLimits } from './support/batcher.js'

export { channelOf, commandSubscription, journalOf, keepsCopies, subscriptionOf } from './contracts/channel.js'
export type { Broadcast, Channel, Position, QueueRole, Subscription } from './contracts/channel.js'
export { existingOn, type ExistingResource } from './contracts/existing.js'
export { METADATA_RESERVE_BYTES } from './contracts/metadata.js'
export { refuseMismatch } from './routing/provisioning/mismatch.js'
export { deferred, ignore, lifetime, onAbort, unlessAborted, within, type Deferred } from './support/async.js'
export { sleep, systemClock, type Clock, type WaitKind } from './support/clock.js'
export { Deadlines } from './support/deadlines.js'
export { WaybillError } from './support/errors.js'
export type { Logger } from './support/logger.js'
export { parseOptions } from './support/options.js'
export { LinkedList, type ListNode } from './support/linked-list.js'
export { Semaphore } from './support/semaphore.js'
export { messageOf } from './support/text.js'
export { askAgain } from './transport/ask-again.js'
export { clientOptionsSchema } from './transport/client-options.js'
export type { Consumer, Delivery, Intake } from './transport/spi/consumer.js'
export { type DeadLetterQueue, type StoredLetter } from './transport/spi/dead-letters.js'
export type { Harness } from './transport/spi/harness.js'
export { fromHeaders, knownTime, toHeaders, type HeaderDialect } from './transport/kit/headers.js'
export { contentTypeOf, type Failure, type Message, type ReceivedMessage } from './transport/spi/message.js'
export { partitionFor } from './transport/kit/partition.js'
export type { ForeignResource, Probe } from './transport/spi/probe.js'
export type { BrokerStats } from './transport/spi/stats.js'
export { timingShape } from './transport/timing.js'
export * from './entry/transport.js'
export { tlsFailure } from './transport/kit/tls-failure.js'
export { loadTls, tlsQueryShape, tlsSchema, withTls, type TlsOptions } from './transport/kit/tls.js'
export { planOf, type Inspection, type Resource, type ResourceWatch, type Topology } from './transport/spi/topology.js'
export { TransientBuffer } from './transport/kit/transient-buffer.js'
export type {
  Cap,
  Capabilities,
  Connection,
  ConnectionContext,
  SendResult,
  Transport,
} from './transport/spi/transport.js'
export { hostSchema, parseBrokerUrl, type BrokerUrl } from './transport/kit/url.js'
export { Window } from './transport/kit/window.js'

/** The kit's `Batcher`, with its earlier arguments. */
export class Batcher<Item> extends KitBatcher<Item> {
  constructor(limits: BatchLimits, sizeOf: (item: Item) => number, send: (batch: Item[]) => Promise<void>) {
    super(send, { ...limits, sizeOf })
  }
}
