import { randomInt } from 'node:crypto'
import { Batcher, partitionFor, type Channel, type Message, type SendResult } from '@waybill/core/transport'
import { sizeOf, type OutgoingRecord } from '../client/protocol/batch-writer.js'
import type { Cluster } from '../client/cluster/cluster.js'
import { notStored } from '../client/producer/produce-results.js'
import { partitionsOf, sendsToWaitTopic, topicOf, waitTopicOf } from '../topology/names.js'
import { ProducerIds } from '../client/producer/producer-ids.js'
import { TopicProducer, type PlacedEntry } from '../client/producer/topic-producer.js'
import { tierFor } from '../delays/tiers.js'
import { toRecord } from '../wire.js'

interface Copy extends PlacedEntry {
  readonly bytes: number
  readonly resolve: () => void
  readonly reject: (error: unknown) => void
}

/** Turns messages into records, and chooses the topic and partition of each. */
export class Sender {
  private readonly turns = new Map<string, number>()
  private readonly copies = new Map<string, Batcher<Copy>>()
  private readonly producers = new Map<string, TopicProducer>()
  private readonly ids = new ProducerIds()

  constructor(private readonly cluster: Cluster) {}

  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const waits = ({ dueAt }: Message): boolean => dueAt !== undefined
    if (!sendsToWaitTopic(channel) || !batch.some(waits)) return this.sendLive(channel, batch)
    const [live, waiting] = await Promise.all([
      this.sendLive(
        channel,
        batch.filter((message) => !waits(message)),
      ),
      this.sendWaiting(channel, batch.filter(waits)),
    ])
    return batch.map((message) => (waits(message) ? waiting : live).shift() as SendResult)
  }

  private async sendLive(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const topic = topicOf(channel)
    let partitions: number
    try {
      partitions = partitionsOf(channel) ?? (await this.cluster.leadersOf(topic)).length
    } catch (error) {
      return batch.map(() => notStored(error))
    }
    const entries = batch.map((message) => ({
      partition: this.partitionOf(channel, message.key, partitions),
      record: toRecord(message, message.key),
      origin: message,
      key: message.key,
    }))
    return this.producerOf(topic, channel.transient ? 'leader' : 'all').produce(entries)
  }

  private sendWaiting(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const now = this.cluster.context.clock.now()
    const entries = batch.map((message) => ({
      partition: tierFor((message.dueAt ?? now) - now),
      record: toRecord(message, undefined),
      origin: message,
    }))
    return this.producerOf(waitTopicOf(channel), 'all').produce(entries)
  }

  /** A key's partition. Messages without one take turns. */
  private partitionOf(channel: Channel, key: string | undefined, partitions: number): number {
    if (key !== undefined) return partitionFor(key, partitions)
    const turn = ((this.turns.get(channel.name) ?? randomInt(partitions)) + 1) % partitions
    this.turns.set(channel.name, turn)
    return turn
  }

  /**
   * Stores one record, together with any others for that topic that come at the same time. A call that is repeated with
   * the same `origin` after a failure stores it once.
   */
  store(topic: string, partition: number, record: OutgoingRecord, origin: object = record): Promise<void> {
    const { maxMessageBytes } = this.cluster.settings
    const batcher =
      this.copies.get(topic) ??
      new Batcher<Copy>(
        { messages: 1000, bytes: maxMessageBytes, inFlight: 1 },
        ({ bytes }) => bytes,
        (copies) => this.flush(topic, copies),
      )
    this.copies.set(topic, batcher)
    const bytes = sizeOf(record)
    // A foreign message may have filled the limit before we added to it, or have fitted only compressed.
    const gzip = bytes > maxMessageBytes
    return new Promise((resolve, reject) => batcher.add({ partition, record, origin, gzip, bytes, resolve, reject }))
  }

  private async flush(topic: string, copies: Copy[]): Promise<void> {
    const results = await this.producerOf(topic, 'all').produce(copies)
    for (const [index, result] of results.entries()) {
      if ('cause' in result) copies[index]?.reject(result.cause)
      else copies[index]?.resolve()
    }
  }

  /** There must be one for each topic: two would give the same numbers to different records. */
  private producerOf(topic: string, acks: 'all' | 'leader'): TopicProducer {
    const name = `${topic} ${acks}`
    const producer = this.producers.get(name) ?? new TopicProducer(this.cluster, this.ids, { topic, acks })
    this.producers.set(name, producer)
    return producer
  }
}
