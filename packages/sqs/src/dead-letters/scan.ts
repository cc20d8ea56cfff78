import { Batcher, sleep, type Failure, type StoredLetter } from '@waybill/core/transport'
import { VisibilityExtender } from './visibility-extender.js'
import { isRenewedCopy } from './renewal-times.js'
import { NEAR_HIDDEN_LIMIT, MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS } from '../limits.js'
import type { QueueCounts, QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../wire.js'

/** A receive may come back empty from a queue that is not, so it takes two whole waits to call the queue read. */
const QUIET_MS = 1.5 * SHORTEST_LONG_POLL_MS
/** How many leases to wait for letters that are counted but not shown. By default that outlasts the counts' lag. */
const PATIENCE_LEASES = 3
const PARALLEL_RECEIVES = 4
/** SQS shows letters in no fixed order, so this much of an ordered contract's is read ahead and sorted. */
const SORTED_BYTES = 16 * 1024 * 1024
/** A rough allowance for a letter's metadata. */
const LETTER_OVERHEAD_BYTES = 2048

type Letter = StoredLetter['message']

interface ScannedDeadLetter extends StoredLetter {
  readonly id: string
  /** When its retention began. */
  readonly storedAt: number
}

interface Removal {
  readonly id: string
  readonly settle: (error: Error | undefined) => void
}

/** One pass over a dead-letter queue. */
export class DeadLetterScan {
  private readonly extender: VisibilityExtender
  private readonly startedAt: number
  /** By `ref`, since a write that was repeated leaves two messages of one letter. */
  private readonly seen = new Map<string, 'kept' | 'removed'>()
  /** Each such second message, by its id. */
  private readonly copies = new Map<string, { readonly ref: string; readonly storedAt: number }>()
  private readonly refiled = new Set<string>()

  private readonly removals = new Batcher<Removal>(
    { messages: MAX_BATCH_ENTRIES, bytes: Infinity, inFlight: PARALLEL_RECEIVES },
    () => 0,
    async (batch) => {
      const errors = await this.extender.delete(batch.map(({ id }) => id))
      batch.forEach(({ settle }, index) => settle(errors[index]))
    },
  )

  constructor(
    private readonly queue: QueueClient,
    private readonly write: (letter: Letter) => Promise<void>,
  ) {
    this.extender = new VisibilityExtender(queue)
    this.startedAt = queue.aws.clock.now()
  }

  /** Throws once `signal` has aborted. */
  async *pages(signal = this.queue.aws.signal): AsyncGenerator<ScannedDeadLetter[]> {
    const { clock } = this.queue.aws
    const start = await this.queue.counts()
    const unseen = (): number => start.visible + start.hidden - this.seen.size
    let progressAt = clock.monotonic()
    let pollingSince = progressAt
    const ahead: ScannedDeadLetter[] = []
    let aheadBytes = 0
    for (;;) {
      signal.throwIfAborted()
      const received = await this.receive(unseen())
      const refiledBefore = this.refiled.size
      const { page, repeats } = await this.sort(received, start)
      for (const letter of page) aheadBytes += letter.message.body.length + LETTER_OVERHEAD_BYTES
      ahead.push(...page)
      if (!this.queue.ordered || aheadBytes >= SORTED_BYTES) {
        aheadBytes = 0
        yield* oldestFirst(ahead.splice(0), signal)
      }
      if (page.length > 0 || this.refiled.size > refiledBefore) progressAt = pollingSince = clock.monotonic()
      // Letters whose timeout ran out can fill a receive, which then says nothing of those behind them.
      else if (repeats >= MAX_BATCH_ENTRIES) pollingSince = clock.monotonic()
      else if (clock.monotonic() - pollingSince >= QUIET_MS) {
        if (ahead.length > 0) {
          aheadBytes = 0
          yield* oldestFirst(ahead.splice(0), signal)
          progressAt = clock.monotonic()
        }
        const refiledAreSeen = [...this.refiled].every((ref) => this.seen.has(ref))
        if (unseen() <= 0 && refiledAreSeen) return
        if (await this.holdsAll(clock.monotonic() - progressAt)) return
        pollingSince = clock.monotonic()
      }
    }
  }

  /**
   * Replaces each letter that was stored before this time by a copy, which starts a new retention. The copy is stored
   * first, so a failure leaves two messages with one `ref`. Scans show those as one, and the next renewal deletes the older.
   */
  async renew(before: number, signal: AbortSignal): Promise<void> {
    const replace = async ({ id, message }: ScannedDeadLetter): Promise<void> => {
      // The copy of a letter that another reader has purged would bring it back.
      if (!this.extender.holds(id)) throw new Error('the scan has lost its hold on a letter')
      await this.write(message)
      await this.remove(id)
    }
    for await (const page of this.pages(signal)) {
      const replaced = page.filter(({ storedAt }) => storedAt < before).map(replace)
      await Promise.allSettled(replaced)
      await Promise.all(replaced)
    }
    // Each `ref` now has a young message. No renewal deletes a young one, so two of them cannot delete both of a pair.
    const surplus = [...this.copies].filter(([, { storedAt }]) => storedAt < before)
    await Promise.allSettled(surplus.map(([id]) => this.remove(id)))
  }

  async close(): Promise<void> {
    const stale = [...this.copies].filter(([, { ref }]) => this.seen.get(ref) === 'removed')
    await Promise.allSettled(stale.map(([id]) => this.remove(id)))
    await this.extender.close()
  }

  private async receive(expected: number): Promise<RawMessage[]> {
    const length = expected >= PARALLEL_RECEIVES * MAX_BATCH_ENTRIES ? PARALLEL_RECEIVES : 1
    const receives = Array.from({ length }, () => this.extender.receive())
    // All must have ended before a failure ends the scan, or what they bring would stay hidden.
    await Promise.allSettled(receives)
    return (await Promise.all(receives)).flat()
  }

  /** Picks the letters to show. The rest stay hidden too, so that they do not crowd those out. */
  private async sort(
    received: readonly RawMessage[],
    start: QueueCounts,
  ): Promise<{ page: ScannedDeadLetter[]; repeats: number }> {
    const page: ScannedDeadLetter[] = []
    let repeats = 0
    for (const raw of received) {
      const id = raw.MessageId
      const sentAt = Number(raw.Attributes?.SentTimestamp ?? 0)
      const { message, brokerId } = this.queue.read(raw)
      const failure = message.failure ?? failureOfMoved(raw, sentAt)
      const { ref } = failure
      const letter = {
        ...message,
        id: message.id ?? brokerId,
        failure: { ...failure, failedAt: failure.failedAt || sentAt },
      }
      // The server's time is known only to the second. Within that second the letter's own date decides.
      const isNew = sentAt >= start.serverTime + (failure.failedAt > this.startedAt ? 0 : 1000)
      // A worker may have renewed an old letter since the scan began.
      if (isNew && !this.refiled.has(ref) && !isRenewedCopy(failure.failedAt, sentAt, start.retentionMs)) continue
      if (this.queue.ordered && message.failure === undefined) await this.refile(letter, id)
      else if (this.seen.has(ref)) {
        this.copies.set(id, { ref, storedAt: sentAt })
        repeats++
      } else {
        this.seen.set(ref, 'kept')
        const remove = (): Promise<void> => this.remove(id).then(() => void this.seen.set(ref, 'removed'))
        page.push({ id, storedAt: sentAt, message: letter, remove })
      }
    }
    return { page, repeats }
  }

  /** What AWS moved here is still in its key's group, where it hides those behind it. A copy gets a group of its own. */
  private async refile(letter: Letter, id: string): Promise<void> {
    await this.write(letter)
    this.refiled.add(letter.failure.ref)
    await this.remove(id)
  }

  /** Whether the letters that the scan has missed are gone from the queue. Throws if they stay out of reach. */
  private async holdsAll(stuckMs: number): Promise<boolean> {
    const { clock, signal, settings } = this.queue.aws
    const { visible, hidden } = await this.queue.counts()
    const missed = visible + hidden - this.extender.size
    if (missed <= 0) return true
    // A long poll gets no error at the limit. It only comes back empty.
    if (visible > 0 && hidden >= NEAR_HIDDEN_LIMIT && stuckMs > 4 * QUIET_MS) {
      const problem = `about ${visible} letters are out of reach, since SQS shows no more while about 120,000 are hidden`
      throw new Error(`${problem}. Redrive or purge some of those that were shown`)
    }
    if (stuckMs > PATIENCE_LEASES * settings.leaseMs + 4 * QUIET_MS) {
      throw new Error(`about ${missed} letters stay hidden, as they do while another scan is open`)
    }
    // Two scans would each wait for the letters that the other hides, so one steps back.
    if (visible === 0 && this.extender.size > 0) {
      await this.extender.giveBack()
      await sleep(clock, Math.random() * QUIET_MS, signal)
    }
    return false
  }

  private remove(id: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.removals.add({ id, settle: (error) => (error === undefined ? resolve() : reject(error)) })
    })
  }
}

function* oldestFirst(letters: ScannedDeadLetter[], signal: AbortSignal): Generator<ScannedDeadLetter[]> {
  letters.sort((a, b) => a.message.failure.failedAt - b.message.failure.failedAt)
  while (letters.length > 0) {
    signal.throwIfAborted()
    yield letters.splice(0, PARALLEL_RECEIVES * MAX_BATCH_ENTRIES)
  }
}

/** SNS says in an attribute why it could not deliver. SQS says nothing, and keeps the message's id. */
function failureOfMoved({ MessageId, MessageAttributes }: RawMessage, failedAt: number): Failure {
  const error =
    MessageAttributes?.ErrorMessage?.StringValue ??
    'AWS moved the message here: it was received too often, or SNS could not deliver it'
  return { ref: MessageId, reason: 'moved-by-broker', error, attempts: 0, failedAt }
}
