/**
 * When the objects of a literal often outlive a collection, V8 makes the later ones in its old generation. There a dead
 * message keeps its body and all else that it holds until a full collection, which costs a busy bus a quarter of its CPU
 * time. V8 does not do that to a class, so the objects that wait in a prefetch window are copied to instances.
 */
import type { Delivery } from '../spi/consumer.js'
import type { Message, ReceivedMessage } from '../spi/message.js'

class MessageInstance implements Record<keyof Message, unknown> {
  readonly id: unknown
  readonly type: unknown
  readonly source: unknown
  readonly idScope: unknown
  readonly sentAt: unknown
  readonly key: unknown
  readonly correlationId: unknown
  readonly causationId: unknown
  readonly replyTo: unknown
  readonly failedRuns: unknown
  readonly redrives: unknown
  readonly dueAt: unknown
  readonly expiresAt: unknown
  readonly onlyGroup: unknown
  readonly cutAt: unknown
  readonly copiedAt: unknown
  readonly failure: unknown
  readonly headers: unknown
  readonly contentType: unknown
  readonly contentEncoding: unknown
  readonly tombstone: unknown
  readonly body: unknown

  constructor(fields: ReceivedMessage) {
    this.id = fields.id
    this.type = fields.type
    this.source = fields.source
    this.idScope = fields.idScope
    this.sentAt = fields.sentAt
    this.key = fields.key
    this.correlationId = fields.correlationId
    this.causationId = fields.causationId
    this.replyTo = fields.replyTo
    this.failedRuns = fields.failedRuns
    this.redrives = fields.redrives
    this.dueAt = fields.dueAt
    this.expiresAt = fields.expiresAt
    this.onlyGroup = fields.onlyGroup
    this.cutAt = fields.cutAt
    this.copiedAt = fields.copiedAt
    this.failure = fields.failure
    this.headers = fields.headers
    this.contentType = fields.contentType
    this.contentEncoding = fields.contentEncoding
    this.tombstone = fields.tombstone
    this.body = fields.body
  }
}

class DeliveryInstance implements Record<keyof Delivery, unknown> {
  readonly message: unknown
  readonly brokerId: unknown
  readonly redeliveries: unknown
  readonly storedAt: unknown
  readonly blocksKey: unknown
  readonly lease: unknown
  readonly ack: unknown
  readonly release: unknown

  constructor(fields: DeliveryFields) {
    this.message = fields.message
    this.brokerId = fields.brokerId
    this.redeliveries = fields.redeliveries
    this.storedAt = fields.storedAt
    this.blocksKey = fields.blocksKey
    this.lease = fields.lease
    this.ack = fields.ack
    this.release = fields.release
  }
}

/** A delivery whose `ack` and `release` need no `this`. */
export type DeliveryFields = Omit<Delivery, 'ack' | 'release'> & {
  readonly ack: () => Promise<void>
  readonly release: () => void
}

/** A copy of the message, in the form that is cheapest to collect. */
export function messageWith<Fields extends Omit<ReceivedMessage, 'deduplication'>>(fields: Fields): Fields {
  return new MessageInstance(fields) as Fields
}

/** A delivery with these fields, which is cheaper to collect than an object literal. */
export function deliveryWith(fields: DeliveryFields): Delivery {
  return new DeliveryInstance(fields) as Delivery
}
