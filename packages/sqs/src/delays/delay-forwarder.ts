import { allSettledOrThrow, lifetime, repeat, sleep, type Consumer, type Intake } from 'waybill/transport'
import type { Outcomes } from '../client/aws-client.js'
import type { QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../client/types.js'
import { isFault, isThrottled, type AwsError } from '../errors.js'
import { MAX_BATCH_ENTRIES, NEAR_HIDDEN_LIMIT, SHORTEST_LONG_POLL_MS } from '../limits.js'
import { forwardedEntry } from '../sending/entries.js'
import type { SqsSender } from '../sending/sender.js'
import { unpack } from '../wire.js'
import { nextStep, type DelayStep } from './steps.js'

const COUNTS_MAX_AGE_MS = 5000
const MAX_POLL_INTERVAL_MS = 60_000
const PARALLEL_RECEIVES = 4

type Step = DelayStep & { readonly raw: RawMessage }

/** Takes the messages of a wait queue through the steps of their delay, to the live queue. The core sees no step. */
export class DelayForwarder implements Consumer {
  private readonly life: AbortController
  private readonly running: Promise<void>
  private counts = { at: -Infinity, nearLimit: false }
  /** The most messages that one receive of the last round brought. */
  private lastBatchSize = 1
  /** The first interval is cut short at random, or all forwarders of a process would poll at once, each on its own socket. */
  private intervalShare = Math.random()

  constructor(
    private readonly queue: QueueClient,
    private readonly liveQueue: string,
    private readonly sender: SqsSender,
    intake: Pick<Intake, 'report' | 'fail'>,
  ) {
    const { clock, signal } = queue.aws
    this.life = lifetime(signal)
    const report = (error: unknown): void => {
      // A message shows here 15 minutes before it is due, so a throttled round can wait for the next regular one.
      if (isThrottled(error)) this.lastBatchSize = 0
      if (isFault(error, 'missing')) intake.fail(error)
      else intake.report(error, this)
    }
    this.running = repeat(() => this.round(), { clock, signal: this.life.signal, report })
  }

  pause(): void {
    this.life.abort()
  }

  close(): Promise<void> {
    this.pause()
    return this.running
  }

  private async round(): Promise<void> {
    const { clock, settings } = this.queue.aws
    if (this.lastBatchSize === 0) {
      await sleep(clock, this.intervalShare * Math.min(settings.leaseMs, MAX_POLL_INTERVAL_MS), this.life.signal)
      this.intervalShare = 1
    }
    if (this.life.signal.aborted) return
    const length = this.lastBatchSize === MAX_BATCH_ENTRIES ? PARALLEL_RECEIVES : 1
    this.lastBatchSize = 1
    const batches = Array.from({ length }, () => this.forwardBatch())
    // Wait for every batch before a failure ends the round, or a close could come between a copy and its delete.
    this.lastBatchSize = Math.max(...(await allSettledOrThrow(batches)))
  }

  /** Returns how many messages it received. One whose step fails becomes visible again by itself. */
  private async forwardBatch(): Promise<number> {
    const { clock, settings } = this.queue.aws
    const hideSeconds = Math.ceil((settings.leaseMs + 2 * settings.requestTimeoutMs) / 1000)
    const received = await this.queue.receive(MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, hideSeconds)
    if (received.length === 0) return 0
    const nearLimit = await this.isNearLimit()
    const now = clock.now()
    const steps = received.map((raw) => {
      const remainingMs = (unpack(raw, false).dueAt ?? now) - now
      return { raw, ...nextStep({ remainingMs, ageMs: now - Number(raw.Attributes?.SentTimestamp ?? 0), nearLimit }) }
    })
    const outcomes = await Promise.all([
      this.hide(steps.filter(({ action }) => action === 'hide')),
      this.copy(steps.filter(({ action }) => action !== 'hide')),
    ])
    for (const error of outcomes.flat()) if (error !== undefined) throw error
    return received.length
  }

  private async hide(steps: readonly Step[]): Promise<Outcomes> {
    const handles = steps.map(({ raw }) => raw.ReceiptHandle)
    return steps.length === 0 ? [] : this.queue.hide(handles, (index) => (steps[index] as Step).seconds)
  }

  /** Stores the copies, and then deletes their originals. The deletes are retried, since one that failed leaves a duplicate. */
  private async copy(steps: readonly Step[]): Promise<Outcomes> {
    const { aws } = this.queue
    const store = ({ raw, action, seconds }: Step): Promise<undefined> =>
      aws.retry(
        () => this.sender.store(action === 'live' ? this.liveQueue : this.queue.name, forwardedEntry(raw, seconds)),
        (error) => isFault(error, 'busy'),
      )
    const outcomes = await Promise.all(steps.map((step) => store(step).catch((error: unknown) => error as AwsError)))
    const copied = steps.filter((_, index) => outcomes[index] === undefined).map(({ raw }) => raw.ReceiptHandle)
    return [...outcomes, ...(await aws.retryBatch(copied, (handles) => this.queue.delete(handles)))]
  }

  private async isNearLimit(): Promise<boolean> {
    const at = this.queue.aws.clock.monotonic()
    if (at - this.counts.at > COUNTS_MAX_AGE_MS) {
      this.counts = { at, nearLimit: (await this.queue.counts()).hidden >= NEAR_HIDDEN_LIMIT }
    }
    return this.counts.nearLimit
  }
}
