/** Bytes that the server may send for one request. */
export interface Grant {
  readonly bytes: number
  /** Call it once, when those bytes have arrived or will not come. */
  release(): void
}

interface Waiter {
  readonly bytes: number
  readonly resolve: (grant: Grant) => void
}

// Shares of `max_pending`. The rest is left for what cannot be budgeted: replies, and transient messages.
const EVEN_SHARE = 1 / 16
const EXTRA_SHARE = 1 / 16
const QUEUED_SHARE = 3 / 16

/** Without this limit, the first subscription's pulls would hold the even shares of all later subscriptions. */
const LARGEST_EVEN_BYTES = 64 * 1024

/** The part of the free extra bytes that one pull may take. */
const EXTRA_PART = 1 / 16

/**
 * Limits the bytes that one connection has asked for and not yet received, since the server cuts off a client that it
 * owes more than `max_pending`.
 *
 * A pull that waits for messages may hold its bytes for seconds, so nothing ever waits for those bytes: such a pull
 * gets what is free, if only one byte. A request for messages that are known to be there is answered at once, so such
 * requests queue for bytes of their own.
 */
export class ByteBudget {
  /** The bytes of all queued requests so far, which the server has sent or tried to. */
  requestedBytes = 0
  private evenBytes = 0
  private extraBytes = 0
  private queuedBytes = 0
  /** Negative after a `resize` to less than is in use. */
  private readonly free = { even: 0, extra: 0, queued: 0 }
  /** Waiting requests by owner. The map's order is the order of turns. */
  private readonly queues = new Map<object, Waiter[]>()
  private pullers = 0

  /** `ping` resolves once the server has stopped counting the bytes that have arrived. */
  constructor(
    maxPendingBytes: number,
    private readonly ping: () => Promise<void>,
  ) {
    this.resize(maxPendingBytes)
  }

  /** The most that one queued request should ask for, unless a single message needs more. */
  get usualBytes(): number {
    return Math.floor(this.queuedBytes / 4)
  }

  resize(maxPendingBytes: number): void {
    const { free, evenBytes, extraBytes, queuedBytes } = this
    this.evenBytes = Math.floor(maxPendingBytes * EVEN_SHARE)
    this.extraBytes = Math.floor(maxPendingBytes * EXTRA_SHARE)
    this.queuedBytes = Math.floor(maxPendingBytes * QUEUED_SHARE)
    free.even += this.evenBytes - evenBytes
    free.extra += this.extraBytes - extraBytes
    free.queued += this.queuedBytes - queuedBytes
    this.serve()
  }

  /** Registers `count` more pull loops that call `take`, until `signal` aborts. */
  join(count: number, signal: AbortSignal): void {
    if (signal.aborted) return
    this.pullers += count
    signal.addEventListener('abort', () => (this.pullers -= count))
  }

  /** For a pull that may wait: an even share, and as much more of `wanted` as can be spared. */
  take(wanted: number): Grant {
    const { free } = this
    const share = Math.floor(this.evenBytes / Math.max(1, this.pullers))
    const even = Math.max(0, Math.min(share, LARGEST_EVEN_BYTES, free.even))
    const extra = Math.max(0, Math.min(wanted - even, Math.floor(free.extra * EXTRA_PART)))
    free.even -= even
    free.extra -= extra
    return {
      // To the server, 0 means no limit. No message fits in one byte.
      bytes: Math.max(1, even + extra),
      release: () => {
        free.even += even
        free.extra += extra
      },
    }
  }

  /** For a request that is answered at once. Owners take turns. A request above the budget's size goes alone. */
  queue(owner: object, bytes: number): Promise<Grant> {
    return new Promise((resolve) => {
      const waiters = this.queues.get(owner) ?? []
      waiters.push({ bytes, resolve })
      this.queues.set(owner, waiters)
      this.serve()
    })
  }

  private serve(): void {
    const { free } = this
    for (const [owner, waiters] of this.queues) {
      const [first] = waiters
      if (first === undefined || free.queued < Math.min(first.bytes, this.queuedBytes)) return
      waiters.shift()
      this.queues.delete(owner)
      if (waiters.length > 0) this.queues.set(owner, waiters)
      const { bytes, resolve } = first
      free.queued -= bytes
      this.requestedBytes += bytes
      const release = (): void => {
        free.queued += bytes
        this.serve()
      }
      // The server counts bytes until its write returns, which can be after they arrive. The budget leaves a margin for
      // that, but a request above the budget's size has none, and so waits for a ping.
      resolve({
        bytes,
        release: bytes <= this.queuedBytes ? release : () => void this.ping().then(release, release),
      })
    }
  }
}
