import { Batcher, deferred, lifetime, sleep, type Clock, type Deferred } from '@waybill/core/transport'
import type { Deleter } from './deleter.js'
import { isFault, isThrottled, isTransient } from '../errors.js'
import { MAX_BATCH_ENTRIES, visibilitySeconds } from '../limits.js'
import type { QueueClient } from '../client/queue-client.js'
import { throttledPauseMs } from '../client/throttling.js'

/** So many extensions fall within one lease, which therefore outlasts the loss of two. */
const EXTENSIONS_PER_LEASE = 4
const RETRY_MS = 100
const RELEASE_TRIES = 3

/** One message under a lease. */
export interface LeasedMessage {
  readonly handle: string
  /** Its FIFO group. */
  readonly group: string | undefined
  readonly bytes: number
}

interface LeaseTerms {
  /** When the receive was sent, on the monotonic clock. SQS began to hide the messages no earlier. */
  readonly askedAt: number
  readonly hiddenMs: number
  /** Called once for each message, when it is no longer this process's. */
  readonly onDrop: (hold: LeasedMessage) => void
}

interface Deletion {
  readonly hold: LeasedMessage
  readonly done: Deferred<void>
}

/**
 * Keeps the messages of one receive hidden until each is deleted or given back. SQS hands out nothing behind a hidden
 * message of a FIFO group, so all that this process holds of a key is under one lease. It does hand out a visible message
 * that is ahead of a hidden one, so the messages of a key are extended, lost and given back together.
 */
export class Lease {
  private readonly life = lifetime()
  private readonly states = new Map<LeasedMessage, 'held' | 'deleting' | 'released'>()
  private readonly requests = new Set<Promise<void>>()
  private readonly extensions = new Set<Promise<unknown>>()
  private readonly end = deferred()
  private readonly clock: Clock
  private readonly leaseMs: number
  /** Until when the messages are known to be hidden. */
  private deadline: number
  private cancelTimer: () => void
  private releasing = false

  private readonly deletions: Batcher<Deletion>

  constructor(
    private readonly queue: QueueClient,
    private readonly deleter: Deleter,
    holds: readonly LeasedMessage[],
    private readonly terms: LeaseTerms,
  ) {
    this.clock = queue.aws.clock
    this.leaseMs = queue.aws.settings.leaseMs
    // One request at a time, so that a key's deletes cannot overtake each other and leave an old message to run again.
    const limits = { messages: MAX_BATCH_ENTRIES, bytes: Infinity, inFlight: queue.ordered ? 1 : Infinity }
    this.deletions = new Batcher(
      limits,
      () => 0,
      (batch) => this.track(this.delete(batch)),
    )
    for (const hold of holds) this.states.set(hold, 'held')
    this.deadline = terms.askedAt + terms.hiddenMs
    // A poll that answers early leaves more than a lease of time, and one that answers late leaves less.
    const spareMs = Math.min(0, this.remainingMs - this.leaseMs)
    this.cancelTimer = this.clock.after(this.leaseMs / EXTENSIONS_PER_LEASE + spareMs, () => this.tick())
  }

  get signal(): AbortSignal {
    return this.life.signal
  }

  /** Resolves when no message is left, and no delete or release is under way. */
  get ended(): Promise<void> {
    return this.end.promise
  }

  /** Reads the clock, since the timer is late after a handler has blocked the process. */
  isValid(): boolean {
    if (this.states.size > 0 && this.remainingMs <= 0) this.lose(new Error('the visibility timeout may have run out'))
    return this.states.size > 0
  }

  ack(hold: LeasedMessage): Promise<void> {
    // A delete with a stale handle succeeds, and deletes nothing.
    if (!this.isValid() || this.states.get(hold) !== 'held') return Promise.reject(this.lossReason())
    const done = deferred()
    this.states.set(hold, 'deleting')
    this.deletions.add({ hold, done })
    return done.promise
  }

  release(hold: LeasedMessage): void {
    if (this.states.get(hold) !== 'held') return
    this.states.set(hold, 'released')
    this.releaseSoon()
  }

  /** Aborts the signal, finishes the deletes that were asked for, and gives back the rest. */
  close(): Promise<void> {
    this.life.abort(new Error('the consumer closed'))
    for (const hold of this.states.keys()) this.release(hold)
    return this.ended
  }

  /** Makes no more requests: the handles may be stale, and the messages come back by themselves. */
  lose(reason: unknown): void {
    this.life.abort(reason)
    for (const hold of this.states.keys()) this.drop(hold)
  }

  private get remainingMs(): number {
    return this.deadline - this.clock.monotonic()
  }

  /** Does not wait for the last extension, which may never be answered. */
  private tick(): void {
    if (!this.isValid()) return
    const extension = this.extend().finally(() => this.extensions.delete(extension))
    this.extensions.add(extension)
    this.cancelTimer = this.clock.after(Math.min(this.leaseMs / EXTENSIONS_PER_LEASE, this.remainingMs), () =>
      this.tick(),
    )
  }

  private async extend(): Promise<void> {
    const askedAt = this.clock.monotonic()
    const seconds = visibilitySeconds(this.leaseMs, askedAt - this.terms.askedAt)
    if (seconds === 0) return
    const until = askedAt + seconds * 1000
    // The new timeout replaces the old one, also if it is shorter and its answer is lost.
    this.deadline = Math.min(this.deadline, until)
    const holds = [...this.states.keys()]
    const outcomes = await this.queue.hide(handlesOf(holds), seconds)
    // SQS rightly refuses to extend what a delete has just removed.
    const errors = outcomes.filter((error, index) => {
      const state = this.states.get(holds[index] as LeasedMessage)
      return error !== undefined && state !== undefined && !(state === 'deleting' && error.fault === 'invalid')
    })
    const fatal = errors.find((error) => isFault(error, 'invalid', 'missing'))
    if (fatal !== undefined) this.lose(fatal)
    else if (this.isValid() && errors.length === 0) this.deadline = Math.max(this.deadline, until)
  }

  /** Failed entries stay hidden while they are tried again, so their group stays blocked. */
  private async delete(batch: readonly Deletion[]): Promise<void> {
    const giveUpAt = this.clock.monotonic() + this.leaseMs
    let pending = batch
    for (let tries = 1; this.isValid(); tries++) {
      const outcomes = await this.deleter.delete(handlesOf(pending.map(({ hold }) => hold)))
      if (!this.isValid()) break
      pending = pending.filter(({ hold, done }, index) => {
        if (outcomes[index] !== undefined) return true
        this.drop(hold)
        done.resolve()
        return false
      })
      if (pending.length === 0) break
      const errors = outcomes.filter((error) => error !== undefined)
      const fatal = this.clock.monotonic() < giveUpAt ? errors.find((error) => !isTransient(error)) : errors[0]
      if (fatal !== undefined) this.lose(fatal)
      else await this.pauseAfter(errors, tries)
    }
    for (const { done } of pending) done.reject(this.lossReason())
    this.releaseSoon()
  }

  private releaseSoon(): void {
    if (this.releasing || ![...this.states.values()].includes('released')) return
    this.releasing = true
    void this.track(this.giveBack())
  }

  private async giveBack(): Promise<void> {
    // An extension that landed after the release would hide the message again.
    do await Promise.all(this.extensions)
    while (this.extensions.size > 0 && this.isValid())
    this.releasing = false
    if (!this.isValid()) return
    // A group goes back as one, when none of it is running or being deleted.
    const states = [...this.states]
    const busy = new Set(states.flatMap(([{ group }, state]) => (state === 'released' ? [] : (group ?? []))))
    let holds = states
      .filter(([{ group }, state]) => state === 'released' && (group === undefined || !busy.has(group)))
      .map(([hold]) => hold)
    for (const hold of holds) this.drop(hold)
    for (let tries = 1; holds.length > 0 && tries <= RELEASE_TRIES; tries++) {
      const outcomes = await this.queue.hide(handlesOf(holds), 0)
      // After an unknown outcome, another try could take the message from its next holder.
      holds = holds.filter((_, index) => isFault(outcomes[index], 'busy'))
      if (holds.length > 0 && tries < RELEASE_TRIES) await this.pauseAfter(outcomes, tries)
    }
  }

  private pauseAfter(errors: readonly unknown[], tries: number): Promise<void> {
    const longestMs = this.leaseMs / EXTENSIONS_PER_LEASE
    const ms = errors.some(isThrottled) ? throttledPauseMs(tries, 4 * RETRY_MS, longestMs) : RETRY_MS * tries
    return sleep(this.clock, ms, this.queue.aws.signal)
  }

  private drop(hold: LeasedMessage): void {
    this.states.delete(hold)
    this.terms.onDrop(hold)
    if (this.states.size > 0) return
    this.cancelTimer()
    void Promise.all(this.requests).then(() => this.end.resolve())
  }

  private track(request: Promise<void>): Promise<void> {
    const tracked = request.finally(() => this.requests.delete(tracked))
    this.requests.add(tracked)
    return tracked
  }

  private lossReason(): Error {
    return new Error('the message may have gone back to its queue', { cause: this.life.signal.reason })
  }
}

function handlesOf(holds: readonly LeasedMessage[]): string[] {
  return holds.map(({ handle }) => handle)
}
