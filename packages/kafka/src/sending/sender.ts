import { randomInt } from 'node:crypto'
import { Batcher, partitionFor, type Channel, type Message, type SendResult } from 'waybill/transport'
import { notStored, sizeOf, type OutgoingRecord, type ProduceResult, type ProducerRecord } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { tierFor } from '../delays/tiers.js'
import { toWaybillError } from '../errors.js'
import { addressPartitionOf, partitionsOf, sendsToWaitTopic, topicOf, waitTopicOf } from '../topology/names.js'
import { toRecord } from '../wire.js'
import { PartitionRotation } from './partition-rotation.js'

const MAX_COPIES_PER_BATCH = 1000

interface Copy extends ProducerRecord {
  readonly bytes: number
}

/**
 * Turns messages into records, and chooses the topic and partition of each. A record's `origin` must be the very
 * `Message` object that the core gave: that is how the producer recognises a resend, and stores it only once.
 */
export class KafkaSender {
  private readonly rotations = new Map<string, PartitionRotation>()
  private readonly copyBatchers = new Map<string, Batcher<Copy, ProduceResult>>()

  constructor(private readonly context: KafkaContext) {}

  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    if (!sendsToWaitTopic(channel) || !batch.some(isDelayed))
      return (await this.sendLive(channel, batch)).map(toSendResult)
    const [live, delayed] = await Promise.all([
      this.sendLive(
        channel,
        batch.filter((message) => !isDelayed(message)),
      ),
      this.sendDelayed(channel, batch.filter(isDelayed)),
    ])
    return batch.map((message) => toSendResult((isDelayed(message) ? delayed : live).shift() as ProduceResult))
  }

  /**
   * Stores a retry, a dead letter or another copy, in one batch with others for that topic. A call that is repeated with
   * the same `origin` after a failure stores the record once. Rejects with the client's error.
   */
  async store(topic: string, partition: number, record: OutgoingRecord, origin: object = record): Promise<void> {
    const bytes = sizeOf(record)
    // A foreign message may have filled the limit before Waybill added its headers, or have fitted only compressed.
    const gzip = bytes > this.context.settings.maxMessageBytes
    const result = await this.copyBatcherOf(topic).request({ partition, record, origin, gzip, bytes })
    if ('cause' in result) throw result.cause
  }

  private async sendLive(channel: Channel, batch: readonly Message[]): Promise<ProduceResult[]> {
    const { metadata, producer } = this.context.client
    const topic = topicOf(channel)
    let partitions: number
    try {
      partitions = partitionsOf(channel) ?? (await metadata.leadersOf(topic)).length
    } catch (error) {
      return batch.map(() => notStored(error))
    }
    const now = this.context.clock.monotonic()
    const records = batch.map((message) => ({
      partition: this.partitionOf(channel, message, partitions, now),
      record: toRecord(message, message.key),
      origin: message,
      key: message.key,
    }))
    return producer.produce(topic, channel.transient ? 'leader' : 'all', records)
  }

  private sendDelayed(channel: Channel, batch: readonly Message[]): Promise<ProduceResult[]> {
    const now = this.context.clock.now()
    const records = batch.map((message) => ({
      partition: tierFor((message.dueAt ?? now) - now),
      record: toRecord(message, undefined),
      origin: message,
    }))
    return this.context.client.producer.produce(waitTopicOf(channel), 'all', records)
  }

  private partitionOf(channel: Channel, { key, onlyGroup = '' }: Message, partitions: number, now: number): number {
    if (channel.addressed) return addressPartitionOf(onlyGroup)
    if (key !== undefined) return partitionFor(key, partitions)
    let rotation = this.rotations.get(channel.name)
    if (rotation === undefined)
      this.rotations.set(channel.name, (rotation = new PartitionRotation(randomInt(partitions))))
    return rotation.next(partitions, now)
  }

  private copyBatcherOf(topic: string): Batcher<Copy, ProduceResult> {
    const { client, settings } = this.context
    const batcher =
      this.copyBatchers.get(topic) ??
      new Batcher<Copy, ProduceResult>((copies) => client.producer.produce(topic, 'all', copies), {
        messages: MAX_COPIES_PER_BATCH,
        bytes: settings.maxMessageBytes,
        inFlight: 1,
        sizeOf: ({ bytes }) => bytes,
      })
    this.copyBatchers.set(topic, batcher)
    return batcher
  }
}

function isDelayed({ dueAt }: Message): boolean {
  return dueAt !== undefined
}

export function toSendResult(result: ProduceResult): SendResult {
  return 'cause' in result ? { status: result.status, cause: toWaybillError(result.cause) } : result
}
