import type { Contract } from '../../contracts/contract.js'
import { isChannel, typeIn, wholeOf } from '../../contracts/shared-channel.js'
import type { DeliveryInfo } from '../../runtime/events.js'
import type { Clock } from '../../support/clock.js'
import type { ListNode } from '../../support/linked-list.js'
import { idScopeOf } from '../../transport/identity.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import type { Message } from '../../transport/spi/message.js'
import type { Defect } from '../execution/decode.js'
import type { Outcome } from '../execution/outcome.js'
import { expandedSizeOf } from '../execution/read-body.js'
import type { TypeHandler } from '../subscription/dispatch.js'
import type { Registration } from '../subscription/registration.js'
import { withDeduplicationId, withDefaults } from './foreign.js'

/** How far a sender's clock may be ahead before its due time counts as invalid. */
const CLOCK_SKEW_MS = 86_400_000

/** What to do with a delivery in the end: acknowledge it, or give it back to the broker. */
export type Disposition = 'ack' | 'release'

/** The core's state of one delivery, from its arrival until it is settled. */
export class Job {
  readonly contract: Contract
  readonly handler: TypeHandler['handler']
  /** On a channel: the type that the message names, and the name that the channel has for that. */
  readonly type: string | undefined
  readonly typeName: string | undefined
  /** On the monotonic clock. */
  readonly arrivedAt: number
  message: Message
  /** The number of the run that is next, or under way. */
  attempt: number
  /** When a retry in place may run, on the monotonic clock. */
  notBefore = 0
  /** Set when it is known before any run that the handler cannot take the message. */
  defect: Defect | undefined
  /** Set once `ack` has been called. From then on the lease no longer matters. */
  acknowledged = false
  /** Whether another copy of this message would have the same id. */
  hasStableId: boolean
  /** The message's own expiry, or else the contract's, which covers foreign messages. `Infinity` if there is neither. */
  readonly expiresAt: number
  /** When the handler may run. Absent if there is no reason to wait. */
  readonly dueAt: number | undefined
  /** Set once the `received` event is emitted. A message that comes back early and is deferred again has none. */
  reported = false
  /**
   * Set when a batch has taken the job before its key's turn. It resolves to `undefined` if the batch did not run the
   * job after all.
   */
  batched: Promise<Outcome | undefined> | undefined
  /** With `park-key`: a message of this job's key that was sent by this time may have been purged. */
  purgedUntil: number | undefined
  /** The job's entry in the list of `InFlightDeliveries`. */
  node: ListNode | undefined
  private knownSize: number | undefined
  private recalled = false
  private abandoned = false
  private cancellation: AbortController | undefined

  constructor(
    readonly delivery: Delivery,
    { contract, name, handler }: TypeHandler,
    private readonly registration: Pick<Registration, 'route' | 'subscription'>,
    private readonly clock: Clock,
  ) {
    this.contract = contract
    this.handler = handler
    const whole = wholeOf(contract)
    this.type = isChannel(whole) ? typeIn(whole, delivery.message) : undefined
    this.typeName = name
    this.arrivedAt = clock.monotonic()
    const received = contract.id === undefined ? withDeduplicationId(delivery.message) : delivery.message
    const id = received.id ?? delivery.brokerId
    this.message = withDefaults(received, id, this.type ?? contract.name, clock)
    this.hasStableId = id !== undefined
    this.attempt = (delivery.message.failedRuns ?? 0) + 1
    this.expiresAt = this.message.expiresAt ?? this.message.sentAt + (contract.expiresInMs ?? Infinity)
    // Waybill never delays an ordered message, and another producer's due time must not hold up a key.
    const dueAt = registration.route.channel.ordered ? undefined : this.message.dueAt
    this.defect = dueAt === undefined ? undefined : this.defectOfDueTime(dueAt)
    this.dueAt = this.defect === undefined ? dueAt : undefined
  }

  get info(): DeliveryInfo {
    const { id, key } = this.message
    return { contract: this.contract.name, group: this.registration.subscription.group, id, key, attempt: this.attempt }
  }

  /** The message's source, if its id is unique only within that source, as for another producer's CloudEvent. */
  get idSource(): string | undefined {
    const { channel, transport } = this.registration.route
    // Only Waybill sends requests, and a kept reply is found by the id alone.
    const isScoped = !channel.query && idScopeOf(this.message, channel, transport.name) === 'source'
    return isScoped ? this.message.source : undefined
  }

  /** The id under which an inbox or dedupe knows the message. Two types of a channel may use one id. */
  get typedId(): string {
    return this.type === undefined ? this.message.id : JSON.stringify([this.type, this.message.id])
  }

  /** The same for each copy of this message, and different for every other message of its subscription. */
  get identity(): string {
    const { idSource, typedId } = this
    return idSource === undefined ? typedId : JSON.stringify([idSource, typedId])
  }

  /** Whether the message is another group's redrive, on a log that all groups read. */
  get isForAnotherGroup(): boolean {
    const { onlyGroup } = this.message
    return onlyGroup !== undefined && onlyGroup !== this.registration.subscription.group
  }

  /** The most that a compressed body may expand to. */
  get maxBodyBytes(): number {
    const { channel, transport } = this.registration.route
    return transport.capabilities.maxBodyBytes[channel.kind]
  }

  /** What the message counts for in a batch. Worked out on first use, since that may take a decompression. */
  get expandedSize(): number {
    return (this.knownSize ??= expandedSizeOf(this.contract, this.message, this.maxBodyBytes))
  }

  get isDue(): boolean {
    return this.dueAt === undefined || this.dueAt <= this.clock.now()
  }

  get hasExpired(): boolean {
    return this.expiresAt !== Infinity && this.expiresAt <= this.clock.now()
  }

  /** Whether the lease is lost or the bus has stopped, so that the delivery must not be settled any more. */
  get lost(): boolean {
    return this.abandoned || (!this.acknowledged && this.delivery.lease.aborted)
  }

  /** Whether a new run or wait may begin. A run that is under way goes on when the job is only recalled. */
  get active(): boolean {
    return !this.recalled && !this.lost
  }

  /** Aborts when the job stops being `active`. Made on first use, since most jobs never wait. */
  get cancelSignal(): AbortSignal {
    this.cancellation ??= new AbortController()
    this.cancelIfInactive()
    return this.cancellation.signal
  }

  recall(): void {
    this.recalled = true
    this.cancelIfInactive()
  }

  abandon(): void {
    this.abandoned = true
    this.cancelIfInactive()
  }

  cancelIfInactive(): void {
    if (!this.active) this.cancellation?.abort()
  }

  private defectOfDueTime(dueAt: number): Defect | undefined {
    if (dueAt >= this.expiresAt) return { reason: 'expired', error: 'it expires before it is due' }
    if (dueAt <= this.clock.now() + this.registration.route.channel.retentionMs + CLOCK_SKEW_MS) return undefined
    return { reason: 'invalid-payload', error: `it is due at ${new Date(dueAt).toISOString()}, past the retention` }
  }
}
