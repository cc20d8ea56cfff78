import type { Outcomes } from '../client/aws-client.js'
import { MAX_BATCH_ENTRIES } from '../limits.js'
import type { QueueClient } from '../client/queue-client.js'

interface Part {
  readonly count: number
  readonly resolve: (outcomes: Outcomes) => void
}

/** Lets the deletes of all of a consumer's leases share requests. One leaves when it is full, or after `gatherMs`. */
export class Deleter {
  private handles: string[] = []
  private parts: Part[] = []
  private cancelTimer: (() => void) | undefined

  constructor(
    private readonly queue: QueueClient,
    private readonly gatherMs: number,
  ) {}

  /** Takes up to ten handles, and keeps them in one request, so that those of a key cannot overtake each other. */
  delete(handles: readonly string[]): Promise<Outcomes> {
    if (this.handles.length + handles.length > MAX_BATCH_ENTRIES) this.flush()
    return new Promise((resolve) => {
      this.handles.push(...handles)
      this.parts.push({ count: handles.length, resolve })
      if (this.handles.length === MAX_BATCH_ENTRIES) this.flush()
      else this.cancelTimer ??= this.queue.aws.clock.after(this.gatherMs, () => this.flush())
    })
  }

  flush(): void {
    const { handles, parts } = this
    if (handles.length === 0) return
    this.cancelTimer?.()
    this.cancelTimer = undefined
    this.handles = []
    this.parts = []
    void this.queue.delete(handles).then((outcomes) => {
      for (const { count, resolve } of parts) resolve(outcomes.splice(0, count))
    })
  }
}
