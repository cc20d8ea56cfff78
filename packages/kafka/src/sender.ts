import { randomInt } from 'node:crypto'
import { Batcher, partitionFor, type Channel, type Message, type SendResult } from '@waybill/core/transport'
import { encodeBatch, sizeOf, type OutgoingRecord } from './batches.js'
import { leaderless, type Cluster, type Leaders } from './cluster.js'
import { errorFor, isTooLarge, unconfirmed, unsent } from './errors.js'
import { partitionsOf, topicOf } from './names.js'
import { toRecord } from './wire.js'

const STORED: SendResult = { status: 'stored' }

interface Entry {
  readonly partition: number
  readonly record: OutgoingRecord
}

interface Copy extends Entry {
  readonly bytes: number
  readonly resolve: () => void
  readonly reject: (error: unknown) => void
}

/**
 * Produces with `acks=all`, once and without idempotence. The core resends, and never has two messages of a key under
 * way, so a repeat cannot get ahead of anything.
 */
export class Sender {
  private readonly turns = new Map<string, number>()
  private readonly copies = new Map<string, Batcher<Copy>>()

  constructor(private readonly cluster: Cluster) {}

  send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const entries = batch.map((message) => ({
      partition: this.partitionOf(channel, message.key),
      record: toRecord(message, message.key),
    }))
    return this.produce(topicOf(channel), entries, false)
  }

  /** A key's partition. Messages without one take turns. */
  partitionOf(channel: Channel, key: string | undefined): number {
    const partitions = partitionsOf(channel)
    if (key !== undefined) return partitionFor(key, partitions)
    const turn = ((this.turns.get(channel.name) ?? randomInt(partitions)) + 1) % partitions
    this.turns.set(channel.name, turn)
    return turn
  }

  /** Stores one record, together with any others for that topic that come at the same time. */
  store(topic: string, partition: number, record: OutgoingRecord): Promise<void> {
    const limits = { messages: 1000, bytes: this.cluster.settings.maxMessageBytes, inFlight: 1 }
    const batcher =
      this.copies.get(topic) ??
      new Batcher<Copy>(
        limits,
        ({ bytes }) => bytes,
        (copies) => this.flush(topic, copies),
      )
    this.copies.set(topic, batcher)
    return new Promise((resolve, reject) => batcher.add({ partition, record, bytes: sizeOf(record), resolve, reject }))
  }

  private async flush(topic: string, copies: Copy[]): Promise<void> {
    // A foreign message may have filled the limit before we added to it, or have fitted only compressed.
    const oversized = copies.some(({ bytes }) => bytes > this.cluster.settings.maxMessageBytes)
    const results = await this.produce(topic, copies, oversized)
    for (const [index, result] of results.entries()) {
      if ('cause' in result) copies[index]?.reject(result.cause)
      else copies[index]?.resolve()
    }
  }

  /** Never rejects. */
  private async produce(topic: string, entries: readonly Entry[], gzip: boolean): Promise<SendResult[]> {
    let leaders: Leaders
    try {
      leaders = await this.cluster.leadersOf(topic)
    } catch (error) {
      return entries.map(() => unsent(error))
    }
    const byNode = new Map<number, Map<number, OutgoingRecord[]>>()
    for (const { partition, record } of entries) {
      const node = leaders[partition] ?? -1
      const partitions = byNode.get(node) ?? new Map<number, OutgoingRecord[]>()
      const records = partitions.get(partition) ?? []
      if (records.push(record) === 1) byNode.set(node, partitions.set(partition, records))
    }
    const answers = await Promise.all(
      [...byNode].map(([node, partitions]) => this.request(topic, node, partitions, gzip)),
    )
    const outcomes = new Map(answers.flat())
    const results = entries.map(({ partition }) => outcomes.get(partition) ?? unconfirmed(new Error('no result')))
    if (results.every((result) => result === STORED)) return results
    this.cluster.forget(topic)
    if (entries.length === 1) return results
    // A partition refuses its records as a whole. Singly, only the one at fault is refused.
    return Promise.all(
      results.map(async (result, index) => {
        if (!('cause' in result && isTooLarge(result.cause))) return result
        const [alone = result] = await this.produce(topic, entries.slice(index, index + 1), gzip)
        return alone
      }),
    )
  }

  private async request(
    topic: string,
    node: number,
    records: Map<number, OutgoingRecord[]>,
    gzip: boolean,
  ): Promise<[partition: number, result: SendResult][]> {
    const { settings, context } = this.cluster
    const partitions = [...records.keys()]
    if (node < 0) return partitions.map((partition) => [partition, unsent(leaderless(topic, partition))])
    let failure = unsent
    try {
      const { topics } = await this.cluster.sharedLineTo(node).ask((broker) => {
        const now = context.clock.now()
        const batches = [...records].map(([partition, records]) => ({
          partition,
          batch: encodeBatch(records, now, gzip),
        }))
        failure = unconfirmed
        return broker.produce({ topic, timeoutMs: settings.requestTimeoutMs, batches })
      })
      return (topics[0]?.partitions ?? []).map(({ partition, errorCode }) => [
        partition,
        errorCode === 0 ? STORED : unconfirmed(errorFor(errorCode, `partition ${partition} of ${topic}`)),
      ])
    } catch (error) {
      return partitions.map((partition) => [partition, failure(error)])
    }
  }
}
