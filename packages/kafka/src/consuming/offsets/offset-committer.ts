import { Batcher, retry, type Clock } from 'waybill/transport'
import { isRebalance, type GroupMember } from '../../client/index.js'
import type { Partition } from '../partition.js'
import { encodeCheckpoint } from './checkpoint.js'

const REBALANCE_PAUSE_MS = 10
/** A request costs as much as many messages, so a commit that closely follows another waits this long, or for so many calls. */
const LINGER = { ms: 25, calls: 256 }

interface Scope {
  readonly clock: Clock
  readonly signal: AbortSignal
  /** Gets each failed commit, and `undefined` at the next that succeeds. */
  readonly report: (error: unknown) => void
}

/** Commits the checkpoints of the partitions that have changed, with one request at a time. */
export class OffsetCommitter {
  private readonly batcher: Batcher<undefined>
  private urgent = false
  private sentAt = -Infinity

  constructor(
    private readonly member: Pick<GroupMember, 'commit'>,
    private readonly owned: () => readonly Partition[],
    private readonly scope: Scope,
  ) {
    const { clock, signal } = scope
    const until = (calls: number): boolean =>
      this.urgent || calls >= LINGER.calls || signal.aborted || clock.monotonic() - this.sentAt >= LINGER.ms
    this.batcher = new Batcher(() => this.commitUntilStored(), { inFlight: 1, linger: { clock, ms: LINGER.ms, until } })
    signal.addEventListener('abort', () => void this.batcher.flush())
  }

  /** Resolves when the broker has stored all that is finished now. Rejects only when the consumer ends. */
  commitNow(): Promise<void> {
    this.urgent = true
    return this.commitSoon()
  }

  /** As `commitNow`, for a caller that can wait a moment. */
  commitSoon(): Promise<void> {
    return this.batcher.add(undefined)
  }

  private commitUntilStored(): Promise<void> {
    const { clock, signal } = this.scope
    this.urgent = false
    this.sentAt = clock.monotonic()
    // This member keeps its partitions until it gives them up, so the same commit is right under the next generation.
    const throughRebalances = (): Promise<void> =>
      retry(() => this.commit(), { clock, signal, when: isRebalance, backoff: () => REBALANCE_PAUSE_MS })
    return retry(throughRebalances, this.scope)
  }

  private async commit(): Promise<void> {
    this.scope.signal.throwIfAborted()
    const changed = this.owned()
      .filter(({ tracker }) => tracker.changed)
      .map(({ spec: { topic, partition }, tracker }) => ({
        tracker,
        sent: { topic, partition, offset: tracker.offset, metadata: encodeCheckpoint(tracker) },
      }))
    if (changed.length === 0) return
    for (const { tracker } of changed) tracker.changed = false
    try {
      await this.member.commit(changed.map(({ sent }) => sent))
    } catch (error) {
      for (const { tracker } of changed) tracker.changed = true
      throw error
    }
    for (const { tracker, sent } of changed) tracker.committed(sent.offset)
  }
}
