import type { DeliveryInfo } from '../../runtime/events.js'
import type { Runtime } from '../../runtime/runtime.js'
import { deferred, ignore, promiseTry, type Deferred } from '../../support/async.js'
import { LinkedList } from '../../support/linked-list.js'
import { redactError } from '../../support/logger.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import type { Disposition, Job } from './job.js'

/** Acknowledgements that are under way, and were sent between two calls of `acknowledgedSince`. */
interface AckGroup {
  pending: number
  answered?: Deferred<void>
}

/** The acknowledgements that wait for one answer of the broker. */
interface AckBatch {
  readonly answer: Promise<void>
  readonly acks: {
    readonly info: DeliveryInfo
    readonly reported: boolean
    readonly group: AckGroup
    readonly done: ((confirmed: boolean) => void) | undefined
  }[]
}

/** The deliveries that one subscription holds, until each is released or its acknowledgement has been answered. */
export class InFlightDeliveries {
  private readonly jobs = new LinkedList<Job>()
  private readonly watchedLeases = new WeakSet<AbortSignal>()
  private pendingAcks = 0
  private ackGroup: AckGroup = { pending: 0 }
  private lastBatch: AckBatch | undefined
  private earlierAckGroups: Promise<unknown> = Promise.resolve()
  /** When an acknowledgement last failed, on the monotonic clock. */
  private ackFailedAt = -Infinity
  private emptied: Deferred<void> | undefined

  /** `onLeaseLost` is called once for each lease, however many deliveries share it. */
  constructor(
    private readonly runtime: Runtime,
    private readonly onLeaseLost: (lease: AbortSignal) => void,
  ) {}

  get size(): number {
    return this.jobs.size
  }

  all(): Job[] {
    return this.jobs.items()
  }

  add(job: Job): void {
    const { lease } = job.delivery
    job.node = this.jobs.add(job)
    if (!this.watchedLeases.has(lease)) this.watch(lease)
  }

  settle(job: Job, disposition: Disposition): void {
    if (!job.acknowledged && !job.lost) {
      if (disposition === 'ack') this.acknowledge(job)
      // If the release fails, the message goes back to the broker when its consumer closes.
      else release(job.delivery).catch(ignore)
    }
    job.node?.remove()
    this.resolveIfEmpty()
  }

  /** Tells `done` whether the broker has the acknowledgement. The job and its body can be collected meanwhile. */
  acknowledge(job: Job, done?: (confirmed: boolean) => void): void {
    // An `at-most-once` job comes here again if its codec became unavailable after the acknowledgement.
    if (job.acknowledged) return done?.(true)
    job.acknowledged = true
    this.pendingAcks++
    this.ackGroup.pending++
    const answer = answerTo(job.delivery)
    // An adapter gives one promise to all acknowledgements of a batch, and so they share one reaction too.
    if (this.lastBatch?.answer !== answer) this.lastBatch = this.watchAnswer(answer)
    this.lastBatch.acks.push({ info: job.info, reported: job.reported, group: this.ackGroup, done })
  }

  /** Waits for the acknowledgements that are under way now. False if any has failed since `time`, on the monotonic clock. */
  async acknowledgedSince(time: number): Promise<boolean> {
    if (this.ackGroup.pending > 0) {
      this.ackGroup.answered = deferred()
      this.earlierAckGroups = Promise.all([this.earlierAckGroups, this.ackGroup.answered.promise]).then(ignore)
      this.ackGroup = { pending: 0 }
    }
    await this.earlierAckGroups
    return this.ackFailedAt < time
  }

  async untilEmpty(): Promise<void> {
    if (!this.isEmpty) await (this.emptied ??= deferred()).promise
  }

  private watch(lease: AbortSignal): void {
    this.watchedLeases.add(lease)
    lease.addEventListener('abort', () => this.onLeaseLost(lease))
  }

  private watchAnswer(answer: Promise<void>): AckBatch {
    const batch: AckBatch = { answer, acks: [] }
    answer.then(
      () => this.answered(batch, undefined),
      (error: unknown) => this.answered(batch, { error }),
    )
    return batch
  }

  private answered(batch: AckBatch, failure: { readonly error: unknown } | undefined): void {
    if (this.lastBatch === batch) this.lastBatch = undefined
    for (const { info, reported, group, done } of batch.acks) {
      if (failure !== undefined) this.reportFailure(info, done !== undefined, failure.error)
      else if (reported) this.runtime.events.emit('acknowledged', info)
      if (--group.pending === 0) group.answered?.resolve()
      this.pendingAcks--
      this.resolveIfEmpty()
      done?.(failure === undefined)
    }
  }

  private reportFailure(info: DeliveryInfo, isBeforeRun: boolean, error: unknown): void {
    const { logger, harness, clock } = this.runtime
    const text = isBeforeRun
      ? 'An acknowledgement failed, so the at-most-once handler does not run. The message may come again, or be lost'
      : 'An acknowledgement failed. The message may come again'
    logger[harness?.isInjected?.(error) ? 'debug' : 'warn']({ ...info, err: redactError(error) }, text)
    this.ackFailedAt = clock.monotonic()
  }

  private get isEmpty(): boolean {
    return this.jobs.size === 0 && this.pendingAcks === 0
  }

  private resolveIfEmpty(): void {
    if (!this.isEmpty) return
    this.emptied?.resolve()
    this.emptied = undefined
  }
}

function answerTo(delivery: Delivery): Promise<void> {
  try {
    return delivery.ack()
  } catch (error) {
    return Promise.reject(error as Error)
  }
}

function release(delivery: Delivery): Promise<void> {
  return promiseTry(() => delivery.release())
}
