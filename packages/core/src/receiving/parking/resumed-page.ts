import type { Runtime } from '../../runtime/runtime.js'
import type { KeyLease, Letter, ResumedMessage } from '../../storage/parking.js'
import { ignore, lifetime, whenAborted } from '../../support/async.js'
import { Batcher } from '../../support/batcher.js'
import { sleep } from '../../support/clock.js'
import { LeaseDeadline } from '../../transport/kit/lease-deadline.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import { NEVER } from '../../transport/spi/message.js'

const RENEWALS_PER_LEASE = 4
/** The key's row is locked while they are deleted. */
const MAX_REMOVALS = 500
/** About the most that the store reads for a page. */
export const UNREAD_PAGE_BYTES = 512 * 1024
/** A rough allowance for a message's metadata and its job. */
const MESSAGE_OVERHEAD_BYTES = 2048

/** The delivery of a parked message. */
export interface ParkedDelivery extends Delivery {
  /**
   * Turns the message into a dead letter where it stands, and ends the lease, so that no later one runs. False if
   * another worker has the key by now.
   */
  fail(letter: Letter): Promise<boolean>
}

export interface LeaseTerms {
  readonly leaseMs: number
  /** When the lease was asked for, on the monotonic clock. */
  readonly askedAt: number
  /** Whether the lease ends in this process when its renewals fail. */
  readonly expires: boolean
}

/** The first messages of one resumed key, as deliveries that share the key's lease. */
export class ResumedPage {
  /** What it holds in memory, or may once it is read. */
  bytes = UNREAD_PAGE_BYTES
  private readonly life: AbortController
  private readonly deadline: LeaseDeadline
  private readonly removals: Batcher<string>
  private unsettled = 0
  private expired = false

  constructor(
    private readonly key: KeyLease,
    private readonly terms: LeaseTerms,
    closed: AbortSignal,
    private readonly runtime: Runtime,
  ) {
    this.life = lifetime(closed)
    // None is deleted after a failure, or the messages that stay would run again behind newer ones.
    let removed = Promise.resolve()
    const remove = (positions: string[]): Promise<void> => (removed = removed.then(() => key.remove(positions)))
    this.removals = new Batcher(remove, { inFlight: 1, messages: MAX_REMOVALS })
    const until = terms.expires ? terms.askedAt + terms.leaseMs : undefined
    const onExpired = (): void => this.expire()
    this.deadline = new LeaseDeadline({ clock: runtime.clock, onExpired, until, signal: this.life.signal })
  }

  /** Resolves when all deliveries are settled or the lease has ended, and the key is given back. */
  async deliver(limit: number, receive: (delivery: ParkedDelivery) => void): Promise<void> {
    const { signal } = this.life
    try {
      void this.keepRenewing()
      const messages = await this.key.read(limit)
      this.unsettled = messages.length
      this.bytes = messages.reduce((sum, { message }) => sum + message.body.length + MESSAGE_OVERHEAD_BYTES, 0)
      if (messages.length === 0 || !this.deadline.check() || signal.aborted) return
      for (const message of messages) receive(this.deliveryOf(message))
      await whenAborted(signal)
    } finally {
      this.life.abort()
      await this.removals.flush()
      // A lease that has run out is left to the next worker, which so learns that this one may have been blocked.
      if (!this.expired) await this.key.release()
    }
  }

  private deliveryOf({ position, message, ignoreExpiry }: ResumedMessage): ParkedDelivery {
    const settle = (): void => {
      if (--this.unsettled === 0) this.life.abort()
    }
    return {
      message: ignoreExpiry ? { ...message, expiresAt: NEVER } : message,
      brokerId: undefined,
      redeliveries: this.key.crashes,
      // Nothing more of the key comes until the whole page is settled.
      blocksKey: true,
      lease: this.life.signal,
      ack: () => {
        this.deadline.check()
        return this.removals.add(position).then(settle, (error: unknown) => {
          this.life.abort()
          throw error
        })
      },
      release: settle,
      fail: async (letter) => {
        const stored = await this.key.fail(position, letter)
        this.life.abort()
        return stored
      },
    }
  }

  private async keepRenewing(): Promise<void> {
    const { clock } = this.runtime
    const { leaseMs, expires } = this.terms
    const { signal } = this.life
    for (;;) {
      await sleep(clock, leaseMs / RENEWALS_PER_LEASE, signal, 'routine')
      if (signal.aborted) return
      const askedAt = clock.monotonic()
      const held = await this.key.renew().catch(ignore)
      if (held === false) this.expire()
      else if (held === true && expires) this.deadline.extend(askedAt + leaseMs)
    }
  }

  private expire(): void {
    this.expired = !this.life.signal.aborted
    this.life.abort()
  }
}
