import { deferred, ignore, type Deferred } from './async.js'
import type { Clock } from './clock.js'

// Taken now, since a user's test runner may replace these with functions that wait for a fake clock.
const nextTick = process.nextTick.bind(process)
const nextTurn = setImmediate

/** The size of a batch, and how many may be sent at once. */
export interface BatchLimits {
  /** The most items in one batch. */
  readonly messages: number
  /** The most bytes in one batch. An item that is larger by itself goes alone. */
  readonly bytes: number
  /** The most batches under way at once. */
  readonly inFlight: number
}

/** Options of a {@link Batcher}. A limit that is absent is `Infinity`. */
export interface BatcherOptions<Item> extends Partial<BatchLimits> {
  /** An item's bytes. Default: 0. */
  readonly sizeOf?: (item: Item) => number
  /** How many messages an item holds. An item is never split. Default: 1. */
  readonly countOf?: (item: Item) => number
  /**
   * Makes a batch wait for more items: for `ms` after its first, or until it is full or `until` returns true for its
   * count of messages. It then leaves at the end of the event loop's turn. Default: it leaves at the end of the tick.
   */
  readonly linger?: { readonly clock: Clock; readonly ms: number; readonly until?: (messages: number) => boolean }
}

interface Batch<Item, Result> {
  readonly items: Item[]
  messages: number
  bytes: number
  /** Set while the batch lingers. */
  cancelLinger: (() => void) | undefined
  readonly results: Deferred<readonly Result[] | undefined>
  /** `results` without its value. */
  readonly done: Promise<void>
}

/**
 * Gathers items, such as messages or acknowledgements, into batches, which leave in order. A batch goes on filling
 * while `inFlight` others are under way.
 */
export class Batcher<Item, Result = void> {
  private readonly limits: BatchLimits
  private readonly waiting: Batch<Item, Result>[] = []
  private readonly inFlight = new Set<Promise<void>>()
  private scheduled = false

  /** `send` resolves to a result for each item, in order, if `request` is used. */
  constructor(
    private readonly send: (batch: Item[]) => Promise<readonly Result[]> | Promise<void>,
    private readonly options: BatcherOptions<Item> = {},
  ) {
    const { messages = Infinity, bytes = Infinity, inFlight = Infinity } = options
    this.limits = { messages, bytes, inFlight }
  }

  /** Settles as `send` does for the item's batch. The batch's items share this promise, and may all ignore it. */
  add(item: Item): Promise<void> {
    return this.enqueue(item).done
  }

  /** As `add`, and resolves to the item's own result. */
  request(item: Item): Promise<Result> {
    const { items, results } = this.enqueue(item)
    const index = items.length - 1
    return results.promise.then((all) => all?.[index] as Result)
  }

  /**
   * Ends the linger and its timer, and calls `send` before it returns unless `inFlight` batches are under way.
   * Resolves when all that was added so far has settled. Never rejects.
   */
  async flush(): Promise<void> {
    const settled = Promise.allSettled([...this.inFlight, ...this.waiting.map(({ done }) => done)])
    for (const batch of this.waiting) endLinger(batch)
    this.sendReady()
    await settled
  }

  private enqueue(item: Item): Batch<Item, Result> {
    const { sizeOf, countOf, linger } = this.options
    const { limits } = this
    const messages = countOf?.(item) ?? 1
    const bytes = sizeOf?.(item) ?? 0
    let batch = this.waiting.at(-1)
    if (batch === undefined || batch.messages + messages > limits.messages || batch.bytes + bytes > limits.bytes) {
      if (batch !== undefined) endLinger(batch)
      batch = this.open()
    }
    batch.items.push(item)
    batch.messages += messages
    batch.bytes += bytes
    const isFull = batch.messages >= limits.messages || batch.bytes >= limits.bytes
    if (isFull || linger?.until?.(batch.messages)) endLinger(batch)
    this.schedule()
    return batch
  }

  private open(): Batch<Item, Result> {
    const results = deferred<readonly Result[] | undefined>()
    const done = results.promise.then(ignore)
    done.catch(ignore)
    const batch: Batch<Item, Result> = { items: [], messages: 0, bytes: 0, cancelLinger: undefined, results, done }
    const { linger } = this.options
    if (linger !== undefined && linger.ms > 0) {
      batch.cancelLinger = linger.clock.after(linger.ms, () => {
        batch.cancelLinger = undefined
        this.schedule()
      })
    }
    this.waiting.push(batch)
    return batch
  }

  private get canSend(): boolean {
    const next = this.waiting[0]
    return next !== undefined && next.cancelLinger === undefined && this.inFlight.size < this.limits.inFlight
  }

  private schedule(): void {
    if (this.scheduled || !this.canSend) return
    this.scheduled = true
    const later = this.options.linger === undefined ? nextTick : nextTurn
    later(() => {
      this.scheduled = false
      this.sendReady()
    })
  }

  private sendReady(): void {
    while (this.canSend) void this.sendBatch(this.waiting.shift() as Batch<Item, Result>)
  }

  private async sendBatch({ items, results, done }: Batch<Item, Result>): Promise<void> {
    this.inFlight.add(done)
    try {
      results.resolve((await this.send(items)) ?? undefined)
    } catch (error) {
      results.reject(error)
    }
    this.inFlight.delete(done)
    this.schedule()
  }
}

function endLinger(batch: { cancelLinger: (() => void) | undefined }): void {
  batch.cancelLinger?.()
  batch.cancelLinger = undefined
}
