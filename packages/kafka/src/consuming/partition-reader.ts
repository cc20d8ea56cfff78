import { ignore, lifetime, type Intake } from '@waybill/core/transport'
import type { Cluster } from '../client/cluster/cluster.js'
import { RecordDispatcher, type OffsetStore } from './record-dispatcher.js'
import { Code, explain, hasCode, isRetriable } from '../client/errors.js'
import { Fetcher } from './fetcher.js'
import type { Partition } from './partition.js'

/** What every consumer does, in a group or not: it fetches partitions, delivers their records and reports trouble. */
export class PartitionReader {
  readonly life: AbortController
  /** All deliveries share it: they are lost together. */
  readonly lease: AbortController
  readonly errors = new Map<string, unknown>()
  /** Until then a failure is the start's, and not for the intake to hear. */
  started = false
  private readonly dispatcher: RecordDispatcher
  private fetching: { readonly fetchers: readonly Fetcher[]; readonly life: AbortController } | undefined
  private paused = false
  private checkingTopics = false

  /** `topics` says how many partitions each should have. */
  constructor(
    private readonly cluster: Cluster,
    private readonly topics: Readonly<Record<string, number>>,
    private readonly intake: Intake,
    offsetStore: OffsetStore,
  ) {
    this.life = lifetime(cluster.context.signal)
    this.lease = lifetime(this.life.signal)
    this.dispatcher = new RecordDispatcher(intake, cluster.context.clock, {
      ...offsetStore,
      lease: this.lease.signal,
      drained: () => this.fetching?.fetchers.forEach((fetcher) => fetcher.wake()),
      fail: (error) => this.fail(error),
    })
    this.lease.signal.addEventListener('abort', () => this.pause())
  }

  /** Fetches and delivers these from now on. A new feed does not have to wait for the old one's requests to return. */
  read(wanted: readonly Partition[]): void {
    this.fetching?.life.abort()
    this.fetching = undefined
    for (const source of this.errors.keys()) if (source.startsWith('feed')) this.report(source, undefined)
    const partitions = this.paused ? [] : wanted
    this.dispatcher.setPartitions(partitions)
    if (partitions.length === 0) return
    const life = lifetime(this.life.signal)
    // A broker's work on a fetch grows with its partitions, so the tiers stay out of the fetches for live messages.
    const fetchers = [false, true].flatMap((waiting) => {
      const own = partitions.filter(({ spec }) => (spec.waiting ?? false) === waiting)
      const listener = {
        topics: this.topics,
        filled: () => this.dispatcher.wake(),
        gap: (detail: string) => this.intake.gap(detail),
        report: (source: string, error: unknown) => this.report(`feed ${String(waiting)} ${source}`, error),
      }
      return own.length === 0 ? [] : new Fetcher(this.cluster, own, listener, life.signal)
    })
    this.fetching = { life, fetchers }
  }

  pause(): void {
    this.paused = true
    this.read([])
  }

  /** `undefined`: that source is well again. */
  report(source: string, error: unknown): void {
    if (error === undefined) {
      if (this.errors.delete(source) && this.errors.size === 0) this.intake.report(undefined)
    } else if (!isRetriable(error)) this.fail(error)
    else {
      this.errors.set(source, error)
      this.intake.report(error)
      if (hasCode(error, Code.UNKNOWN_TOPIC_OR_PARTITION)) this.endIfTopicIsGone(error)
    }
  }

  fail(cause: unknown): void {
    const notify = this.started && !this.lease.signal.aborted
    const error = explain(cause)
    this.life.abort(error)
    if (notify) this.intake.fail(error)
  }

  /** A missing topic ends the consumer, so that the core provisions it again. A broker that is behind must not. */
  private endIfTopicIsGone(error: unknown): void {
    if (this.checkingTopics) return
    this.checkingTopics = true
    void Promise.all(Object.keys(this.topics).map((topic) => this.cluster.isMissing(topic)))
      .then((missing) => (missing.includes(true) ? this.fail(error) : undefined), ignore)
      .finally(() => (this.checkingTopics = false))
  }
}
