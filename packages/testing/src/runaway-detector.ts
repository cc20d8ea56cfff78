import type { WaybillError } from '@waybill/core/internal'
import { endlessRunsError, endlessTimersError } from './errors.js'
import type { Settings } from './options.js'

/** Many timers may rightly fire between two runs, however low `maxRuns` is. The hold of an unknown type takes 120. */
const FEWEST_TIMERS = 150

/** Counts the handler runs and timers that one call of the kit causes, so that an endless loop fails the test. */
export class RunawayDetector {
  private readonly runsByContract = new Map<string, number>()
  private runs = 0
  private timersSinceRun = 0

  constructor(private readonly settings: Settings) {}

  /** What to throw, if the call has gone on for too long. */
  get error(): WaybillError | undefined {
    const { settings } = this
    if (this.runs > settings.maxRuns) return endlessRunsError(this.runsByContract, settings)
    return this.timersSinceRun > Math.max(FEWEST_TIMERS, settings.maxRuns) ? endlessTimersError(settings) : undefined
  }

  ran(contract: string): void {
    this.runsByContract.set(contract, (this.runsByContract.get(contract) ?? 0) + 1)
    this.runs++
    this.timersSinceRun = 0
  }

  fired(): void {
    this.timersSinceRun++
  }
}
