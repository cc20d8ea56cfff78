import { ignore, lifetime, type Intake } from '@waybill/core/transport'
import type { Cluster } from '../client/cluster/cluster.js'
import { Dispatcher, type Bookkeeping } from './record-dispatcher.js'
import { Code, explain, hasCode, isPassing } from '../client/errors.js'
import { Feed } from './fetcher.js'
import type { Partition } from './partition.js'

/** What every consumer does, in a group or not: it fetches partitions, delivers their records and reports trouble. */
export class Reader {
  readonly life: AbortController
  /** All deliveries share it: they are lost together. */
  readonly lease: AbortController
  readonly troubles = new Map<string, unknown>()
  /** Until then a failure is the start's, and not for the intake to hear. */
  started = false
  private readonly dispatcher: Dispatcher
  private feeding: { readonly feeds: readonly Feed[]; readonly life: AbortController } | undefined
  private paused = false
  private checkingTopics = false

  /** `topics` says how many partitions each should have. */
  constructor(
    private readonly cluster: Cluster,
    private readonly topics: Readonly<Record<string, number>>,
    private readonly intake: Intake,
    bookkeeping: Bookkeeping,
  ) {
    this.life = lifetime(cluster.context.signal)
    this.lease = lifetime(this.life.signal)
    this.dispatcher = new Dispatcher(intake, cluster.context.clock, {
      ...bookkeeping,
      lease: this.lease.signal,
      drained: () => this.feeding?.feeds.forEach((feed) => feed.wake()),
      fail: (error) => this.fail(error),
    })
    this.lease.signal.addEventListener('abort', () => this.pause())
  }

  /** Fetches and delivers these from now on. A new feed does not have to wait for the old one's requests to return. */
  read(wanted: readonly Partition[]): void {
    this.feeding?.life.abort()
    this.feeding = undefined
    for (const source of this.troubles.keys()) if (source.startsWith('feed')) this.trouble(source, undefined)
    const partitions = this.paused ? [] : wanted
    this.dispatcher.serve(partitions)
    if (partitions.length === 0) return
    const life = lifetime(this.life.signal)
    // A broker's work on a fetch grows with its partitions, so the tiers stay out of the fetches for live messages.
    const feeds = [false, true].flatMap((waiting) => {
      const own = partitions.filter(({ spec }) => (spec.waiting ?? false) === waiting)
      const owner = {
        topics: this.topics,
        filled: () => this.dispatcher.wake(),
        gap: (detail: string) => this.intake.gap(detail),
        trouble: (source: string, error: unknown) => this.trouble(`feed ${String(waiting)} ${source}`, error),
      }
      return own.length === 0 ? [] : new Feed(this.cluster, own, owner, life.signal)
    })
    this.feeding = { life, feeds }
  }

  pause(): void {
    this.paused = true
    this.read([])
  }

  /** `undefined`: that source is well again. */
  trouble(source: string, error: unknown): void {
    if (error === undefined) {
      if (this.troubles.delete(source) && this.troubles.size === 0) this.intake.report(undefined)
    } else if (!isPassing(error)) this.fail(error)
    else {
      this.troubles.set(source, error)
      this.intake.report(error)
      if (hasCode(error, Code.UNKNOWN_TOPIC_OR_PARTITION)) this.endIfTopicIsGone(error)
    }
  }

  fail(cause: unknown): void {
    const tell = this.started && !this.lease.signal.aborted
    const error = explain(cause)
    this.life.abort(error)
    if (tell) this.intake.fail(error)
  }

  /** A missing topic ends the consumer, so that the core provisions it again. A broker that is behind must not. */
  private endIfTopicIsGone(error: unknown): void {
    if (this.checkingTopics) return
    this.checkingTopics = true
    void Promise.all(Object.keys(this.topics).map((topic) => this.cluster.lacks(topic)))
      .then((lacking) => (lacking.includes(true) ? this.fail(error) : undefined), ignore)
      .finally(() => (this.checkingTopics = false))
  }
}
