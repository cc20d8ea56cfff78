import { deferred, ignore, repeat, sleep, unlessAborted, WaybillError } from 'waybill/transport'
import { noLeaderError, throwOnError, type BrokerFetcher, type FetchedPartition } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { applyFetchResponse } from './fetch-response.js'
import type { Partition } from './partition.js'
import { newTopicDetail, type TopicIds } from './topic-ids.js'

/**
 * The longest wait of a fetch. It is shorter with `orderBy`, where a partition may have to go back for a skipped key
 * meanwhile.
 */
const IDLE_WAIT_MS = { ordered: 2000, unordered: 5000 }
const SHORT_WAIT_MS = { min: 5, max: 250 }
const PAUSE_AFTER_ERROR_MS = 200
const CHUNK_BYTES = { min: 16 * 1024, max: 512 * 1024 }
const RESPONSE_BYTES = 1024 * 1024

interface FetcherListener {
  /** How many partitions each topic should have. */
  readonly topics: Readonly<Record<string, number>>
  readonly topicIds: TopicIds
  filled(): void
  gap(detail: string): void
  /** `part` is this fetcher, or its link to one broker. `undefined` says that the part works again. */
  report(error: unknown, part: object): void
}

/**
 * The fetch loop. It keeps a little of each partition fetched ahead, with one request at a time to each leader, until
 * `signal` aborts.
 */
export class Fetcher {
  private readonly brokerFetchers = new Map<number, BrokerFetcher>()
  private readonly busy = new Set<number>()
  private readonly topics: readonly (readonly [string, number])[]
  private readonly chunkBytes: number
  private woken = deferred()
  /** Whether every leader has a request under way, so that there is nothing to start. */
  private allBusy = false

  constructor(
    private readonly context: KafkaContext,
    private readonly partitions: readonly Partition[],
    private readonly listener: FetcherListener,
    private readonly signal: AbortSignal,
  ) {
    this.topics = Object.entries(listener.topics).filter(([topic]) =>
      partitions.some(({ spec }) => spec.topic === topic),
    )
    const share = Math.floor(RESPONSE_BYTES / partitions.length)
    this.chunkBytes = Math.max(CHUNK_BYTES.min, Math.min(share, CHUNK_BYTES.max))
    signal.addEventListener('abort', () => {
      for (const part of [this, ...this.brokerFetchers.values()]) listener.report(undefined, part)
    })
    void repeat(() => this.round(), { clock: context.clock, signal, report: (error) => listener.report(error, this) })
  }

  /** Call it when a partition's buffer may have room again. */
  wake(): void {
    if (!this.allBusy) this.woken.resolve()
  }

  private async round(): Promise<void> {
    this.woken = deferred()
    const byNode = await this.partitionsByLeader()
    for (const [node, brokerFetcher] of this.brokerFetchers) {
      if (!byNode.has(node)) this.listener.report(undefined, brokerFetcher)
    }
    for (const [node, partitions] of byNode) {
      if (!this.busy.has(node) && partitions.some((partition) => this.hasRoom(partition)))
        void this.poll(node, partitions)
    }
    this.allBusy = [...byNode.keys()].every((node) => this.busy.has(node))
    await unlessAborted(this.woken.promise, this.signal).catch(ignore)
  }

  private async partitionsByLeader(): Promise<Map<number, Partition[]>> {
    const byNode = new Map<number, Partition[]>()
    for (const [topic, count] of this.topics) {
      const leaders = await this.context.client.metadata.leadersOf(topic)
      if (leaders.length !== count) {
        this.context.client.metadata.forget(topic)
        throw new WaybillError(
          'TOPOLOGY_CONFLICT',
          `The Kafka topic ${topic} now has ${leaders.length} partitions, not ${count}.`,
        )
      }
      for (const partition of this.partitions) {
        if (partition.spec.topic !== topic) continue
        const node = leaders[partition.spec.partition] ?? -1
        if (byNode.get(node)?.push(partition) === undefined) byNode.set(node, [partition])
      }
    }
    return byNode
  }

  private async poll(node: number, partitions: readonly Partition[]): Promise<void> {
    this.busy.add(node)
    const brokerFetcher = this.brokerFetchers.get(node) ?? this.context.client.fetcherAt(node, this.signal)
    this.brokerFetchers.set(node, brokerFetcher)
    let failure: unknown
    try {
      await this.fetch(node, brokerFetcher, partitions)
    } catch (error) {
      failure = error
    }
    if (this.signal.aborted) return
    this.listener.report(failure, brokerFetcher)
    this.listener.filled()
    if (failure !== undefined) {
      await sleep(this.context.clock, PAUSE_AFTER_ERROR_MS, this.signal)
      for (const { spec } of partitions) this.context.client.metadata.forget(spec.topic)
    }
    this.busy.delete(node)
    this.allBusy = false
    this.wake()
  }

  private async fetch(node: number, brokerFetcher: BrokerFetcher, partitions: readonly Partition[]): Promise<void> {
    if (node < 0) for (const { spec } of partitions) throw noLeaderError(spec.topic, spec.partition)
    // Longest-starved first: a broker lets only the first partition that has records exceed `maxBytes`, and a large
    // batch needs that.
    const requested = partitions
      .filter((it) => this.hasRoom(it))
      .sort((a, b) => a.filledAt - b.filledAt)
      .map((partition) => ({ partition, from: partition.fetchFrom }))
    const maxWaitTime = this.maxWaitMs(partitions)
    const request = {
      maxWaitTime,
      maxBytes: RESPONSE_BYTES,
      partitions: requested.map(({ partition: { spec }, from }) => ({
        topic: spec.topic,
        partition: spec.partition,
        from,
        maxBytes: this.chunkBytes,
      })),
    }
    const sentAt = this.context.clock.monotonic()
    const response = await brokerFetcher.fetch(request)
    throwOnError(response.errorCode, `a fetch from broker ${node}`)
    const byPartition = new Map<string, FetchedPartition>()
    for (const { topic, partitions } of response.topics)
      for (const it of partitions) byPartition.set(`${topic}/${it.partition}`, it)
    const { topicIds } = this.listener
    const checkTopicId = this.topicIdCheck(brokerFetcher)
    // An error in one partition must not keep the others from getting their records.
    await Promise.all(
      requested.map(async ({ partition, from }) => {
        const { topic } = partition.spec
        // A response to a request from before a change of the topic's id may hold records of the old topic.
        const isCurrent = (): boolean => this.isCurrent(partition, from) && sentAt > topicIds.changedAt(topic)
        const fetched = byPartition.get(`${topic}/${partition.spec.partition}`)
        if (fetched === undefined || !isCurrent()) return
        await applyFetchResponse(this.context, partition, fetched, {
          from,
          node,
          logs: brokerFetcher.logs,
          sentAt,
          topicChangedAt: topicIds.changedAt(topic),
          hasTopicId: topicIds.has(topic),
          isCurrent,
          gap: (detail) => this.listener.gap(detail),
          checkTopicId: (report) => checkTopicId(topic, report),
        })
      }),
    )
    for (const [topic] of this.topics) if (topicIds.isDue(topic)) await checkTopicId(topic, true)
  }

  /** For the partitions of one response, which share one request for each topic's id. */
  private topicIdCheck({ logs }: BrokerFetcher): (topic: string, report: boolean) => Promise<void> {
    const ids = new Map<string, Promise<string | undefined>>()
    return async (topic, report) => {
      if (!ids.has(topic)) ids.set(topic, logs.topicId(topic))
      const id = await ids.get(topic)
      // The fetcher that has replaced this one must notice the change itself, for its own partitions.
      if (this.signal.aborted || !this.listener.topicIds.update(topic, id)) return
      // Kafka has dropped the commits with the old topic, and the next owner would report their lack as another loss.
      for (const { spec, tracker } of this.partitions)
        tracker.changed ||= spec.topic === topic && tracker.furthest === 0
      if (!report) return
      const detail = newTopicDetail(topic)
      this.context.logger.warn({ topic }, `${detail}.`)
      this.listener.gap(detail)
    }
  }

  /**
   * A response is stale if the partition has meanwhile gone back to an earlier offset, or been filled by its new
   * leader.
   */
  private isCurrent(partition: Partition, from: number): boolean {
    return !this.signal.aborted && partition.fetchFrom === from
  }

  private hasRoom(partition: Partition): boolean {
    return partition.bufferedBytes < this.chunkBytes
  }

  /**
   * How long the broker may hold a fetch. A partition with a full buffer is left out of the fetch, and could run dry
   * while that waits for the idle partitions. So the wait is at most half the time that the full buffer has lasted so
   * far. A delay tier's buffer lasts at least until its next record is due.
   */
  private maxWaitMs(partitions: readonly Partition[]): number {
    const { clock, settings } = this.context
    const now = clock.monotonic()
    let waitMs = Math.min(
      IDLE_WAIT_MS[partitions[0]?.spec.ordered ? 'ordered' : 'unordered'],
      settings.requestTimeoutMs / 2,
    )
    for (const partition of partitions) {
      if (this.hasRoom(partition) && !partition.mayRewind) continue
      const dueInMs = partition.spec.waiting && partition.wakeAt < Infinity ? partition.wakeAt - now : 0
      waitMs = Math.min(waitMs, Math.max(dueInMs, Math.min(SHORT_WAIT_MS.max, (now - partition.filledAt) / 2)))
    }
    return Math.max(SHORT_WAIT_MS.min, Math.round(waitMs))
  }
}
