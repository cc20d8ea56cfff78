import { randomUUID } from 'node:crypto'
import { journalOf, keepsCopies, type Subscription } from '../../contracts/channel.js'
import type { Link } from '../../routing/link.js'
import { ignore, lifetime } from '../../support/async.js'
import { backOff } from '../../support/backoff.js'
import type { Clock } from '../../support/clock.js'
import type { DeadLetterQueue, StoredLetter } from '../../transport/spi/dead-letters.js'

/**
 * What else could run during a trial.
 * - `shared`: anything.
 * - `apart`: no other message of its bus that had been running at several deaths.
 * - `alone`: no other handler of its bus.
 */
export type Isolation = 'shared' | 'apart' | 'alone'

/** One run of a suspect. */
export interface RunRecord {
  readonly runId: string
  /** The message's, as in `Job.identity`. */
  readonly identity: string
  readonly isolation: Isolation
  /** Whether its worker lived on, and saw that a blocked event loop had cost the lease. */
  readonly blocked: boolean
}

/** By message identity, the trials that began and never ended. */
type OpenRuns = ReadonlyMap<string, readonly RunRecord[]>

const BEGIN_ENTRIES = { shared: 'began', apart: 'began apart', alone: 'began alone' } as const

/** A reader takes a note that it does not know for `began`, so a new kind of note must be safe to read that way. */
type EntryKind = (typeof BEGIN_ENTRIES)[Isolation] | 'blocked' | 'ended'

const NO_BODY = Buffer.from('{}')
/** Each waits for a connection first, so an outage of any length uses about one. */
const RESENDS = 8

/**
 * Records on the broker which suspects are running, for the worker that takes over. Every broker can keep and list
 * dead letters, so the notes are the dead letters of a channel that has nothing else. It is created on first use.
 * A subscription that ends with its process has only what that process remembers.
 */
export class CrashLog {
  private readonly storage: Subscription | undefined
  private readonly life = lifetime()
  /** Begins the id of each trial of this worker, which is alive whatever the notes on the broker suggest. */
  private readonly workerPrefix = `${randomUUID()}/`
  private trials = 0
  /** This worker's blocked trials by message identity, the least recently blocked first. */
  private readonly blocks = new Map<string, { trials: readonly RunRecord[]; readonly at: number }>()
  private latest: { startedAt: number; readonly open: Promise<OpenRuns> } | undefined

  constructor(
    subscription: Subscription,
    private readonly keepMs: number,
    private readonly link: Link,
    private readonly clock: Clock,
  ) {
    this.storage = keepsCopies(subscription) ? journalOf(subscription) : undefined
  }

  get hasBlocks(): boolean {
    return this.blocks.size > 0
  }

  /** The message's open trials in this worker. Their notes may not be stored yet. */
  ownRuns(identity: string): readonly RunRecord[] {
    for (const [each, { at }] of this.blocks) {
      if (this.clock.monotonic() - at <= this.keepMs) break
      this.blocks.delete(each)
    }
    return this.blocks.get(identity)?.trials ?? []
  }

  /** Those of other workers as of some moment after `since`, so that one read serves all that arrived together. */
  otherRuns(since: number): Promise<OpenRuns> {
    if (this.latest !== undefined && this.latest.startedAt >= since) return this.latest.open
    const before = this.latest?.open.catch(ignore) ?? Promise.resolve()
    const reading = {
      startedAt: Infinity,
      open: before.then(async (): Promise<OpenRuns> => {
        reading.startedAt = this.clock.monotonic()
        return (await this.use((queue) => this.read(queue))) ?? new Map()
      }),
    }
    this.latest = reading
    return reading.open
  }

  newRun(identity: string, isolation: Isolation): RunRecord {
    return { runId: `${this.workerPrefix}${++this.trials}`, identity, isolation, blocked: false }
  }

  begin(trial: RunRecord): Promise<void> {
    return this.write(trial, BEGIN_ENTRIES[trial.isolation])
  }

  /** Leaves the trial open, whether or not its beginning was noted. The lease is lost, so the broker may be too. */
  block(trial: RunRecord): void {
    const trials = [...this.ownRuns(trial.identity), { ...trial, blocked: true }]
    this.blocks.delete(trial.identity)
    this.blocks.set(trial.identity, { trials, at: this.clock.monotonic() })
    this.write(trial, 'blocked').catch(() => this.resend(trial, 'blocked'))
  }

  /** If it rejects, the note is sent again later: without it, an outage would look like a death to other workers. */
  async end(trial: RunRecord): Promise<void> {
    this.forget(trial.identity, trial.runId)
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
    known.trials = known.trials.filter(({ runId }) => runId !== id)
    if (known.trials.length === 0) this.blocks.delete(identity)
  }

  private async resend(trial: RunRecord, kind: EntryKind): Promise<void> {
    const { signal } = this.life
    for (let tries = 1; tries <= RESENDS && !signal.aborted; tries++) {
      try {
        await backOff(this.clock, tries, signal)
        await this.link.next(signal)
        await this.write(trial, kind)
        return
      } catch {
        // The next try may get through.
      }
    }
  }

  private async write({ runId, identity }: RunRecord, kind: EntryKind): Promise<void> {
    const now = this.clock.now()
    const failure = { ref: randomUUID(), reason: 'worker-crashed', error: kind, attempts: 0, failedAt: now } as const
    const letter = { id: identity, source: 'waybill', sentAt: now, causationId: runId, failure }
    await this.use((queue, { channel }) =>
      queue.write({ ...letter, type: channel.contract, headers: {}, body: NO_BODY }),
    )
  }

  private async read(queue: DeadLetterQueue): Promise<OpenRuns> {
    const found = new Map<string, { readonly identity: string; readonly kinds: Set<string> }>()
    for await (const page of queue.scan()) {
      const stale: StoredLetter[] = []
      for (const letter of page) {
        const { id: identity = '', causationId: trial = '', failure } = letter.message
        const ageMs = this.clock.now() - failure.failedAt
        // An end is kept for longer than its beginning, which would look open without it.
        if (ageMs > (failure.error === 'ended' ? 2 : 1) * this.keepMs) stale.push(letter)
        else found.set(trial, { identity, kinds: (found.get(trial)?.kinds ?? new Set<string>()).add(failure.error) })
      }
      await Promise.all(stale.map((letter) => letter.remove()))
    }
    const open = new Map<string, RunRecord[]>()
    for (const [trial, { identity, kinds }] of found) {
      if (kinds.has('ended')) this.forget(identity, trial)
      else if (!trial.startsWith(this.workerPrefix)) {
        const isolation = (['alone', 'apart'] as const).find((each) => kinds.has(BEGIN_ENTRIES[each])) ?? 'shared'
        open.set(identity, [
          ...(open.get(identity) ?? []),
          { runId: trial, identity, isolation, blocked: kinds.has('blocked') },
        ])
      }
    }
    return open
  }

  private async use<T>(work: (queue: DeadLetterQueue, storage: Subscription) => Promise<T>): Promise<T | undefined> {
    const { storage } = this
    if (storage === undefined) return undefined
    const { connection, provisioner } = this.link.current()
    try {
      await provisioner.deadLettersOnly(storage)
      return await work(connection.deadLetters(storage), storage)
    } catch (error) {
      provisioner.forget(storage.channel, storage)
      throw error
    }
  }
}
