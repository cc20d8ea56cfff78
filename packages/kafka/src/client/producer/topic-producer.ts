import type { Cluster } from '../cluster/cluster.js'
import { Code, errorFor, hasCode, noLeaderError } from '../errors.js'
import type { Broker } from '../protocol/broker.js'
import { PartitionWriter, type Entry, type OutgoingBatch } from './partition-writer.js'
import { notStored, STORED, unconfirmed, type ProduceResult } from './produce-results.js'
import type { ProducerIds } from './producer-ids.js'
import type { RecordClock } from './record-clock.js'

/** The broker gives up on slow replicas a little before the client would close the socket. */
const BROKER_SHARE_OF_TIMEOUT = 0.8

interface Target {
  readonly topic: string
  /** Only `all` is idempotent. */
  readonly acks: 'all' | 'leader'
}

export interface ProducerRecord extends Entry {
  readonly partition: number
}

interface Request {
  readonly batch: OutgoingBatch
  readonly resolve: (result: ProduceResult) => void
}

/** Writes to one topic. The batches that are ready at one time go in one request to each leader. */
export class TopicProducer {
  private readonly writers = new Map<number, PartitionWriter>()
  private readonly unconfirmed = new WeakMap<object, OutgoingBatch>()
  private readonly enqueue: (request: Request) => void

  constructor(
    private readonly cluster: Cluster,
    private readonly ids: ProducerIds,
    private readonly clock: RecordClock,
    private readonly target: Target,
  ) {
    this.enqueue = cluster.runtime.batchPerTick((requests) => this.sendToLeaders(requests))
  }

  /**
   * A record that may be stored already goes to the partition of its first attempt, whichever partition it names now.
   */
  async produce(entries: readonly ProducerRecord[]): Promise<ProduceResult[]> {
    const byWriter = new Map<PartitionWriter, Entry[]>()
    for (const entry of entries) {
      const writer = this.unconfirmed.get(entry.origin)?.writer ?? this.writerOf(entry.partition)
      if (byWriter.get(writer)?.push(entry) === undefined) byWriter.set(writer, [entry])
    }
    await Promise.all([...byWriter].map(([writer, own]) => writer.append(own)))
    return entries.map(({ result }) => result as ProduceResult)
  }

  private writerOf(partition: number): PartitionWriter {
    const writer =
      this.writers.get(partition) ??
      new PartitionWriter(partition, {
        clock: this.clock,
        deliveryTimeoutMs: this.cluster.config.deliveryTimeoutMs,
        unconfirmed: this.unconfirmed,
        request: (batch) => new Promise((resolve) => this.enqueue({ batch, resolve })),
      })
    this.writers.set(partition, writer)
    return writer
  }

  private async sendToLeaders(requests: readonly Request[]): Promise<void> {
    const { topic } = this.target
    try {
      const leaders = await this.cluster.leadersOf(topic)
      const byNode = new Map<number, Request[]>()
      for (const request of requests) {
        const { partition } = request.batch.writer
        const node = leaders[partition] ?? -1
        if (node < 0) this.settle(request, notStored(noLeaderError(topic, partition)))
        else if (byNode.get(node)?.push(request) === undefined) byNode.set(node, [request])
      }
      for (const [node, own] of byNode) void this.send(node, own)
    } catch (error) {
      for (const request of requests) this.settle(request, notStored(error))
    }
  }

  private async send(node: number, requests: readonly Request[]): Promise<void> {
    const { cluster, ids } = this
    const { topic, acks } = this.target
    const timeoutMs = Math.ceil(cluster.config.requestTimeoutMs * BROKER_SHARE_OF_TIMEOUT)
    let failure = notStored
    const attempt = (): Promise<Awaited<ReturnType<Broker['produce']>> | undefined> =>
      cluster.produceConnectionTo(node).request((broker) => {
        const producer = acks === 'all' ? ids.of(broker) : undefined
        if (acks === 'all' && producer === undefined) return ids.obtain(broker)
        const batches = requests.map(({ batch }) => ({
          partition: batch.writer.partition,
          batch: batch.writer.encode(batch, producer),
        }))
        failure = unconfirmed
        return broker.produce({ topic, acks, timeoutMs, batches })
      })
    try {
      let response
      // The loop first gets a producer id for the socket. A broker that has just started has none to give out yet.
      do response = await cluster.retry(attempt, (error) => hasCode(error, Code.COORDINATOR_LOAD_IN_PROGRESS))
      while (response === undefined)
      const codes = new Map(response.topics[0]?.partitions.map(({ partition, errorCode }) => [partition, errorCode]))
      for (const request of requests) {
        const { partition } = request.batch.writer
        const code = codes.get(partition) ?? Code.UNKNOWN_SERVER_ERROR
        const stored = code === 0 || code === Code.DUPLICATE_SEQUENCE_NUMBER
        this.settle(request, stored ? STORED : unconfirmed(errorFor(code, `partition ${partition} of ${topic}`)))
      }
    } catch (error) {
      for (const request of requests) this.settle(request, failure(error))
    }
  }

  private settle({ resolve }: Request, result: ProduceResult): void {
    if (result !== STORED) this.cluster.forget(this.target.topic)
    resolve(result)
  }
}
