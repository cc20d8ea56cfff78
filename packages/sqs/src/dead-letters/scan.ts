import { Batcher, movedByBroker, sleep, type Channel, type Failure, type StoredLetter } from 'waybill/transport'
import type { QueueClient, QueueCounts } from '../client/queue-client.js'
import type { RawMessage } from '../client/types.js'
import { MAX_BATCH_ENTRIES, NEAR_HIDDEN_LIMIT, SHORTEST_LONG_POLL_MS } from '../limits.js'
import { readMessage } from '../wire.js'
import { positionOf } from './position.js'
import { isRenewedCopy } from './renewal-times.js'
import { lostHold, VisibilityExtender } from './visibility-extender.js'

/** A receive may come back empty from a queue that is not, so the queue counts as read only after two empty ones. */
const QUIET_MS = 1.5 * SHORTEST_LONG_POLL_MS
/** How many leases to wait for dead letters that are counted but not shown. By default that outlasts the counts' lag. */
const TIMEOUT_LEASES = 3
const PARALLEL_RECEIVES = 4
/** SQS shows dead letters in no fixed order, so this much of an ordered contract's is read ahead and sorted. */
const READ_AHEAD_BYTES = 16 * 1024 * 1024
/** A rough allowance for a dead letter's metadata. */
const METADATA_BYTES = 2048

interface ScannedDeadLetter extends StoredLetter {
  /** SQS's message id. */
  readonly id: string
  /** When the message's retention began. */
  readonly storedAt: number
  /** See `positionOf`. A duplicate that is received later can lower it. */
  position: string
}

/** One pass over a dead-letter queue. */
export class DeadLetterScan {
  private readonly extender: VisibilityExtender
  private readonly startedAt: number
  private hasYielded = false
  /** How many of the dead letters that were seen may have been stored after the queue was counted. */
  private uncounted = 0
  /** The dead letters that wait to be sorted and yielded, by `ref`. */
  private readonly readAhead = new Map<string, ScannedDeadLetter>()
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

  /** Throws once `signal` has aborted. */
  async *pages(signal = this.queue.aws.signal): AsyncGenerator<ScannedDeadLetter[]> {
    const { clock } = this.queue.aws
    const start = await this.queue.counts()
    const unseen = (): number => start.visible + start.hidden + this.uncounted - this.seen.size
    let progressAt = clock.monotonic()
    let quietSince = progressAt
    let readAheadBytes = 0
    for (;;) {
      signal.throwIfAborted()
      const received = await this.receive(unseen())
      const regroupedBefore = this.regrouped.size
      const { page, repeats } = await this.select(received, start)
      for (const { message } of page) readAheadBytes += message.body.length + METADATA_BYTES
      if (!this.queue.fifo || readAheadBytes >= READ_AHEAD_BYTES) {
        readAheadBytes = 0
        yield* this.oldestFirst(signal)
      }
      if (page.length > 0 || this.regrouped.size > regroupedBefore) progressAt = quietSince = clock.monotonic()
      // Messages whose visibility timeout ran out can fill a receive, which then says nothing of those behind them.
      else if (repeats >= MAX_BATCH_ENTRIES) quietSince = clock.monotonic()
      else if (clock.monotonic() - quietSince >= QUIET_MS) {
        if (this.readAhead.size > 0) {
          readAheadBytes = 0
          yield* this.oldestFirst(signal)
          progressAt = clock.monotonic()
        }
        if (unseen() <= 0 && [...this.regrouped].every((ref) => this.seen.has(ref))) return
        if (await this.holdsAll(clock.monotonic() - progressAt)) return
        quietSince = clock.monotonic()
      }
    }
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
    return (await allSettledOrThrow(Array.from({ length }, () => this.extender.receive()))).flat()
  }

  /** Picks the dead letters to show. The other messages stay hidden too, so that they do not fill later receives. */
  private async select(
    received: readonly RawMessage[],
    start: QueueCounts,
  ): Promise<{ page: ScannedDeadLetter[]; repeats: number }> {
    const page: ScannedDeadLetter[] = []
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
        const first = this.readAhead.get(ref)
        if (first !== undefined && position < first.position) first.position = position
        repeats++
      } else {
        this.seen.set(ref, 'kept')
        const remove = (): Promise<void> => this.remove(id).then(() => void this.seen.set(ref, 'removed'))
        const scanned = { id, storedAt, position, message: letter, remove }
        page.push(scanned)
        this.readAhead.set(ref, scanned)
        if (mayBeNew) this.uncounted++
      }
    }
    return { page, repeats }
  }

  private *oldestFirst(signal: AbortSignal): Generator<ScannedDeadLetter[]> {
    const letters = [...this.readAhead.values()].sort(
      (a, b) => Number(a.position > b.position) - Number(a.position < b.position),
    )
    this.readAhead.clear()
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
    const missed = visible + hidden - this.extender.size
    if (missed <= 0) return true
    // At the limit on hidden messages a long poll gets no error. It only comes back empty.
    if (visible > 0 && hidden >= NEAR_HIDDEN_LIMIT && stuckMs > 4 * QUIET_MS) {
      const problem = `about ${visible} letters are out of reach, since SQS shows no more while about 120,000 are hidden`
      throw new Error(`${problem}. Redrive or purge some of those that were shown`)
    }
    if (stuckMs > TIMEOUT_LEASES * settings.leaseMs + 4 * QUIET_MS) {
      throw new Error(`about ${missed} letters stay hidden, as they do while another scan is open`)
    }
    // Two scans would each wait for the messages that the other hides, so this one releases its own and backs off.
    if (visible === 0 && this.extender.size > 0) {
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

/** A failure must not end the scan while a request is under way, or the messages of that request would stay hidden. */
async function allSettledOrThrow<T>(requests: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(requests)
  return Promise.all(requests)
}

/** SNS says in an attribute why it could not deliver a message. SQS says nothing, and keeps the message's id. */
function failureOfMoved({ MessageId, MessageAttributes }: RawMessage, failedAt: number): Failure {
  const error =
    MessageAttributes?.ErrorMessage?.StringValue ??
    'AWS moved the message here: it was received too often, or SNS could not deliver it'
  return movedByBroker({ ref: MessageId, error, failedAt })
}
