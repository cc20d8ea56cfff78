import { within } from '../../support/async.js'
import type { Clock } from '../../support/clock.js'
import type { Awaitable } from '../../support/sequencer.js'
import { decode, type Decoded, type Unavailable } from '../execution/decode.js'
import type { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import type { Job } from './job.js'

/** `undefined`: the job was recalled or lost its lease first. */
export type EarlyResult = Exclude<Decoded, Unavailable> | undefined

/** Decodes a message outside a run. It waits for as long as the codec is unavailable, and for the schema `timeoutMs`. */
export class EarlyDecoder {
  constructor(
    private readonly timeoutMs: number,
    private readonly backoff: DependencyBackoff,
    private readonly clock: Clock,
  ) {}

  /** Synchronous if the codec and the schema are. Never rejects. */
  decode(job: Job): Awaitable<EarlyResult> {
    const first = this.once(job)
    return first instanceof Promise || 'unavailable' in first ? this.untilAvailable(job, first) : first
  }

  private async untilAvailable(job: Job, first: Awaitable<Decoded>): Promise<EarlyResult> {
    let decoded = await first
    while ('unavailable' in decoded && job.active) {
      await this.backoff.wait(job, decoded.unavailable)
      decoded = await this.once(job)
    }
    this.backoff.clear(job)
    return 'unavailable' in decoded || !job.active ? undefined : decoded
  }

  private once(job: Job): Awaitable<Decoded> {
    const { timeoutMs, clock } = this
    const bound = <T>(work: Promise<T>): Promise<T> => within(work, timeoutMs, { clock, signal: job.cancelSignal })
    return decode(job.contract, job.message, { maxBytes: job.maxBodyBytes, bound, boundSchema: bound })
  }
}
