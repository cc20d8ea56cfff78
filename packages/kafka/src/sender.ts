import { randomInt } from 'node:crypto'
import { Batcher, partitionFor, type Channel, type Message, type SendResult } from '@waybill/core/transport'
import { encodeBatch, sizeOf, type OutgoingRecord } from './batches.js'
import { leaderless, type Cluster, type Leaders } from './cluster.js'
import { errorFor, isAboutBatch, unconfirmed, unsent } from './errors.js'
import { partitionsOf, sendsToWaitTopic, topicOf, waitTopicOf } from './names.js'
import { tierFor } from './tiers.js'
import { toRecord } from './wire.js'

const STORED: SendResult = { status: 'stored' }

interface Target {
  readonly topic: string
  readonly acks: 'all' | 'leader'
  readonly gzip?: boolean
}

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
 * Produces once and without idempotence. The core resends, and never has two messages of a key under
 * way, so a repeat cannot get ahead of anything.
 */
export class Sender {
  private readonly turns = new Map<string, number>()
  private readonly copies = new Map<string, Batcher<Copy>>()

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
      return batch.map(() => unsent(error))
    }
    const entries = batch.map((message) => ({
      partition: this.partitionOf(channel, message.key, partitions),
      record: toRecord(message, message.key),
    }))
    return this.produce({ topic, acks: channel.transient ? 'leader' : 'all' }, entries)
  }

  private sendWaiting(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const now = this.cluster.context.clock.now()
    const entries = batch.map((message) => ({
      partition: tierFor((message.dueAt ?? now) - now),
      record: toRecord(message, undefined),
    }))
    return this.produce({ topic: waitTopicOf(channel), acks: 'all' }, entries)
  }

  /** A key's partition. Messages without one take turns. */
  private partitionOf(channel: Channel, key: string | undefined, partitions: number): number {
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
    const results = await this.produce({ topic, acks: 'all', gzip: oversized }, copies)
    for (const [index, result] of results.entries()) {
      if ('cause' in result) copies[index]?.reject(result.cause)
      else copies[index]?.resolve()
    }
  }

  /** Never rejects. */
  private async produce(target: Target, entries: readonly Entry[]): Promise<SendResult[]> {
    const { topic } = target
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
    const answers = await Promise.all([...byNode].map(([node, partitions]) => this.request(target, node, partitions)))
    const outcomes = new Map(answers.flat())
    const results = entries.map(({ partition }) => outcomes.get(partition) ?? unconfirmed(new Error('no result')))
    if (results.every((result) => result === STORED)) return results
    this.cluster.forget(topic)
    if (entries.length === 1) return results
    // A partition refuses its records as a whole. Singly, only the one at fault is refused.
    return Promise.all(
      results.map(async (result, index) => {
        if (!('cause' in result && isAboutBatch(result.cause))) return result
        const [alone = result] = await this.produce(target, entries.slice(index, index + 1))
        return alone
      }),
    )
  }

  private async request(
    { topic, acks, gzip = false }: Target,
    node: number,
    records: Map<number, OutgoingRecord[]>,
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
        return broker.produce({ topic, acks, timeoutMs: settings.requestTimeoutMs, batches })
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
