import { ignore, lifetime } from '@waybill/core/internal'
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

  /**
   * For a request of the test itself. A test that only awaits it never moves the clock, so the kit does, until a retry
   * brings the reply or the request times out. That begins when the test has left the kit alone for `patienceMs`.
   */
  async seeThrough(reply: Promise<unknown>): Promise<void> {
    const settled = lifetime()
    const { signal } = settled
    const end = (): void => settled.abort()
    reply.then(end, end)
    if (!(await this.leftAlone(this.settings.patienceMs, signal))) return
    await this.call(async () => {
      try {
        do if (!signal.aborted) await this.settle()
        while (!signal.aborted && this.fireNext(Infinity))
      } catch {
        // A runaway has halted the deliveries, and the test's next call reports it. The request must still end.
        while (!signal.aborted && this.clock.fireNext(Infinity)) await turn()
      }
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
   * nothing. A batch that is not full leaves last, when nothing more can join it.
   */
  private async settle(): Promise<void> {
    for (let trafficAtPoll: number | undefined; ;) {
      await this.untilQuiet()
      if (this.cutBatches() || this.buffer.flush() || this.fireNext(this.clock.now())) trafficAtPoll = undefined
      else if (trafficAtPoll !== this.activity.traffic) {
        trafficAtPoll = this.activity.traffic
        this.clock.fireRoutines()
      } else if (this.clock.fireBatches()) trafficAtPoll = undefined
      else return
    }
  }

  /** In hostile mode a batch may leave although more messages are on their way. */
  private cutBatches(): boolean {
    return this.clock.batchWaits && this.buffer.cutsBatches() && this.clock.fireBatches()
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
    if (await this.leftAlone(Math.min(ms, this.settings.patienceMs), over)) fire()
  }

  /** True once no call of the kit has run for `ms` of real time, or false if `over` aborts first. */
  private async leftAlone(ms: number, over: AbortSignal): Promise<boolean> {
    for (let call: Promise<void> | undefined; call !== this.lastCall;) {
      call = this.lastCall
      await call
      if (!(await elapses(ms, over))) return false
    }
    return true
  }
}
