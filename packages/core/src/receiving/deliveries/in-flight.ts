import type { Runtime } from '../../runtime/runtime.js'
import { deferred, ignore, promiseTry, type Deferred } from '../../support/async.js'
import { LinkedList } from '../../support/linked-list.js'
import { redactError } from '../../support/logger.js'
import type { Disposition, Job } from './job.js'

/** Acknowledgements that are under way, and were sent between two calls of `acknowledgedSince`. */
interface AckGroup {
  pending: number
  answered?: Deferred<void>
}

/** The deliveries that one subscription holds, until each is released or its acknowledgement has been answered. */
export class InFlightDeliveries {
  private readonly jobs = new LinkedList<Job>()
  private readonly watchedLeases = new WeakSet<AbortSignal>()
  private pendingAcks = 0
  private ackGroup: AckGroup = { pending: 0 }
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
      else promiseTry(() => job.delivery.release()).catch(ignore)
    }
    job.node?.remove()
    this.resolveIfEmpty()
  }

  /** Tells `done` whether the broker has the acknowledgement. The job and its body can be collected meanwhile. */
  acknowledge(job: Job, done?: (confirmed: boolean) => void): void {
    // An `at-most-once` job comes here again if its codec became unavailable after the acknowledgement.
    if (job.acknowledged) return done?.(true)
    const { logger, events } = this.runtime
    const { info, reported } = job
    const group = this.ackGroup
    const succeeded = (): void => {
      if (reported) events.emit('acknowledged', info)
      this.ackAnswered(group)
      done?.(true)
    }
    const failed = (err: unknown): void => {
      const level = this.runtime.harness?.isInjected?.(err) ? 'debug' : 'warn'
      logger[level]({ ...info, err: redactError(err) }, 'An acknowledgement failed. The message may come again')
      this.ackFailedAt = this.runtime.clock.monotonic()
      this.ackAnswered(group)
      done?.(false)
    }
    job.acknowledged = true
    this.pendingAcks++
    group.pending++
    try {
      job.delivery.ack().then(succeeded, failed)
    } catch (error) {
      failed(error)
    }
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

  private ackAnswered(group: AckGroup): void {
    if (--group.pending === 0) group.answered?.resolve()
    this.pendingAcks--
    this.resolveIfEmpty()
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
