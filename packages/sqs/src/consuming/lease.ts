import { Batcher, deferred, LeaseDeadline, lifetime, sleep, type Clock, type Deferred } from 'waybill/transport'
import type { Outcomes } from '../client/aws-client.js'
import type { QueueClient } from '../client/queue-client.js'
import { throttledPauseMs } from '../client/throttling.js'
import { isFault, isThrottled, isTransient } from '../errors.js'
import { MAX_BATCH_ENTRIES, visibilitySeconds } from '../limits.js'

/** With four, a lease outlasts the loss of two extensions in a row. */
const EXTENSIONS_PER_LEASE = 4
const RETRY_MS = 100
const RELEASE_TRIES = 3

export interface LeasedMessage {
  /** SQS's receipt handle. */
  readonly handle: string
  /** The message group, on a FIFO queue. */
  readonly group: string | undefined
  readonly bytes: number
}

interface LeaseOptions {
  /** When the receive was sent, on the monotonic clock. SQS began to hide the messages no earlier. */
  readonly askedAt: number
  readonly hiddenMs: number
  /** Called once for each message, when it is deleted, released or lost. */
  readonly onDrop: (message: LeasedMessage) => void
}

interface Ack {
  readonly message: LeasedMessage
  readonly done: Deferred<void>
}

/**
 * Keeps the messages of one receive hidden until each is deleted or released. SQS hands out nothing behind a hidden
 * message of a FIFO group, so all that this process holds of a key is under one lease. SQS does hand out a visible message
 * that is ahead of a hidden one, so the messages of a key are extended, lost and released together.
 */
export class Lease {
  private readonly life = lifetime()
  private readonly states = new Map<LeasedMessage, 'held' | 'deleting' | 'released'>()
  /** The deletes and releases under way. */
  private readonly requests = new Set<Promise<void>>()
  private readonly extensions = new Set<Promise<void>>()
  private readonly end = deferred()
  private readonly clock: Clock
  private readonly leaseMs: number
  /** Until when the messages are known to be hidden. */
  private readonly deadline: LeaseDeadline
  private readonly acks: Batcher<Ack>
  private cancelTimer: () => void
  private releasing = false

  constructor(
    private readonly queue: QueueClient,
    private readonly deletes: Batcher<string[], Outcomes>,
    messages: readonly LeasedMessage[],
    private readonly options: LeaseOptions,
  ) {
    const { clock, settings } = queue.aws
    this.clock = clock
    this.leaseMs = settings.leaseMs
    // On FIFO one request at a time, so that a key's deletes cannot overtake each other and leave an old message to rerun.
    const limits = { messages: MAX_BATCH_ENTRIES, inFlight: queue.fifo ? 1 : Infinity }
    this.acks = new Batcher<Ack>((batch) => track(this.requests, this.delete(batch)), limits)
    for (const message of messages) this.states.set(message, 'held')
    const until = options.askedAt + options.hiddenMs
    const onExpired = (): void => this.lose(new Error('the visibility timeout may have run out'))
    this.deadline = new LeaseDeadline({ clock, until, onExpired })
    // A poll that answered late has left less than a whole lease, so the first extension comes that much earlier.
    const lateMs = Math.max(0, this.leaseMs - (until - clock.monotonic()))
    this.cancelTimer = clock.after(this.leaseMs / EXTENSIONS_PER_LEASE - lateMs, () => this.tick())
  }

  get signal(): AbortSignal {
    return this.life.signal
  }

  /** Resolves when no message is left, and no delete or release is under way. */
  get ended(): Promise<void> {
    return this.end.promise
  }

  isValid(): boolean {
    return this.states.size > 0 && this.deadline.check()
  }

  ack(message: LeasedMessage): Promise<void> {
    if (!this.isValid() || this.states.get(message) !== 'held') return Promise.reject(this.lossReason())
    const done = deferred()
    this.states.set(message, 'deleting')
    void this.acks.add({ message, done })
    return done.promise
  }

  release(message: LeasedMessage): void {
    if (this.states.get(message) !== 'held') return
    this.states.set(message, 'released')
    this.scheduleRelease()
  }

  /** Aborts the signal, finishes the deletes that were asked for, and releases the rest. */
  close(): Promise<void> {
    this.life.abort(new Error('the consumer closed'))
    for (const message of this.states.keys()) this.release(message)
    return this.ended
  }

  /** Makes no more requests: the handles may be stale, and the messages become visible by themselves. */
  lose(reason: unknown): void {
    this.life.abort(reason)
    for (const message of this.states.keys()) this.drop(message)
  }

  /** Does not wait for the previous extension, which may never be answered. */
  private tick(): void {
    if (!this.isValid()) return
    void track(this.extensions, this.extend())
    this.cancelTimer = this.clock.after(this.leaseMs / EXTENSIONS_PER_LEASE, () => this.tick())
  }

  private async extend(): Promise<void> {
    const askedAt = this.clock.monotonic()
    const seconds = visibilitySeconds(this.leaseMs, askedAt - this.options.askedAt)
    if (seconds === 0) return
    const until = askedAt + seconds * 1000
    // The new timeout replaces the old one, also if it is shorter and its response is lost.
    this.deadline.shorten(until)
    const messages = [...this.states.keys()]
    const outcomes = await this.queue.hide(handlesOf(messages), seconds)
    // SQS rightly refuses to extend a message that a delete has just removed.
    const errors = outcomes.filter((error, index) => {
      const state = this.states.get(messages[index] as LeasedMessage)
      return error !== undefined && state !== undefined && !(state === 'deleting' && error.fault === 'invalid')
    })
    const fatal = errors.find((error) => isFault(error, 'invalid', 'missing'))
    if (fatal !== undefined) this.lose(fatal)
    else if (this.isValid() && errors.length === 0) this.deadline.extend(until)
  }

  /** A message whose delete fails stays hidden while the delete is retried, so its FIFO group stays blocked. */
  private async delete(batch: readonly Ack[]): Promise<void> {
    const giveUpAt = this.clock.monotonic() + this.leaseMs
    let pending = batch
    for (let tries = 1; this.isValid(); tries++) {
      const outcomes = await this.deletes.request(pending.map(({ message }) => message.handle))
      if (!this.isValid()) break
      pending = pending.filter(({ message, done }, index) => {
        if (outcomes[index] !== undefined) return true
        this.drop(message)
        done.resolve()
        return false
      })
      if (pending.length === 0) break
      const errors = outcomes.filter((error) => error !== undefined)
      const fatal = this.clock.monotonic() < giveUpAt ? errors.find((error) => !isTransient(error)) : errors[0]
      if (fatal !== undefined) this.lose(fatal)
      else await this.backOff(errors, tries)
    }
    for (const { done } of pending) done.reject(this.lossReason())
    this.scheduleRelease()
  }

  private scheduleRelease(): void {
    if (this.releasing || ![...this.states.values()].includes('released')) return
    this.releasing = true
    void track(this.requests, this.makeVisible())
  }

  private async makeVisible(): Promise<void> {
    // An extension that landed after the release would hide the message again.
    do await Promise.all(this.extensions)
    while (this.extensions.size > 0 && this.isValid())
    this.releasing = false
    if (!this.isValid()) return
    // A FIFO group is released as a whole, when none of its messages is running or being deleted.
    const states = [...this.states]
    const busy = new Set(states.flatMap(([{ group }, state]) => (state === 'released' ? [] : (group ?? []))))
    let messages = states
      .filter(([{ group }, state]) => state === 'released' && (group === undefined || !busy.has(group)))
      .map(([message]) => message)
    for (const message of messages) this.drop(message)
    for (let tries = 1; messages.length > 0 && tries <= RELEASE_TRIES; tries++) {
      const outcomes = await this.queue.hide(handlesOf(messages), 0)
      // After an unknown outcome, another try could take the message from the worker that has received it since.
      messages = messages.filter((_, index) => isFault(outcomes[index], 'busy'))
      if (messages.length > 0 && tries < RELEASE_TRIES) await this.backOff(outcomes, tries)
    }
  }

  private backOff(errors: readonly unknown[], tries: number): Promise<void> {
    const maxMs = this.leaseMs / EXTENSIONS_PER_LEASE
    const ms = errors.some(isThrottled) ? throttledPauseMs(tries, 4 * RETRY_MS, maxMs) : RETRY_MS * tries
    return sleep(this.clock, ms, this.queue.aws.signal)
  }

  private drop(message: LeasedMessage): void {
    this.states.delete(message)
    this.options.onDrop(message)
    if (this.states.size > 0) return
    this.cancelTimer()
    this.deadline.stop()
    void Promise.all(this.requests).then(() => this.end.resolve())
  }

  private lossReason(): Error {
    return new Error('the message may have gone back to its queue', { cause: this.life.signal.reason })
  }
}

/** Keeps a request in `pending` until it settles. */
function track(pending: Set<Promise<void>>, request: Promise<void>): Promise<void> {
  const tracked = request.finally(() => pending.delete(tracked))
  pending.add(tracked)
  return tracked
}

function handlesOf(messages: readonly LeasedMessage[]): string[] {
  return messages.map(({ handle }) => handle)
}
