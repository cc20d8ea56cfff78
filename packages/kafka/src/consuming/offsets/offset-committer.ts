import { setImmediate } from 'node:timers/promises'
import { deferred, ignore, repeat, sleep, type Deferred } from '@waybill/core/transport'
import { decodeCheckpoint, encodeCheckpoint, type Checkpoint } from './checkpoint.js'
import type { Cluster } from '../../client/cluster/cluster.js'
import { isRebalance } from '../../client/errors.js'
import type { RequestSender } from '../../client/cluster/broker-connection.js'
import type { GroupMember } from '../../client/group/group-member.js'
import type { Partition } from '../partition.js'

const REBALANCE_PAUSE_MS = 10

/** A request costs as much as many messages, so after each the next waits this long, or for this many of them. */
const LINGER = { ms: 25, calls: 256 }

/** Commits what is finished, one request at a time, each with all that came while the last was under way. */
export class OffsetCommitter {
  private readonly coordinator: RequestSender
  private readonly waiting: Deferred<void>[] = []
  /** The round that has not yet looked at the ledgers. */
  private open: Deferred<void> | undefined
  private requested = deferred()
  /** Ends the open round's gathering. */
  private lingerEnded = deferred()
  private pendingCalls = 0
  private sentAt = -Infinity

  constructor(
    private readonly cluster: Cluster,
    private readonly member: GroupMember,
    private readonly owned: () => readonly Partition[],
    private readonly scope: { readonly signal: AbortSignal; readonly report: (error: unknown) => void },
  ) {
    const { signal } = scope
    this.coordinator = cluster.coordinatorOf(member.groupId, signal)
    signal.addEventListener('abort', () => {
      for (const round of this.waiting) round.reject(signal.reason)
      this.requested.resolve()
      this.lingerEnded.resolve()
    })
    void repeat(() => this.round(), { ...scope, clock: cluster.context.clock })
  }

  /** Resolves when the broker has all that is finished now. Rejects only when the consumer ends. */
  flush(): Promise<void> {
    this.pendingCalls = Math.max(this.pendingCalls, LINGER.calls - 1)
    return this.flushSoon()
  }

  /** As `flush`, for a caller that can wait a moment. */
  flushSoon(): Promise<void> {
    if (++this.pendingCalls === LINGER.calls) this.lingerEnded.resolve()
    if (this.open !== undefined) return this.open.promise
    const round = (this.open = deferred())
    round.promise.catch(ignore)
    if (this.scope.signal.aborted) round.reject(this.scope.signal.reason)
    this.waiting.push(round)
    this.requested.resolve()
    return round.promise
  }

  /** Where the group stands. Without a commit that is the very start, and a fetch will find what is left of it. */
  async load(topic: string, partitions: readonly number[]): Promise<Map<number, Checkpoint>> {
    if (partitions.length === 0) return new Map()
    const topics = [{ topic, partitions: partitions.map((partition) => ({ partition })) }]
    const { responses } = await this.coordinator.request((broker) =>
      broker.offsetFetch({ groupId: this.member.groupId, topics }),
    )
    return new Map(
      responses[0]?.partitions.map(({ partition, offset, metadata }) => [
        partition,
        decodeCheckpoint(Math.max(0, Number(offset)), metadata),
      ]),
    )
  }

  private async round(): Promise<void> {
    if (this.waiting.length === 0) await (this.requested = deferred()).promise
    await this.linger()
    this.open = undefined
    const covered = this.waiting.length
    try {
      await this.commit(this.owned().filter(({ tracker }) => tracker.changed))
    } catch (error) {
      if (!isRebalance(error)) throw error
      // The partitions stay ours until we let go of them, so the same commit is right under the next generation.
      return sleep(this.cluster.context.clock, REBALANCE_PAUSE_MS, this.scope.signal)
    }
    for (const round of this.waiting.splice(0, covered)) round.resolve()
  }

  private async linger(): Promise<void> {
    const { clock } = this.cluster.context
    const leftMs = this.sentAt + LINGER.ms - clock.monotonic()
    if (leftMs > 0 && this.pendingCalls < LINGER.calls && !this.scope.signal.aborted) {
      const { promise, resolve } = (this.lingerEnded = deferred())
      const cancel = clock.after(Math.ceil(leftMs), resolve)
      await promise
      cancel()
    }
    await setImmediate()
    this.pendingCalls = 0
    this.sentAt = clock.monotonic()
  }

  private async commit(partitions: readonly Partition[]): Promise<void> {
    if (partitions.length === 0) return
    const topics = new Map<string, { partition: number; offset: number; metadata: string }[]>()
    for (const { spec, tracker } of partitions) {
      const entry = { partition: spec.partition, offset: tracker.offset, metadata: encodeCheckpoint(tracker) }
      if (topics.get(spec.topic)?.push(entry) === undefined) topics.set(spec.topic, [entry])
      tracker.changed = false
    }
    const { groupId, memberId, generation: groupGenerationId } = this.member
    const request = {
      groupId,
      memberId,
      groupGenerationId,
      topics: [...topics].map(([topic, partitions]) => ({ topic, partitions })),
    }
    const sent = partitions.map(({ tracker }) => ({ tracker, offset: tracker.offset }))
    try {
      await this.coordinator.request((broker) => broker.offsetCommit(request))
    } catch (error) {
      for (const { tracker } of partitions) tracker.changed = true
      throw error
    }
    for (const { tracker, offset } of sent) tracker.committed(offset)
  }
}
