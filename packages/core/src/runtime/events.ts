import { isThenable } from '../support/async.js'
import type { SendError } from '../support/errors.js'
import type { Logger } from '../support/logger.js'
import type { DeadLetterReason } from '../transport/spi/message.js'
import type { Health } from './health.js'

/** Which message an event is about. */
export interface MessageInfo {
  readonly contract: string
  readonly id: string
  readonly key: string | undefined
}

/** Which delivery an event is about. */
export interface DeliveryInfo extends MessageInfo {
  /** Absent for a command and for a broadcast. */
  readonly group: string | undefined
  readonly attempt: number
}

/** Why messages of a key may have been handled out of order. Later releases may add causes. */
export type OrderRiskCause =
  /** A sender used the old broker after the cut: it has no `cutAt`, a later one, or a clock that is behind. */
  | 'late-sender'
  /** A sender used the new broker before the cut: it has no `migrating`, an earlier `cutAt`, or a clock that is ahead. */
  | 'early-sender'
  /** No process had this `cutAt` before it passed, so the senders switched one by one. */
  | 'unscheduled-cut'
  /** A group reached the new broker only after the cut. */
  | 'late-group'

/** What `bus.on` reports, by name. */
export interface BusEvents {
  /** The broker has stored a message that this bus sent. A transient one has only left. */
  accepted: MessageInfo & { readonly duplicate: boolean }
  /** A send rejected. */
  'send-failed': { readonly contract: string; readonly error: SendError }
  /** A message that is due has reached this process. Its handler has not run yet. */
  received: DeliveryInfo
  /** The handler succeeded. With `effectively-once`, its transaction has committed. */
  processed: DeliveryInfo
  /** The inbox or dedupe has seen this id, or it is a parked key's purged letter, so the handler did not run. */
  duplicate: DeliveryInfo
  /** The broker knows that this delivery is finished: it was processed, or its retry or dead letter is stored. */
  acknowledged: DeliveryInfo
  /** The handler failed, and will run again after `delayMs`. */
  retrying: DeliveryInfo & { readonly error: unknown; readonly delayMs: number }
  /** A dead letter was stored. */
  'dead-lettered': DeliveryInfo & { readonly reason: DeadLetterReason; readonly error: unknown }
  /** The message's key is parked, so the message was stored behind the key's dead letter and has not run. */
  parked: DeliveryInfo
  /** A request, or a transient or broadcast message, failed for good. These keep no dead letters. */
  dropped: DeliveryInfo & { readonly reason: DeadLetterReason; readonly error: unknown }
  /** A message came too late for its handler, or its retry would have. It has been dead-lettered or dropped. */
  expired: DeliveryInfo & { readonly expiresAt: Date }
  /** The lease ended while the handler ran. The message will come again. */
  'lease-lost': DeliveryInfo
  /** This subscription has missed messages, or may have: retention or a cap removed them, or its resources were deleted. */
  gap: { readonly contract: string; readonly group: string | undefined; readonly detail: string }
  /** The relay set aside a row of the outbox for a fault of its message. Later rows of its key wait behind it. */
  'set-aside': { readonly contract: string; readonly id: string | undefined; readonly error: unknown }
  /** A mistake in a migration may have let messages of a key run out of order. It is repeated once a minute at most. */
  'order-risk': {
    readonly contract: string
    readonly group: string | undefined
    readonly cause: OrderRiskCause
    readonly detail: string
  }
  /** The status changed, or a problem began or ended. */
  health: Health
}

export const EVENT_NAMES = Object.keys({
  accepted: true,
  'send-failed': true,
  received: true,
  processed: true,
  duplicate: true,
  'set-aside': true,
  acknowledged: true,
  retrying: true,
  'dead-lettered': true,
  parked: true,
  dropped: true,
  expired: true,
  'lease-lost': true,
  gap: true,
  'order-risk': true,
  health: true,
} satisfies Record<keyof BusEvents, true>)

export type Listener<Name extends keyof BusEvents> = (event: BusEvents[Name]) => unknown

/**
 * An event emitter. Unlike Node's, it keeps a listener that throws or rejects from affecting a message or the process.
 */
export class Events {
  private readonly listeners = new Map<keyof BusEvents, readonly Listener<never>[]>()

  constructor(private readonly logger: Logger) {}

  on<Name extends keyof BusEvents>(name: Name, listener: Listener<Name>): () => void {
    const current = (): readonly Listener<never>[] => this.listeners.get(name) ?? []
    const own: Listener<Name> = (event) => listener(event)
    this.listeners.set(name, [...current(), own])
    return () => {
      const others = current().filter((other) => other !== own)
      this.listeners.set(name, others)
    }
  }

  /** Lets a hot path skip building an event that nobody listens to. */
  hasListeners(name: keyof BusEvents): boolean {
    return this.listeners.has(name)
  }

  emit<Name extends keyof BusEvents>(name: Name, event: BusEvents[Name]): void {
    const listeners = this.listeners.get(name)
    if (listeners === undefined) return
    const report = (err: unknown): void => this.logger.error({ err, event: name }, 'A listener failed')
    for (const listener of listeners) {
      try {
        const result = listener(event as never)
        if (isThenable(result)) result.then(undefined, report)
      } catch (error) {
        report(error)
      }
    }
  }
}
