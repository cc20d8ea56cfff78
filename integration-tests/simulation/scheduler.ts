import { TestClock } from '../../packages/testing/src/clock.js'
import { turn } from '../../packages/testing/src/real-time.js'

/** Near the real time, since a timer that Postgres sets in one run can fire between two. No history depends on it. */
const START = Date.now()
const LONGEST_RUN_MS = 120_000

/** Hundreds of times what a program takes. It ends a loop in which no time passes. */
const MOST_TURNS = 1_000_000

/** The memory broker delivers in the turn after the one in which it was asked. */
const QUIET_TURNS = 2

/** Moves the test clock from timer to timer, each time after the work that the last timer caused has finished. */
export class Scheduler {
  /** No wait is given a kind, so pings, polls and the deadline of `stop()` are timers like any other. */
  readonly clock = new TestClock(START, () => undefined)
  private moves = 0
  private turns = 0
  private statements = 0
  private failure: { readonly error: unknown } | undefined

  /** Something has happened that no timer set off directly. */
  moved(): void {
    this.moves++
  }

  /** Time stands still until PGlite has answered. */
  async during<T>(statement: Promise<T>): Promise<T> {
    this.statements++
    try {
      return await statement
    } finally {
      this.statements--
      this.moved()
    }
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.clock.after(ms, resolve))
  }

  /** Runs `work` in the background. Its rejection ends the run. */
  spawn(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.fail(error))
  }

  /** Ends the run. */
  fail(error: unknown): void {
    this.failure ??= { error }
  }

  /** Runs until `main` has settled. PGlite takes `now()` from `Date.now`, which follows the test clock meanwhile. */
  async run(main: () => Promise<void>): Promise<void> {
    const realNow = Date.now
    const state = { done: false }
    Date.now = () => this.clock.now()
    try {
      this.spawn(main().then(() => (state.done = true)))
      do await this.untilQuiet()
      while (!state.done && this.failure === undefined && this.clock.fireNext(START + LONGEST_RUN_MS))
    } finally {
      Date.now = realNow
    }
    if (this.failure !== undefined) throw this.failure.error
    if (!state.done) throw new Error(`The program has not ended after ${LONGEST_RUN_MS} ms.`)
  }

  private async untilQuiet(): Promise<void> {
    for (let quiet = 0; quiet < QUIET_TURNS;) {
      const { moves } = this
      if (++this.turns > MOST_TURNS)
        throw new Error(`The program has not ended after ${MOST_TURNS} turns of the event loop.`)
      await turn()
      quiet = moves === this.moves && this.statements === 0 ? quiet + 1 : 0
    }
  }
}
