import type { Clock } from '../support/clock.js'
import { redactError, type Logger } from '../support/logger.js'
import { messageOf } from '../support/text.js'

/** Something that keeps the bus from working, and that it is trying to recover from. */
export interface HealthProblem {
  /** What is affected, for people: the broker, one subscription, the sends of one contract. */
  readonly component: string
  readonly message: string
  readonly since: Date
}

/** The state of a bus now. */
export interface Health {
  /** Between `start()` and `stop()`, it is `healthy` exactly when there are no problems. */
  readonly status: 'new' | 'starting' | 'healthy' | 'unhealthy' | 'stopping' | 'stopped'
  readonly problems: readonly HealthProblem[]
}

export type Phase = 'new' | 'starting' | 'running' | 'stopping' | 'stopped'

/** Collects problems from all parts of a bus. It logs each problem when it begins and ends, and not at each retry. */
export class HealthRegistry {
  private readonly problems = new Map<string, HealthProblem>()
  private current: Phase = 'new'

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly changed: (health: Health) => void,
  ) {}

  get phase(): Phase {
    return this.current
  }

  enter(phase: Phase): void {
    this.current = phase
    if (this.idle) this.problems.clear()
    this.changed(this.snapshot())
  }

  /** An `error` of `undefined` says that the component is healthy again. */
  report(component: string, error: unknown): void {
    if (this.idle) return
    const known = this.problems.get(component)
    if (error === undefined) {
      if (!this.problems.delete(component)) return
      this.logger.info({ component }, `${component} is no longer reported as unhealthy`)
    } else {
      const since = known?.since ?? new Date(this.clock.now())
      this.problems.set(component, { component, message: messageOf(error), since })
      if (known !== undefined) return
      this.logger.warn({ component, err: redactError(error) }, `${component} is unhealthy`)
    }
    this.changed(this.snapshot())
  }

  /** As `report`, for problems that end when `signal` aborts. */
  reporterUntil(signal: AbortSignal): (component: string, error: unknown) => void {
    const reported = new Set<string>()
    signal.addEventListener('abort', () => reported.forEach((component) => this.report(component, undefined)))
    return (component, error) => {
      if (signal.aborted) return
      if (error === undefined) reported.delete(component)
      else reported.add(component)
      this.report(component, error)
    }
  }

  snapshot(): Health {
    const problems = [...this.problems.values()]
    if (this.current !== 'running') return { status: this.current, problems }
    return { status: problems.length === 0 ? 'healthy' : 'unhealthy', problems }
  }

  private get idle(): boolean {
    return this.current === 'new' || this.current === 'stopped'
  }
}
