import { ignore } from '@waybill/core/internal'
import type { Activity } from './activity.js'
import { TestClock } from './clock.js'
import type { DeliveryBuffer } from './delivery-buffer.js'
import { stuckError } from './errors.js'
import type { Settings } from './options.js'
import { elapses, turn } from './real-time.js'
import { RunawayDetector } from './runaway-detector.js'

/** The broker needs one turn of the event loop to answer. The others are a margin. */
const QUIET_TURNS = 3

/** Runs the buses of one kit until they are idle, and moves their clock. Its calls run one after another. */
export class Driver {
  readonly clock: TestClock
  private runaway: RunawayDetector | undefined
  private lastCall: Promise<void> = Promise.resolve()

  constructor(
    private readonly activity: Activity,
    private readonly buffer: DeliveryBuffer,
    private readonly settings: Settings,
  ) {
    this.clock = new TestClock(settings.now.getTime(), (...deadline) => void this.fireStopDeadline(...deadline))
  }

  idle(): Promise<void> {
    return this.call(() => this.finish())
  }

  advance(ms: number): Promise<void> {
    return this.call(async () => {
      const end = this.clock.now() + ms
      do await this.settle()
      while (this.fireNext(end))
      this.clock.moveTo(end)
    })
  }

  drain(): Promise<void> {
    return this.call(async () => {
      do await this.finish()
      while (this.clock.awaited && this.fireNext(Infinity))
    })
  }

  /** A run of a handler has begun. */
  ran(contract: string): void {
    this.runaway?.ran(contract)
    this.activity.messageMoved()
  }

  private call(work: () => Promise<void>): Promise<void> {
    const done = this.lastCall.then(async () => {
      this.runaway = new RunawayDetector(this.settings)
      this.activity.resetStalled()
      await work().finally(() => (this.runaway = undefined))
    })
    this.lastCall = done.catch(ignore)
    return done
  }

  private async finish(): Promise<void> {
    await this.settle()
    const { unfinished } = this.activity
    if (unfinished.length > 0) throw stuckError(unfinished, this.settings)
  }

  /**
   * Runs all that is due now. The outbox counts as empty only after a poll that began when nothing moved and found
   * nothing.
   */
  private async settle(): Promise<void> {
    for (let trafficAtPoll: number | undefined; ;) {
      await this.untilQuiet()
      if (this.buffer.flush() || this.fireNext(this.clock.now())) trafficAtPoll = undefined
      else if (trafficAtPoll === this.activity.traffic) return
      else {
        trafficAtPoll = this.activity.traffic
        this.clock.fireRoutines()
      }
    }
  }

  /** Resolves when nothing moves, and all work that is still under way has stalled. */
  private async untilQuiet(): Promise<void> {
    const { activity } = this
    for (let quietTurns = 0; quietTurns < QUIET_TURNS; quietTurns++) {
      const { moves } = activity
      await turn()
      this.checkRunaway()
      if (activity.moves === moves && !activity.busy) continue
      if (activity.moves === moves) await activity.wait(this.settings.patienceMs)
      quietTurns = -1
    }
  }

  private fireNext(time: number): boolean {
    const fired = this.clock.fireNext(time)
    if (fired) this.runaway?.fired()
    return fired
  }

  private checkRunaway(): void {
    const error = this.runaway?.error
    if (error === undefined) return
    // Stop delivering, or the messages would keep flowing after the test has failed, and the process would never exit.
    this.buffer.hold()
    throw error
  }

  /**
   * A test that only awaits `stop()` never moves the clock. So the deadline fires in real time, once no call of the kit
   * is running.
   */
  private async fireStopDeadline(ms: number, fire: () => void, over: AbortSignal): Promise<void> {
    for (let call: Promise<void> | undefined; call !== this.lastCall;) {
      call = this.lastCall
      await call
      if (!(await elapses(Math.min(ms, this.settings.patienceMs), over))) return
    }
    fire()
  }
}
