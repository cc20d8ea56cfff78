import { randomUUID } from 'node:crypto'
import type { TaskView } from '../../protocol.js'

/** One read, redrive or purge, with its progress. */
export class Task {
  readonly id: string = randomUUID()
  readonly startedAt: string = new Date().toISOString()
  state: TaskView['state'] = 'running'
  scanned = 0
  count = 0
  error: string | undefined
  private readonly cancellation = new AbortController()

  constructor(
    readonly action: TaskView['action'],
    readonly total?: number,
  ) {}

  get signal(): AbortSignal {
    return this.cancellation.signal
  }

  get isActive(): boolean {
    return this.state === 'running' || this.state === 'cancelling'
  }

  cancel(): void {
    if (this.state === 'running') this.state = 'cancelling'
    this.cancellation.abort()
  }

  view(): TaskView {
    const { id, action, startedAt, state, scanned, count, total, error } = this
    return { id, action, startedAt, state, scanned, count, total, error }
  }
}
