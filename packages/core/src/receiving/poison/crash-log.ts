import { randomUUID } from 'node:crypto'
import { crashLogOf, keepsCopies, type Subscription } from '../../contracts/channel.js'
import type { Link } from '../../routing/link.js'
import { ignore, lifetime } from '../../support/async.js'
import { backOff } from '../../support/backoff.js'
import type { Clock } from '../../support/clock.js'
import { retry } from '../../support/retry.js'
import type { DeadLetterQueue, StoredLetter } from '../../transport/spi/dead-letters.js'
import { withRecordQueue } from '../../routing/record-queue.js'

/**
 * What else could run beside a candidate.
 * - `shared`: anything.
 * - `apart`: no other message of its bus that had been running at several crashes.
 * - `alone`: no other handler of its bus.
 */
export type Isolation = 'shared' | 'apart' | 'alone'

/** One run of a message that may be poison. */
export interface RunRecord {
  readonly runId: string
  /** The message's `Job.identity`. */
  readonly identity: string
  readonly isolation: Isolation
  /** Whether its worker lived on, and saw that a blocked event loop had cost the lease. */
  readonly blocked: boolean
}

/** The runs that began and never ended, by the identity of their message. */
type OpenRuns = ReadonlyMap<string, readonly RunRecord[]>

const BEGIN_ENTRIES = { shared: 'began', apart: 'began apart', alone: 'began alone' } as const

/** A reader takes an unknown kind of entry for `began`, so a new kind must be safe to read that way. */
type EntryKind = (typeof BEGIN_ENTRIES)[Isolation] | 'blocked' | 'ended'

const NO_BODY = Buffer.from('{}')
/** Each resend waits for a connection first, so an outage of any length uses about one. */
const RESENDS = 8

/**
 * Records on the broker which candidates are running, for the worker that takes over after a crash. A broadcast or
 * transient subscription has no queue for that, and only its process's memory.
 */
export class CrashLog {
  private readonly storage: Subscription | undefined
  private readonly life = lifetime()
  /** Starts the id of each run of this worker. Its own open runs on the broker are no crashes, since it is alive. */
  private readonly workerPrefix = `${randomUUID()}/`
  private runCount = 0
  /** This worker's blocked runs by message identity, the least recently blocked first. */
  private readonly blocks = new Map<string, { runs: readonly RunRecord[]; readonly at: number }>()
  private latest: { startedAt: number; readonly open: Promise<OpenRuns> } | undefined

  constructor(
    subscription: Subscription,
    private readonly keepMs: number,
    private readonly link: Link,
    private readonly clock: Clock,
  ) {
    this.storage = keepsCopies(subscription) ? crashLogOf(subscription) : undefined
  }

  get hasBlocks(): boolean {
    return this.blocks.size > 0
  }

  /** The message's blocked runs in this worker. Their entries may not have reached the broker yet. */
  ownRuns(identity: string): readonly RunRecord[] {
    for (const [each, { at }] of this.blocks) {
      if (this.clock.monotonic() - at <= this.keepMs) break
      this.blocks.delete(each)
    }
    return this.blocks.get(identity)?.runs ?? []
  }

  /** The open runs of other workers, read after `since`. One read serves all the messages that arrived before it. */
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
    return { runId: `${this.workerPrefix}${++this.runCount}`, identity, isolation, blocked: false }
  }

  begin(run: RunRecord): Promise<void> {
    return this.write(run, BEGIN_ENTRIES[run.isolation])
  }

  /**
   * Leaves the run open, whether or not its beginning was logged. The broker may be unreachable, so a failed write is
   * resent.
   */
  block(run: RunRecord): void {
    const runs = [...this.ownRuns(run.identity), { ...run, blocked: true }]
    this.blocks.delete(run.identity)
    this.blocks.set(run.identity, { runs, at: this.clock.monotonic() })
    this.write(run, 'blocked').catch(() => this.resend(run, 'blocked'))
  }

  /** If it rejects, the entry is resent later. Without the entry, an outage would look like a crash to other workers. */
  async end(run: RunRecord): Promise<void> {
    this.forget(run.identity, run.runId)
    try {
      await this.write(run, 'ended')
    } catch (error) {
      void this.resend(run, 'ended')
      throw error
    }
  }

  /** Stops the resends. */
  close(): void {
    this.life.abort()
  }

  private forget(identity: string, id: string): void {
    const known = this.blocks.get(identity)
    if (known === undefined) return
    known.runs = known.runs.filter(({ runId }) => runId !== id)
    if (known.runs.length === 0) this.blocks.delete(identity)
  }

  private async resend(run: RunRecord, kind: EntryKind): Promise<void> {
    const { signal } = this.life
    const write = (): Promise<void> => this.link.next(signal).then(() => this.write(run, kind))
    await backOff(this.clock, 1, signal)
    if (!signal.aborted) await retry(write, { clock: this.clock, signal, attempts: RESENDS }).catch(ignore)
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
        const { id: identity = '', causationId: runId = '', failure } = letter.message
        const ageMs = this.clock.now() - failure.failedAt
        // An `ended` entry is kept for longer than its `began` entry, which would look like a crash without it.
        if (ageMs > (failure.error === 'ended' ? 2 : 1) * this.keepMs) stale.push(letter)
        else found.set(runId, { identity, kinds: (found.get(runId)?.kinds ?? new Set<string>()).add(failure.error) })
      }
      await Promise.all(stale.map((letter) => letter.remove()))
    }
    const open = new Map<string, RunRecord[]>()
    for (const [runId, { identity, kinds }] of found) {
      if (kinds.has('ended')) this.forget(identity, runId)
      else if (!runId.startsWith(this.workerPrefix)) {
        const isolation = (['alone', 'apart'] as const).find((each) => kinds.has(BEGIN_ENTRIES[each])) ?? 'shared'
        open.set(identity, [
          ...(open.get(identity) ?? []),
          { runId, identity, isolation, blocked: kinds.has('blocked') },
        ])
      }
    }
    return open
  }

  private async use<T>(work: (queue: DeadLetterQueue, storage: Subscription) => Promise<T>): Promise<T | undefined> {
    const { storage } = this
    if (storage === undefined) return undefined
    return withRecordQueue(this.link.current(), storage, (queue) => work(queue, storage))
  }
}
