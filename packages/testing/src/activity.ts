import { elapses } from './real-time.js'

interface Work {
  readonly what: string
  /** Set for the run of a handler. */
  readonly run: AbortSignal | undefined
  /** Set when the kit has waited `patienceMs` for it and nothing has moved. */
  stalled: boolean
}

/** What the buses of one kit are doing. */
export class Activity {
  /** Rises whenever anything happens. */
  moves = 0
  /** Rises whenever a message is sent, delivered or handled. Pings and empty polls leave it alone. */
  traffic = 0
  private readonly underWay = new Set<Work>()
  /** For each run, how many of its requests are open. */
  private readonly openRequests = new WeakMap<AbortSignal, number>()
  private readonly endedRuns = new WeakSet<AbortSignal>()
  private nextMove: AbortController | undefined

  /** Describes the work that is under way, for an error message. */
  get unfinished(): string[] {
    return this.working.map(({ what }) => what)
  }

  /** Whether anything is under way that may yet finish by itself. */
  get busy(): boolean {
    return this.working.some(({ stalled }) => !stalled)
  }

  /** `interrupted` aborts when the work is told to stop, which may set it going again. */
  track(promise: Promise<unknown>, what: string, interrupted?: AbortSignal): void {
    const work = { what, run: interrupted, stalled: false }
    // Other stalled work may have been waiting for this work, so the kit waits for all of it again.
    const wake = (): void => {
      if (work.stalled) this.resetStalled()
      this.moved()
    }
    const end = (): void => {
      this.underWay.delete(work)
      if (interrupted !== undefined) this.endedRuns.add(interrupted)
      wake()
    }
    this.underWay.add(work)
    interrupted?.addEventListener('abort', wake)
    promise.then(end, end)
    this.moved()
  }

  hasEnded(run: AbortSignal): boolean {
    return this.endedRuns.has(run)
  }

  /** These runs wait for the reply, so they go on only when another handler does something or the clock moves. */
  awaiting(reply: Promise<unknown>, runs: readonly AbortSignal[]): void {
    const count = (change: number): void => {
      for (const run of runs) this.openRequests.set(run, (this.openRequests.get(run) ?? 0) + change)
      this.moved()
    }
    const end = (): void => {
      count(-1)
      this.resetStalled()
    }
    count(1)
    reply.then(end, end)
  }

  messageMoved(): void {
    this.traffic++
    this.moved()
  }

  moved(): void {
    this.moves++
    this.nextMove?.abort()
    this.nextMove = undefined
  }

  /** Waits for the next move. If there is none within `patienceMs` of real time, all that is under way has stalled. */
  async wait(patienceMs: number): Promise<void> {
    this.nextMove = new AbortController()
    if (await elapses(patienceMs, this.nextMove.signal)) for (const work of this.underWay) work.stalled = true
  }

  resetStalled(): void {
    for (const work of this.underWay) work.stalled = false
  }

  private get working(): Work[] {
    return [...this.underWay].filter(({ run }) => run === undefined || (this.openRequests.get(run) ?? 0) === 0)
  }
}
