import { Batcher, sleep, type Failure, type StoredLetter } from '@waybill/core/transport'
import { Hideout } from './hideout.js'
import { CROWDED, MAX_BATCH_ENTRIES, SHORTEST_FULL_WAIT_MS } from './limits.js'
import type { Census, Queue } from './queue.js'
import type { Received } from './wire.js'

/** A receive may come back empty from a queue that is not, so it takes two whole waits to call the queue read. */
const QUIET_MS = 1.5 * SHORTEST_FULL_WAIT_MS
/** How many leases to wait for letters that are counted but not shown. By default that outlasts the counts' lag. */
const PATIENCE_LEASES = 3
const PARALLEL_RECEIVES = 4

type Letter = StoredLetter['message']

interface Removal {
  readonly id: string
  readonly settle: (error: Error | undefined) => void
}

/** One pass over a dead-letter queue. */
export class Scan {
  private readonly hideout: Hideout
  private readonly startedAt: number
  /** By `ref`, since a write that was repeated leaves two messages of one letter. */
  private readonly seen = new Map<string, 'kept' | 'removed'>()
  /** The `ref` of each such second message, by its id. */
  private readonly copies = new Map<string, string>()
  private readonly refiled = new Set<string>()

  private readonly removals = new Batcher<Removal>(
    { messages: MAX_BATCH_ENTRIES, bytes: Infinity, inFlight: PARALLEL_RECEIVES },
    () => 0,
    async (batch) => {
      const errors = await this.hideout.delete(batch.map(({ id }) => id))
      batch.forEach(({ settle }, index) => settle(errors[index]))
    },
  )

  constructor(
    private readonly queue: Queue,
    private readonly write: (letter: Letter) => Promise<void>,
  ) {
    this.hideout = new Hideout(queue)
    this.startedAt = queue.aws.clock.now()
  }

  async *pages(): AsyncGenerator<StoredLetter[]> {
    const { clock } = this.queue.aws
    const start = await this.queue.census()
    const unseen = (): number => start.visible + start.hidden - this.seen.size
    let progressAt = clock.monotonic()
    let pollingSince = progressAt
    for (;;) {
      const received = await this.receive(unseen())
      const refiledBefore = this.refiled.size
      const { page, repeats } = await this.sort(received, start)
      if (page.length > 0) yield page
      if (page.length > 0 || this.refiled.size > refiledBefore) progressAt = pollingSince = clock.monotonic()
      // Letters whose timeout ran out can fill a receive, which then says nothing of those behind them.
      else if (repeats >= MAX_BATCH_ENTRIES) pollingSince = clock.monotonic()
      else if (clock.monotonic() - pollingSince >= QUIET_MS) {
        const refiledAreSeen = [...this.refiled].every((ref) => this.seen.has(ref))
        if (unseen() <= 0 && refiledAreSeen) return
        if (await this.holdsAll(clock.monotonic() - progressAt)) return
        pollingSince = clock.monotonic()
      }
    }
  }

  async close(): Promise<void> {
    const stale = [...this.copies].filter(([, ref]) => this.seen.get(ref) === 'removed')
    await Promise.allSettled(stale.map(([id]) => this.remove(id)))
    await this.hideout.close()
  }

  private async receive(expected: number): Promise<Received[]> {
    const length = expected >= PARALLEL_RECEIVES * MAX_BATCH_ENTRIES ? PARALLEL_RECEIVES : 1
    const receives = Array.from({ length }, () => this.hideout.receive())
    // All must have ended before a failure ends the scan, or what they bring would stay hidden.
    await Promise.allSettled(receives)
    return (await Promise.all(receives)).flat()
  }

  /** Picks the letters to show. The rest stay hidden too, so that they do not crowd those out. */
  private async sort(received: readonly Received[], start: Census): Promise<{ page: StoredLetter[]; repeats: number }> {
    const page: StoredLetter[] = []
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
      if (isNew && !this.refiled.has(ref)) continue
      if (this.queue.ordered && message.failure === undefined) await this.refile(letter, id)
      else if (this.seen.has(ref)) {
        this.copies.set(id, ref)
        repeats++
      } else {
        this.seen.set(ref, 'kept')
        page.push({ message: letter, remove: () => this.remove(id).then(() => void this.seen.set(ref, 'removed')) })
      }
    }
    return { page: page.sort((a, b) => a.message.failure.failedAt - b.message.failure.failedAt), repeats }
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
    const { visible, hidden } = await this.queue.census()
    const missed = visible + hidden - this.hideout.size
    if (missed <= 0) return true
    // A long poll gets no error at the limit. It only comes back empty.
    if (visible > 0 && hidden >= CROWDED && stuckMs > 4 * QUIET_MS) {
      const problem = `about ${visible} letters are out of reach, since SQS shows no more while about 120,000 are hidden`
      throw new Error(`${problem}. Redrive or purge some of those that were shown`)
    }
    if (stuckMs > PATIENCE_LEASES * settings.leaseMs + 4 * QUIET_MS) {
      throw new Error(`about ${missed} letters stay hidden, as they do while another scan is open`)
    }
    // Two scans would each wait for the letters that the other hides, so one steps back.
    if (visible === 0 && this.hideout.size > 0) {
      await this.hideout.giveBack()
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

/** SNS says in an attribute why it could not deliver. SQS says nothing, and keeps the message's id. */
function failureOfMoved({ MessageId, MessageAttributes }: Received, failedAt: number): Failure {
  const error =
    MessageAttributes?.ErrorMessage?.StringValue ??
    'AWS moved the message here: it was received too often, or SNS could not deliver it'
  return { ref: MessageId, reason: 'moved-by-broker', error, attempts: 0, failedAt }
}
