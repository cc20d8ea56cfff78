import { sleep, type Clock } from './clock.js'
import { Semaphore } from './semaphore.js'

/** A caller may pass this much early to make up for a late timer. The spacing is widened to match, so the limit holds. */
const MOST_SLACK_MS = 10

interface Caller {
  readonly active: boolean
  readonly cancelSignal: AbortSignal
  /** An expired message runs no handler, so it passes without using up the rate. A message can expire while it waits. */
  readonly hasExpired: boolean
}

/** Lets at most `messages` pass in any span of `perMs`, evenly spread and in order of asking. */
export class RateLimiter {
  private readonly turn = new Semaphore(1)
  private readonly slackMs: number
  private readonly spacingMs: number
  private nextAt = -Infinity

  constructor(
    { messages, perMs }: { readonly messages: number; readonly perMs: number },
    private readonly clock: Clock,
  ) {
    this.slackMs = Math.min(MOST_SLACK_MS, perMs / 100)
    this.spacingMs = (perMs + this.slackMs) / messages
  }

  /** False if the caller is no longer active, which uses up none of the rate. */
  async acquire(caller: Caller): Promise<boolean> {
    if (!(await this.turn.acquire(caller))) return false
    const counts = (): boolean => caller.active && !caller.hasExpired
    while (counts() && this.clock.monotonic() < this.nextAt) {
      await sleep(this.clock, Math.ceil(this.nextAt - this.clock.monotonic()), caller.cancelSignal)
    }
    if (counts()) this.nextAt = Math.max(this.nextAt, this.clock.monotonic() - this.slackMs) + this.spacingMs
    this.turn.release()
    return caller.active
  }

  /** Answers false to each waiting caller that is no longer active. */
  dropInactive(): void {
    this.turn.dropInactive()
  }
}
