import { randomUUID } from 'node:crypto'
import { journalOf, type Subscription } from '../contracts/channel.js'
import type { Link } from '../runtime/link.js'
import { ignore } from '../support/async.js'
import type { Clock } from '../support/clock.js'
import type { DeadLetterQueue, StoredLetter } from '../transport/dead-letters.js'

/** One run of a suspect. */
export interface Trial {
  readonly trial: string
  readonly messageId: string
  /** Whether no other handler of its bus was running. */
  readonly alone: boolean
}

/** The trials that began and never ended, by message id. Their worker died, or lost the broker, in the middle. */
export type OpenTrials = ReadonlyMap<string, readonly Trial[]>

type Note = 'began' | 'began alone' | 'ended'

const NO_BODY = Buffer.from('{}')

/**
 * Records on the broker which suspects are running, for the worker that takes over. Every broker can keep and list
 * dead letters, so the notes are the dead letters of a channel that has nothing else. It is created on first use.
 */
export class Journal {
  private readonly home: Subscription
  private latest: { startedAt: number; readonly open: Promise<OpenTrials> } | undefined

  constructor(
    subscription: Subscription,
    private readonly keepMs: number,
    private readonly link: Link,
    private readonly clock: Clock,
  ) {
    this.home = journalOf(subscription)
  }

  /** As of some moment after `since`, so that one read serves all the suspects that arrived together. */
  openTrials(since: number): Promise<OpenTrials> {
    if (this.latest !== undefined && this.latest.startedAt >= since) return this.latest.open
    const before = this.latest?.open.catch(ignore) ?? Promise.resolve()
    const reading = {
      startedAt: Infinity,
      open: before.then(() => {
        reading.startedAt = this.clock.monotonic()
        return this.use((notes) => this.read(notes))
      }),
    }
    this.latest = reading
    return reading.open
  }

  async begin(messageId: string, alone: boolean): Promise<Trial> {
    const trial = { trial: randomUUID(), messageId, alone }
    await this.write(trial, alone ? 'began alone' : 'began')
    return trial
  }

  end(trial: Trial): Promise<void> {
    return this.write(trial, 'ended')
  }

  private write({ trial, messageId }: Trial, note: Note): Promise<void> {
    const now = this.clock.now()
    const failure = { ref: randomUUID(), reason: 'worker-crashed', error: note, attempts: 0, failedAt: now } as const
    const metadata = { id: messageId, type: this.home.channel.contract, source: 'waybill', sentAt: now }
    return this.use((notes) => notes.write({ ...metadata, causationId: trial, failure, headers: {}, body: NO_BODY }))
  }

  private async read(notes: DeadLetterQueue): Promise<OpenTrials> {
    const began: Trial[] = []
    const ended = new Set<string>()
    for await (const page of notes.scan()) {
      const stale: StoredLetter[] = []
      for (const letter of page) {
        const { id: messageId = '', causationId: trial = '', failure } = letter.message
        const ageMs = this.clock.now() - failure.failedAt
        // An end is kept for longer than its beginning, which would look open without it.
        if (ageMs > (failure.error === 'ended' ? 2 : 1) * this.keepMs) stale.push(letter)
        else if (failure.error === 'ended') ended.add(trial)
        else began.push({ trial, messageId, alone: failure.error === 'began alone' })
      }
      await Promise.all(stale.map((letter) => letter.remove()))
    }
    const open = new Map<string, Trial[]>()
    for (const each of began) {
      if (!ended.has(each.trial)) open.set(each.messageId, [...(open.get(each.messageId) ?? []), each])
    }
    return open
  }

  private async use<T>(work: (notes: DeadLetterQueue) => Promise<T>): Promise<T> {
    const { connection, provisioner } = this.link.current()
    try {
      await provisioner.deadLettersOnly(this.home)
      return await work(connection.deadLetters(this.home))
    } catch (error) {
      provisioner.forget(this.home.channel, this.home)
      throw error
    }
  }
}
