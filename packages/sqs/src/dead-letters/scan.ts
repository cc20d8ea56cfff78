import {
  allSettledOrThrow,
  Batcher,
  movedByBroker,
  sleep,
  type Channel,
  type Failure,
  type StoredLetter,
} from 'waybill/transport'
import type { QueueClient, QueueCounts } from '../client/queue-client.js'
import type { RawMessage } from '../client/types.js'
import { MAX_BATCH_ENTRIES, NEAR_HIDDEN_LIMIT, SHORTEST_LONG_POLL_MS } from '../limits.js'
import { readMessage } from '../wire.js'
import { positionOf } from './position.js'
import { ReadAhead } from './read-ahead.js'
import { isRenewedCopy } from './renewal-times.js'
import { lostHold, VisibilityExtender } from './visibility-extender.js'

/** A receive may come back empty from a queue that is not, so the queue counts as read only after two empty ones. */
const QUIET_MS = 1.5 * SHORTEST_LONG_POLL_MS
/** How many leases to wait for dead letters that are counted but not shown. By default that outlasts the counts' lag. */
const TIMEOUT_LEASES = 3
const PARALLEL_RECEIVES = 4

interface ScannedDeadLetter extends StoredLetter {
  /** SQS's message id. */
  readonly id: string
  /** When the message's retention began. */
  readonly storedAt: number
  /** See `positionOf`. */
  readonly position: string
}

/** One pass over a dead-letter queue. */
export class DeadLetterScan {
  private readonly extender: VisibilityExtender
  private readonly startedAt: number
  private hasYielded = false
  /** The refs of the dead letters that may have been stored after the queue was counted. */
  private readonly uncounted = new Set<string>()
  private readonly readAhead = new ReadAhead<Omit<ScannedDeadLetter, 'position'>>()
  /** By `ref`, since a write that was repeated leaves two messages for one dead letter. */
  private readonly seen = new Map<string, 'kept' | 'removed'>()
  /** The messages whose `ref` had been seen before, by message id. */
  private readonly duplicates = new Map<string, { readonly ref: string; readonly storedAt: number }>()
  /** The refs of the dead letters that this scan has copied to a FIFO group of their own. */
  private readonly regrouped = new Set<string>()
  private readonly removals = new Batcher<string, Error | undefined>((ids) => this.extender.delete(ids), {
    messages: MAX_BATCH_ENTRIES,
    inFlight: PARALLEL_RECEIVES,
  })

  /** `write` stores a copy of a dead letter in the same queue, which keeps the given position. */
  constructor(
    private readonly queue: QueueClient,
    private readonly channel: Channel,
    private readonly write: (letter: StoredLetter['message'], position: string) => Promise<void>,
  ) {
    this.extender = new VisibilityExtender(queue)
    this.startedAt = queue.aws.clock.now()
  }

  /**
   * Throws once `signal` has aborted. On FIFO it yields only when it holds every dead letter or its read-ahead is full,
   * since one that a killed scan has left hidden may be older than the others of its key.
   */
  async *pages(signal = this.queue.aws.signal): AsyncGenerator<ScannedDeadLetter[]> {
    const { clock } = this.queue.aws
    const start = await this.queue.counts()
    const unseen = (): number => start.visible + start.hidden + this.uncounted.size - this.seen.size
    let progressAt = clock.monotonic()
    let quietSince = progressAt
    let mostFound = 0
    for (;;) {
      signal.throwIfAborted()
      const received = await this.receive(unseen())
      const foundBefore = this.found
      const repeats = await this.select(received, start)
      if (!this.queue.fifo || this.readAhead.isFull) yield* this.oldestFirst(signal)
      if (this.found > mostFound) [mostFound, progressAt] = [this.found, clock.monotonic()]
      // Messages whose visibility timeout ran out can fill a receive, which then says nothing of those behind them.
      if (this.found > foundBefore || repeats >= MAX_BATCH_ENTRIES) quietSince = clock.monotonic()
      else if (clock.monotonic() - quietSince >= QUIET_MS) {
        if (unseen() <= 0 && [...this.regrouped].every((ref) => this.seen.has(ref))) break
        if (await this.holdsAll(clock.monotonic() - progressAt)) break
        quietSince = clock.monotonic()
      }
    }
    yield* this.oldestFirst(signal)
  }

  /**
   * Replaces each dead letter that was stored before this time by a copy, which starts a new retention. The copy is stored
   * first, so a failure leaves two messages with one `ref`. Scans show those as one, and the next renewal deletes the older.
   */
  async renew(before: number, signal: AbortSignal): Promise<void> {
    const replace = async ({ id, message, position }: ScannedDeadLetter): Promise<void> => {
      // A copy would bring back a dead letter that another reader has purged.
      if (!this.extender.holds(id)) throw lostHold()
      await this.write(message, position)
      await this.remove(id)
    }
    for await (const page of this.pages(signal)) {
      await allSettledOrThrow(page.filter(({ storedAt }) => storedAt < before).map(replace))
    }
    // Each `ref` now has a young message. Only old duplicates are deleted, so two renewals cannot delete both of a pair.
    const oldDuplicates = [...this.duplicates].filter(([, { storedAt }]) => storedAt < before)
    await Promise.allSettled(oldDuplicates.map(([id]) => this.remove(id)))
  }

  /** Deletes the duplicates of the dead letters that were removed, and releases all other messages. */
  async close(): Promise<void> {
    const stale = [...this.duplicates].filter(([, { ref }]) => this.seen.get(ref) === 'removed')
    await Promise.allSettled(stale.map(([id]) => this.remove(id)))
    await this.extender.close()
  }

  private async receive(expected: number): Promise<RawMessage[]> {
    const length = expected >= PARALLEL_RECEIVES * MAX_BATCH_ENTRIES ? PARALLEL_RECEIVES : 1
    // A failure must not end the scan while a request is under way, or the messages of that request would stay hidden.
    return (await allSettledOrThrow(Array.from({ length }, () => this.extender.receive()))).flat()
  }

  /** Rises with each dead letter that is seen or regrouped. It falls when the scan gives way to another. */
  private get found(): number {
    return this.seen.size + this.regrouped.size
  }

  /**
   * Adds the dead letters to show to the read-ahead, and returns how many had been seen before. The other messages stay
   * hidden too, so that they do not fill later receives.
   */
  private async select(received: readonly RawMessage[], start: QueueCounts): Promise<number> {
    let repeats = 0
    for (const raw of received) {
      const id = raw.MessageId
      const storedAt = Number(raw.Attributes?.SentTimestamp ?? 0)
      const { message, brokerId } = readMessage(raw, this.channel)
      const failure = message.failure ?? failureOfMoved(raw, storedAt)
      const { ref, failedAt } = failure
      const letter = { ...message, id: message.id ?? brokerId, failure: { ...failure, failedAt: failedAt || storedAt } }
      const position = positionOf(raw)
      // The scan's start on the server's clock is known only to the second. A dead letter of that second is left out only
      // if the caller may have caused it, as by a redrive. Until the first page, no worker's clock has a say in that.
      const mayBeNew = storedAt >= start.serverTime && failedAt > this.startedAt
      const isNew = storedAt >= start.serverTime + 1000 || (mayBeNew && this.hasYielded)
      // A new message still counts if it is a copy of an old dead letter, by this scan or by a worker's renewal.
      if (isNew && !this.regrouped.has(ref) && !isRenewedCopy(failedAt, storedAt, start.retentionMs)) continue
      if (this.queue.fifo && message.failure === undefined) {
        // A message that AWS moved here is still in its key's group, where it hides those behind it.
        await this.write(letter, position)
        this.regrouped.add(ref)
        await this.remove(id)
      } else if (this.seen.has(ref)) {
        this.duplicates.set(id, { ref, storedAt })
        this.readAhead.addDuplicate(ref, position)
        repeats++
      } else {
        this.seen.set(ref, 'kept')
        const remove = (): Promise<void> => this.remove(id).then(() => void this.seen.set(ref, 'removed'))
        this.readAhead.add({ id, storedAt, message: letter, remove }, position)
        if (mayBeNew) this.uncounted.add(ref)
      }
    }
    return repeats
  }

  private *oldestFirst(signal: AbortSignal): Generator<ScannedDeadLetter[]> {
    const letters = this.readAhead.take()
    while (letters.length > 0) {
      signal.throwIfAborted()
      this.hasYielded = true
      yield letters.splice(0, PARALLEL_RECEIVES * MAX_BATCH_ENTRIES)
    }
  }

  /** Whether the scan holds all that is left in the queue. Throws if the other messages stay out of reach. */
  private async holdsAll(stuckMs: number): Promise<boolean> {
    const { clock, signal, settings } = this.queue.aws
    const { visible, hidden } = await this.queue.counts()
    const held = this.extender.size
    const missed = visible + hidden - held
    if (missed <= 0) return true
    // At the limit on hidden messages a long poll gets no error. It only comes back empty.
    if (visible > 0 && hidden >= NEAR_HIDDEN_LIMIT && stuckMs > 4 * QUIET_MS) {
      const problem = `about ${visible} letters are out of reach, since SQS shows no more while about 120,000 are hidden`
      throw new Error(`${problem}. Redrive or purge some of those that were shown`)
    }
    if (stuckMs > TIMEOUT_LEASES * settings.leaseMs + 4 * QUIET_MS) {
      throw new Error(`about ${missed} letters stay hidden, as they do while another scan is open`)
    }
    // Two scans would each wait for the messages that the other hides, so the one with fewer releases its own and backs off.
    if (visible === 0 && held > 0 && held <= missed) {
      // The other scan may remove these, so they count only if they are received again.
      for (const { message } of this.readAhead.take()) this.seen.delete(message.failure.ref)
      await this.extender.releaseAll()
      await sleep(clock, Math.random() * QUIET_MS, signal)
    }
    return false
  }

  private async remove(id: string): Promise<void> {
    const error = await this.removals.request(id)
    if (error !== undefined) throw error
  }
}

/** SNS says in an attribute why it could not deliver a message. SQS says nothing, and keeps the message's id. */
function failureOfMoved({ MessageId, MessageAttributes }: RawMessage, failedAt: number): Failure {
  const error =
    MessageAttributes?.ErrorMessage?.StringValue ??
    'AWS moved the message here: it was received too often, or SNS could not deliver it'
  return movedByBroker({ ref: MessageId, error, failedAt })
}
