import type { Clock } from '../../support/clock.js'
import type { Job } from '../deliveries/job.js'
import type { Outcome } from '../execution/outcome.js'
import type { RunLimiter } from '../flow-control/run-limiter.js'
import { Member } from './member.js'
import type { BatchSettings } from './types.js'

/** A quarter of the prefetch window, so that large messages cannot fill the window before they fill a batch. */
const MAX_BATCH_BYTES = 8 * 1024 * 1024

/** Long enough for the deliveries of other keys that the broker has sent at the same moment. */
const BLOCKED_KEY_WAIT_MS = 5

/** What a collector needs of its pipeline. */
export interface CollectorParts {
  readonly limiter: RunLimiter
  readonly clock: Clock
  /** The jobs that wait for their turn behind this one, in order. */
  readonly behind: (job: Job) => readonly Job[]
  /** Whether a job may share a batch. */
  readonly accepts: (job: Job) => boolean
  /** Concludes each member. Never rejects. */
  readonly run: (members: readonly Member[]) => Promise<void>
}

/** Gathers the jobs whose turn has come into batches, each with the later jobs of its key. */
export class BatchCollector {
  private heads: Member[] = []
  private readonly keys = new Set<string | undefined>()
  /** Of the heads and the jobs behind them. */
  private messages = 0
  private bytes = 0
  private dueAt = Infinity
  private timer: { readonly at: number; readonly cancel: () => void } | undefined
  private waitsForSlot = false

  constructor(
    private readonly settings: BatchSettings,
    private readonly ordered: boolean,
    private readonly parts: CollectorParts,
  ) {}

  /** Whether a batch is waiting to leave. */
  get active(): boolean {
    return this.heads.length > 0
  }

  /** Resolves to the outcome of the job in its batch, or to `undefined` if it became inactive first. */
  add(job: Job): Promise<Outcome | undefined> {
    const head = new Member(job)
    this.enter(head)
    this.schedule()
    return head.outcome
  }

  /** Call before a job of an ordered channel joins its key's queue. */
  arriving(job: Job): void {
    if (!this.keys.has(job.message.key)) return
    this.count(job)
    this.schedule()
  }

  /** Call before the limiter drops its inactive waiters. */
  dropInactive(): void {
    for (const head of this.heads) if (!head.job.active) head.conclude(undefined)
    this.keep(this.heads.filter(({ concluded }) => !concluded))
  }

  private enter(head: Member): void {
    this.heads.push(head)
    this.count(head.job)
    if (!this.ordered) return
    this.keys.add(head.job.message.key)
    for (const job of this.parts.behind(head.job)) this.count(job)
  }

  private count({ expandedSize, delivery, arrivedAt, expiresAt }: Job): void {
    const { maxWaitMs } = this.settings
    const { clock } = this.parts
    this.messages++
    this.bytes += expandedSize
    const waitMs = delivery.blocksKey ? Math.min(maxWaitMs, BLOCKED_KEY_WAIT_MS) : maxWaitMs
    // A message must not expire while its batch fills.
    const beforeExpiry = expiresAt === Infinity ? Infinity : clock.monotonic() + (expiresAt - clock.now()) / 2
    this.dueAt = Math.min(this.dueAt, arrivedAt + waitMs, beforeExpiry)
  }

  private keep(heads: readonly Member[]): void {
    this.heads = []
    this.keys.clear()
    this.messages = this.bytes = 0
    this.dueAt = Infinity
    this.timer?.cancel()
    this.timer = undefined
    for (const head of heads) this.enter(head)
    this.schedule()
  }

  /** Even a full batch leaves by a timer, so that the jobs which are ready in the same tick can join it. */
  private schedule(): void {
    const { clock } = this.parts
    if (this.waitsForSlot || !this.active) return
    const at = this.messages >= this.settings.size || this.bytes >= MAX_BATCH_BYTES ? -Infinity : this.dueAt
    if (this.timer !== undefined && this.timer.at <= at) return
    this.timer?.cancel()
    this.timer = { at, cancel: clock.after(Math.max(0, at - clock.monotonic()), () => void this.leave(), 'batch') }
  }

  /** The batch is chosen only when it has a slot, so that it goes on filling while it waits for one. */
  private async leave(): Promise<void> {
    const { limiter, run } = this.parts
    this.timer = undefined
    this.waitsForSlot = true
    const granted = await limiter.acquireSlot(this)
    this.waitsForSlot = false
    if (granted) {
      await run(this.take())
      limiter.release()
    } else this.schedule()
  }

  private take(): Member[] {
    const members: Member[] = []
    const left: Member[] = []
    let bytes = 0
    const hasRoom = (): boolean => members.length < this.settings.size && bytes < MAX_BATCH_BYTES
    const include = (member: Member): void => {
      members.push(member)
      bytes += member.job.expandedSize
    }
    for (const head of this.heads) {
      if (!hasRoom()) {
        left.push(head)
        continue
      }
      include(head)
      let last = head
      for (const job of this.ordered ? this.parts.behind(head.job) : []) {
        if (!hasRoom() || !this.mayFollow(job, head.job)) break
        if (job.handler === 'ignore') continue
        last = last.next = new Member(job)
        job.batched = last.outcome
        include(last)
      }
    }
    this.keep(left)
    return members
  }

  /** A job that follows another in a batch skips the stages before the run, so it must be one that they would let pass. */
  private mayFollow(job: Job, head: Job): boolean {
    const { copiedAt, cutAt, sentAt } = job.message
    if (sentAt <= (head.purgedUntil ?? -Infinity)) return false
    if (job.isForAnotherGroup || copiedAt !== undefined || cutAt !== head.message.cutAt) return false
    return job.handler === 'ignore' || (job.batched === undefined && this.parts.accepts(job))
  }
}
