import { ignore, lifetime, WaybillError, type Intake } from 'waybill/transport'
import { Code, hasCode, isRetriable } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { toWaybillError } from '../errors.js'
import { Fetcher } from './fetcher.js'
import type { Partition } from './partition.js'
import { RecordDispatcher, type OffsetStore } from './record-dispatcher.js'
import type { TopicIds } from './topic-ids.js'

/** The part that group and broadcast consumers share: it fetches partitions, delivers their records and reports errors. */
export class PartitionReader {
  /** Aborts when the consumer has ended. */
  readonly life: AbortController
  /** The lease of every delivery: they are all lost together. It aborts before `life` when the consumer closes. */
  readonly lease: AbortController
  /** While it is false, a failure rejects the consumer's start, and the intake does not hear of it. */
  started = false
  private readonly dispatcher: RecordDispatcher
  private fetching: { readonly fetchers: readonly Fetcher[]; readonly life: AbortController } | undefined
  private paused = false
  private checkingTopics = false

  /** `topics` says how many partitions each topic should have. */
  constructor(
    private readonly context: KafkaContext,
    private readonly topics: Readonly<Record<string, number>>,
    private readonly topicIds: TopicIds,
    private readonly intake: Intake,
    offsetStore: OffsetStore,
  ) {
    this.life = lifetime(context.signal)
    this.lease = lifetime(this.life.signal)
    this.dispatcher = new RecordDispatcher(intake, context.clock, {
      ...offsetStore,
      lease: this.lease.signal,
      drained: () => this.fetching?.fetchers.forEach((fetcher) => fetcher.wake()),
      fail: (error) => this.fail(error),
    })
    this.lease.signal.addEventListener('abort', () => this.pause())
  }

  /** Fetches and delivers these partitions from now on. It starts new fetchers, which need not wait for the old ones' long polls. */
  read(wanted: readonly Partition[]): void {
    this.fetching?.life.abort()
    this.fetching = undefined
    const partitions = this.paused ? [] : wanted
    this.dispatcher.setPartitions(partitions)
    if (partitions.length === 0) return
    const life = lifetime(this.life.signal)
    const listener = {
      topics: this.topics,
      topicIds: this.topicIds,
      filled: () => this.dispatcher.wake(),
      gap: (detail: string) => this.intake.gap(detail),
      report: (error: unknown, part: object) => this.report(error, part),
    }
    // A broker's work on a fetch grows with its partitions, so the delay tiers stay out of the fetches for live messages.
    const fetchers = [false, true].flatMap((waiting) => {
      const own = partitions.filter(({ spec }) => (spec.waiting ?? false) === waiting)
      return own.length === 0 ? [] : new Fetcher(this.context, own, listener, life.signal)
    })
    this.fetching = { life, fetchers }
  }

  pause(): void {
    this.paused = true
    this.read([])
  }

  /** A retriable error shows in `health()` until `part` reports `undefined`. Any other error ends the consumer. */
  report(error: unknown, part: string | object): void {
    if (error instanceof WaybillError || !isRetriable(error)) {
      this.fail(error)
      return
    }
    this.intake.report(error, part)
    if (hasCode(error, Code.UNKNOWN_TOPIC_OR_PARTITION)) this.failIfTopicIsGone(error)
  }

  fail(cause: unknown): void {
    const notify = this.started && !this.lease.signal.aborted
    const error = toWaybillError(cause)
    this.life.abort(error)
    if (notify) this.intake.fail(error)
  }

  /** A deleted topic ends the consumer, so that the core provisions it again. One broker with old metadata must not. */
  private failIfTopicIsGone(error: unknown): void {
    if (this.checkingTopics) return
    this.checkingTopics = true
    void Promise.all(Object.keys(this.topics).map((topic) => this.context.client.metadata.isMissing(topic)))
      .then((missing) => (missing.includes(true) ? this.fail(error) : undefined), ignore)
      .finally(() => (this.checkingTopics = false))
  }
}
