import { sleep, type Clock } from '../support/clock.js'
import type { MigrationSettings } from '../transport/spi/transport.js'

/** The wall clock can be set while a timer runs, so a long wait looks at it this often. */
const LOOK_EVERY_MS = 1000

/**
 * The moments of a cut at the time T, by this process's clock. No clock is wrong by more than E. So a confirmation from
 * the old broker that counts came before T in true time, and an ordered send on the new broker starts after T.
 */
export class Cut {
  /** T, or `Infinity` while no cut is scheduled. */
  readonly at: number
  /** E. */
  readonly errorMs: number
  private latest = -Infinity

  constructor(
    { cutAt, maxClockErrorMs }: Pick<MigrationSettings, 'cutAt' | 'maxClockErrorMs'>,
    private readonly clock: Clock,
  ) {
    this.at = cutAt ?? Infinity
    this.errorMs = maxClockErrorMs
  }

  get scheduled(): boolean {
    return this.at !== Infinity
  }

  /** Whether a send may start on the old broker. An ordered one needs time for its confirmation. */
  startsOnOld(ordered: boolean): boolean {
    return this.now() < this.at - (ordered ? 2 * this.errorMs : 0)
  }

  /** From this time on, an ordered message that the old broker confirms may lie behind a probe of its key. */
  get closesAt(): number {
    return this.at - this.errorMs
  }

  get closed(): boolean {
    return this.now() >= this.closesAt
  }

  /** From this time on, ordered sends go to the new broker. */
  get passesAt(): number {
    return this.at + this.errorMs
  }

  get passed(): boolean {
    return this.now() >= this.passesAt
  }

  /** From this time on, the cut has passed by every process's clock. */
  get passesEverywhereAt(): number {
    return this.at + 3 * this.errorMs
  }

  get passedEverywhere(): boolean {
    return this.now() >= this.passesEverywhereAt
  }

  /** The wall clock, except that it never goes back, so that a process which has passed the cut stays past it. */
  now(): number {
    return (this.latest = Math.max(this.latest, this.clock.now()))
  }

  /** False if `signal` aborts first, or if the time never comes. */
  async until(time: number, signal: AbortSignal): Promise<boolean> {
    if (time === Infinity) return false
    while (this.now() < time && !signal.aborted) {
      await sleep(this.clock, Math.min(LOOK_EVERY_MS, time - this.now()), signal, 'routine')
    }
    return !signal.aborted
  }
}
