import { ignore, lifetime, repeat, sleep, type Consumer, type Intake } from '@waybill/core/transport'
import { forwardedEntry } from '../sending/entries.js'
import { isFault, isThrottled, isTransient } from '../errors.js'
import { nextStep, type DelayStep } from './steps.js'
import { NEAR_HIDDEN_LIMIT, MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS } from '../limits.js'
import type { QueueClient } from '../client/queue-client.js'
import type { SqsSender } from '../sending/sender.js'
import type { RawMessage } from '../wire.js'

const CENSUS_MS = 5000
const LONGEST_REST_MS = 60_000
const PARALLEL_RECEIVES = 4

type Move = DelayStep & { readonly raw: RawMessage }

/** Takes the messages of a wait queue hop by hop, and at last to the live queue. The core never sees them on the way. */
export class DelayForwarder implements Consumer {
  private readonly life: AbortController
  private readonly running: Promise<void>
  private counts = { at: -Infinity, nearLimit: false }
  /** The most that one receive of the last round brought. */
  private moved = 1
  /** The first rest is cut short at random. Otherwise all movers of a process would poll at once, each on a socket of its own. */
  private restShare = Math.random()

  constructor(
    private readonly queue: QueueClient,
    private readonly names: Readonly<Record<'live' | 'wait', string>>,
    private readonly sender: SqsSender,
    intake: Pick<Intake, 'report' | 'fail'>,
  ) {
    const { clock, signal } = queue.aws
    this.life = lifetime(signal)
    const report = (error: unknown): void => {
      // A message shows here 15 minutes before it is due, so a throttled round can wait for the next regular one.
      if (isThrottled(error)) this.moved = 0
      if (isFault(error, 'missing')) intake.fail(error)
      else intake.report(error)
    }
    this.running = repeat(() => this.round(), { clock, signal: this.life.signal, report })
  }

  pause(): void {
    this.life.abort()
  }

  close(): Promise<void> {
    this.pause()
    return this.running
  }

  private async round(): Promise<void> {
    const { clock, settings } = this.queue.aws
    if (this.moved === 0) {
      await sleep(clock, this.restShare * Math.min(settings.leaseMs, LONGEST_REST_MS), this.life.signal)
      this.restShare = 1
    }
    if (this.life.signal.aborted) return
    const length = this.moved === MAX_BATCH_ENTRIES ? PARALLEL_RECEIVES : 1
    this.moved = 1
    const turns = Array.from({ length }, () => this.turn())
    // A copy that is stored must have its source deleted before a failure, and then a close, ends the round.
    await Promise.allSettled(turns)
    this.moved = Math.max(...(await Promise.all(turns)))
  }

  /** Returns how many it moved. One that it fails to move shows again by itself. */
  private async turn(): Promise<number> {
    const { clock, settings } = this.queue.aws
    const hideSeconds = Math.ceil((settings.leaseMs + 2 * settings.requestTimeoutMs) / 1000)
    const received = await this.queue.receive(MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, hideSeconds)
    if (received.length === 0) return 0
    const nearLimit = await this.isCrowded()
    const now = clock.now()
    const moves = received.map((raw) => {
      const remainingMs = (this.queue.read(raw).message.dueAt ?? now) - now
      return { raw, ...nextStep({ remainingMs, ageMs: now - Number(raw.Attributes?.SentTimestamp ?? 0), nearLimit }) }
    })
    const failures = await Promise.all([this.park(moves), this.copy(moves)])
    for (const error of failures.flat()) if (error !== undefined) throw error
    return received.length
  }

  private async park(moves: readonly Move[]): Promise<(Error | undefined)[]> {
    const parked = moves.filter(({ to }) => to === 'hide')
    if (parked.length === 0) return []
    const handles = parked.map(({ raw }) => raw.ReceiptHandle)
    return this.queue.hide(handles, (index) => (parked[index] as Move).seconds)
  }

  private async copy(moves: readonly Move[]): Promise<(Error | undefined)[]> {
    const stored: string[] = []
    const store = async ({ raw, to, seconds }: Move): Promise<undefined> => {
      if (to === 'hide') return
      const entry = forwardedEntry(raw, seconds)
      await this.queue.aws.retry(
        () => this.sender.store(this.names[to], entry),
        (error) => isFault(error, 'busy'),
      )
      stored.push(raw.ReceiptHandle)
    }
    const failures = await Promise.all(moves.map((move) => store(move).catch((error: unknown) => error as Error)))
    return stored.length === 0 ? failures : [...failures, ...(await this.delete(stored))]
  }

  /** A source that stays behind would be a duplicate. */
  private async delete(handles: readonly string[]): Promise<(Error | undefined)[]> {
    let failures: (Error | undefined)[] = []
    const attempt = async (): Promise<void> => {
      failures = await this.queue.delete(handles)
      const transient = failures.find(isTransient)
      if (transient !== undefined) throw transient
    }
    await this.queue.aws.retry(attempt).catch(ignore)
    return failures
  }

  private async isCrowded(): Promise<boolean> {
    const at = this.queue.aws.clock.monotonic()
    if (at - this.counts.at > CENSUS_MS)
      this.counts = { at, nearLimit: (await this.queue.counts()).hidden >= NEAR_HIDDEN_LIMIT }
    return this.counts.nearLimit
  }
}
