import { randomUUID } from 'node:crypto'
import { journalOf, keepsCopies, type Subscription } from '../contracts/channel.js'
import type { Link } from '../runtime/link.js'
import { ignore, lifetime } from '../support/async.js'
import { backOff } from '../support/backoff.js'
import type { Clock } from '../support/clock.js'
import type { DeadLetterQueue, StoredLetter } from '../transport/spi/dead-letters.js'

/**
 * What else could run during a trial.
 * - `shared`: anything.
 * - `apart`: no other message of its bus that had been running at several deaths.
 * - `alone`: no other handler of its bus.
 */
export type Isolation = 'shared' | 'apart' | 'alone'

/** One run of a suspect. */
export interface Trial {
  readonly trial: string
  /** The message's, as in `Job.identity`. */
  readonly identity: string
  readonly isolation: Isolation
  /** Whether its worker lived on, and saw that a blocked event loop had cost the lease. */
  readonly blocked: boolean
}

/** By message identity, the trials that began and never ended. */
type OpenTrials = ReadonlyMap<string, readonly Trial[]>

const BEGINNINGS = { shared: 'began', apart: 'began apart', alone: 'began alone' } as const

/** A reader takes a note that it does not know for `began`, so a new kind of note must be safe to read that way. */
type Note = (typeof BEGINNINGS)[Isolation] | 'blocked' | 'ended'

const NO_BODY = Buffer.from('{}')
/** Each waits for a connection first, so an outage of any length uses about one. */
const RESENDS = 8

/**
 * Records on the broker which suspects are running, for the worker that takes over. Every broker can keep and list
 * dead letters, so the notes are the dead letters of a channel that has nothing else. It is created on first use.
 * A subscription that ends with its process has only what that process remembers.
 */
export class Journal {
  private readonly home: Subscription | undefined
  private readonly life = lifetime()
  /** Begins the id of each trial of this worker, which is alive whatever the notes on the broker suggest. */
  private readonly writer = `${randomUUID()}/`
  private trials = 0
  /** This worker's blocked trials by message identity, the least recently blocked first. */
  private readonly blocks = new Map<string, { trials: readonly Trial[]; readonly at: number }>()
  private latest: { startedAt: number; readonly open: Promise<OpenTrials> } | undefined

  constructor(
    subscription: Subscription,
    private readonly keepMs: number,
    private readonly link: Link,
    private readonly clock: Clock,
  ) {
    this.home = keepsCopies(subscription) ? journalOf(subscription) : undefined
  }

  get hasBlocks(): boolean {
    return this.blocks.size > 0
  }

  /** The message's open trials in this worker. Their notes may not be stored yet. */
  ownTrials(identity: string): readonly Trial[] {
    for (const [each, { at }] of this.blocks) {
      if (this.clock.monotonic() - at <= this.keepMs) break
      this.blocks.delete(each)
    }
    return this.blocks.get(identity)?.trials ?? []
  }

  /** Those of other workers as of some moment after `since`, so that one read serves all that arrived together. */
  otherTrials(since: number): Promise<OpenTrials> {
    if (this.latest !== undefined && this.latest.startedAt >= since) return this.latest.open
    const before = this.latest?.open.catch(ignore) ?? Promise.resolve()
    const reading = {
      startedAt: Infinity,
      open: before.then(async (): Promise<OpenTrials> => {
        reading.startedAt = this.clock.monotonic()
        return (await this.use((notes) => this.read(notes))) ?? new Map()
      }),
    }
    this.latest = reading
    return reading.open
  }

  newTrial(identity: string, isolation: Isolation): Trial {
    return { trial: `${this.writer}${++this.trials}`, identity, isolation, blocked: false }
  }

  begin(trial: Trial): Promise<void> {
    return this.write(trial, BEGINNINGS[trial.isolation])
  }

  /** Leaves the trial open, whether or not its beginning was noted. The lease is lost, so the broker may be too. */
  block(trial: Trial): void {
    const trials = [...this.ownTrials(trial.identity), { ...trial, blocked: true }]
    this.blocks.delete(trial.identity)
    this.blocks.set(trial.identity, { trials, at: this.clock.monotonic() })
    this.write(trial, 'blocked').catch(() => this.resend(trial, 'blocked'))
  }

  /** If it rejects, the note is sent again later: without it, an outage would look like a death to other workers. */
  async end(trial: Trial): Promise<void> {
    this.forget(trial.identity, trial.trial)
    try {
      await this.write(trial, 'ended')
    } catch (error) {
      void this.resend(trial, 'ended')
      throw error
    }
  }

  /** Sends nothing again from now on. */
  close(): void {
    this.life.abort()
  }

  private forget(identity: string, id: string): void {
    const known = this.blocks.get(identity)
    if (known === undefined) return
    known.trials = known.trials.filter(({ trial }) => trial !== id)
    if (known.trials.length === 0) this.blocks.delete(identity)
  }

  private async resend(trial: Trial, note: Note): Promise<void> {
    const { signal } = this.life
    for (let tries = 1; tries <= RESENDS && !signal.aborted; tries++) {
      try {
        await backOff(this.clock, tries, signal)
        await this.link.next(signal)
        await this.write(trial, note)
        return
      } catch {
        // The next try may get through.
      }
    }
  }

  private async write({ trial, identity }: Trial, note: Note): Promise<void> {
    const now = this.clock.now()
    const failure = { ref: randomUUID(), reason: 'worker-crashed', error: note, attempts: 0, failedAt: now } as const
    const letter = { id: identity, source: 'waybill', sentAt: now, causationId: trial, failure }
    await this.use((notes, { channel }) =>
      notes.write({ ...letter, type: channel.contract, headers: {}, body: NO_BODY }),
    )
  }

  private async read(notes: DeadLetterQueue): Promise<OpenTrials> {
    const found = new Map<string, { readonly identity: string; readonly said: Set<string> }>()
    for await (const page of notes.scan()) {
      const stale: StoredLetter[] = []
      for (const letter of page) {
        const { id: identity = '', causationId: trial = '', failure } = letter.message
        const ageMs = this.clock.now() - failure.failedAt
        // An end is kept for longer than its beginning, which would look open without it.
        if (ageMs > (failure.error === 'ended' ? 2 : 1) * this.keepMs) stale.push(letter)
        else found.set(trial, { identity, said: (found.get(trial)?.said ?? new Set<string>()).add(failure.error) })
      }
      await Promise.all(stale.map((letter) => letter.remove()))
    }
    const open = new Map<string, Trial[]>()
    for (const [trial, { identity, said }] of found) {
      if (said.has('ended')) this.forget(identity, trial)
      else if (!trial.startsWith(this.writer)) {
        const isolation = (['alone', 'apart'] as const).find((each) => said.has(BEGINNINGS[each])) ?? 'shared'
        open.set(identity, [
          ...(open.get(identity) ?? []),
          { trial, identity, isolation, blocked: said.has('blocked') },
        ])
      }
    }
    return open
  }

  private async use<T>(work: (notes: DeadLetterQueue, home: Subscription) => Promise<T>): Promise<T | undefined> {
    const { home } = this
    if (home === undefined) return undefined
    const { connection, provisioner } = this.link.current()
    try {
      await provisioner.deadLettersOnly(home)
      return await work(connection.deadLetters(home), home)
    } catch (error) {
      provisioner.forget(home.channel, home)
      throw error
    }
  }
}
