import { randomUUID } from 'node:crypto'
import type { Subscription } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import { checkIdentifier } from '../../contracts/metadata.js'
import type { DeliveryInfo } from '../../runtime/events.js'
import type { Clock } from '../../support/clock.js'
import type { ListNode } from '../../support/linked-list.js'
import { messageOf } from '../../support/text.js'
import { idScopeOf, UNKNOWN_SOURCE } from '../../transport/identity.js'
import type { Delivery } from '../../transport/spi/consumer.js'
import type { Message, ReceivedMessage } from '../../transport/spi/message.js'
import type { Decoded, Defect } from '../execution/decode.js'
import type { Registration } from '../subscription/registration.js'

/** Marks an id that only stands in for the contract's, so that the real one is worked out after a redrive. */
const PLACEHOLDER_ID = 'waybill-unidentified:'

/** How far a sender's clock may be ahead before its due time counts as nonsense. */
const CLOCK_SKEW_MS = 86_400_000

/** Fills in what a foreign producer left out. */
export function withDefaults(
  message: ReceivedMessage,
  id: string | undefined,
  type: string,
  clock: Pick<Clock, 'now'>,
): Message {
  if (isComplete(message)) return message
  return {
    ...message,
    id: message.id ?? id ?? PLACEHOLDER_ID + randomUUID(),
    type: message.type ?? type,
    source: message.source ?? UNKNOWN_SOURCE,
    idScope: message.idScope ?? idScopeBeforeDefaults(message),
    sentAt: message.sentAt ?? clock.now(),
  }
}

/** A retry's or dead letter's copy could not tell which of its attributes were filled in, so the copy states its scope. */
function idScopeBeforeDefaults({ id, type, source }: ReceivedMessage): Message['idScope'] {
  if (source === undefined) return undefined
  if (id === undefined) return 'contract'
  return type === undefined ? 'source' : undefined
}

function isComplete(message: ReceivedMessage): message is Message {
  const { id, type, source, sentAt } = message
  return id !== undefined && type !== undefined && source !== undefined && sentAt !== undefined
}

/** One delivery, from its arrival until it is settled. */
export class Job {
  /** On the monotonic clock. */
  readonly arrivedAt: number
  message: Message
  /** The number of the run that is next, or under way. */
  attempt: number
  /** For a retry in place: when it may run, on the monotonic clock. */
  notBefore = 0
  /** Set when it is known before any run that the handler cannot take the message. */
  defect: Defect | undefined
  /** Set once `ack` has been called. From then on the lease no longer matters. */
  acknowledged = false
  /** Whether another copy of this message would have the same id. */
  hasStableId: boolean
  /** By the message, or else by the contract, which covers foreign messages. `Infinity` if it never expires. */
  readonly expiresAt: number
  /** When the handler may run. Absent if there is no reason to wait. */
  readonly dueAt: number | undefined
  /** Set once `received` is reported, which it never is for a message that is only passing through on its long wait. */
  reported = false
  /** Its place among the jobs that are held. */
  node: ListNode | undefined
  private readonly subscription: Subscription
  private recalled = false
  private abandoned = false
  private cancellation: AbortController | undefined

  constructor(
    readonly delivery: Delivery,
    { subscription, contract }: Pick<Registration, 'subscription' | 'contract'>,
    private readonly clock: Clock,
    private readonly transport: string,
  ) {
    this.subscription = subscription
    this.arrivedAt = clock.monotonic()
    const id = delivery.message.id ?? delivery.brokerId
    this.message = withDefaults(delivery.message, id, subscription.channel.contract, clock)
    this.hasStableId = id !== undefined
    this.attempt = (delivery.message.failedRuns ?? 0) + 1
    this.expiresAt = this.message.expiresAt ?? this.message.sentAt + (contract.expiresInMs ?? Infinity)
    // Waybill never delays an ordered message, and another producer's due time must not hold up a key.
    const dueAt = subscription.channel.ordered ? undefined : this.message.dueAt
    this.defect = dueAt === undefined ? undefined : this.defectOfWaiting(dueAt)
    this.dueAt = this.defect === undefined ? dueAt : undefined
  }

  get info(): DeliveryInfo {
    const { channel, group } = this.subscription
    return { contract: channel.contract, group, id: this.message.id, key: this.message.key, attempt: this.attempt }
  }

  /** The source within which alone the id is unique, as for another producer's CloudEvent. */
  get idSource(): string | undefined {
    const { message, subscription, transport } = this
    return idScopeOf(message, subscription.channel, transport) === 'source' ? message.source : undefined
  }

  /** The same for each copy of this message, and different for every other message of its subscription. */
  get identity(): string {
    const { idSource, message } = this
    return idSource === undefined ? message.id : JSON.stringify([idSource, message.id])
  }

  /** Whether this is another group's redrive, on a log that all groups read. */
  get isForAnotherGroup(): boolean {
    return this.message.onlyGroup !== undefined && this.message.onlyGroup !== this.subscription.group
  }

  get isDue(): boolean {
    return this.dueAt === undefined || this.dueAt <= this.clock.now()
  }

  get hasExpired(): boolean {
    return this.expiresAt !== Infinity && this.expiresAt <= this.clock.now()
  }

  /** Whether nothing may be settled any more. */
  get lost(): boolean {
    return this.abandoned || (!this.acknowledged && this.delivery.lease.aborted)
  }

  /** Whether anything new may be started. */
  get active(): boolean {
    return !this.recalled && !this.lost
  }

  /** Aborts when the job is no longer wanted. Made on first use, since most jobs never wait. */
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

  /** Ends the job's waits if it is no longer wanted. */
  cancelIfInactive(): void {
    if (!this.active) this.cancellation?.abort()
  }

  /** Whether this is a foreign message whose id or key the contract can work out. */
  isAnonymous(contract: Contract): boolean {
    const { key } = this.delivery.message
    return (
      (contract.id !== undefined && this.ownId === undefined) || (key === undefined && contract.orderBy !== undefined)
    )
  }

  /** Gives a foreign message the id and key that a Waybill sender would have. */
  identify(contract: Contract, decoded: Decoded): void {
    try {
      if ('reason' in decoded) this.defect = decoded
      else this.derive(contract, decoded.payload)
    } catch (error) {
      this.defect = { reason: 'invalid-payload', error: messageOf(error) }
    }
    if (this.defect === undefined || contract.id === undefined || this.delivery.message.id !== undefined) return
    if (this.message.id === this.delivery.brokerId)
      this.message = { ...this.message, id: PLACEHOLDER_ID + this.message.id }
  }

  private get ownId(): string | undefined {
    const { id } = this.delivery.message
    return id?.startsWith(PLACEHOLDER_ID) ? undefined : id
  }

  private derive(contract: Contract, payload: unknown): void {
    const { key } = this.delivery.message
    this.message = {
      ...this.message,
      id: this.ownId ?? (contract.id ? checkIdentifier(contract.id(payload), 'id') : this.message.id),
      key: key ?? (contract.orderBy && checkIdentifier(contract.orderBy(payload), 'key from orderBy')),
    }
    this.hasStableId ||= contract.id !== undefined
  }

  private defectOfWaiting(dueAt: number): Defect | undefined {
    if (dueAt >= this.expiresAt) return { reason: 'expired', error: 'it expires before it is due' }
    if (dueAt <= this.clock.now() + this.subscription.channel.retentionMs + CLOCK_SKEW_MS) return undefined
    return { reason: 'invalid-payload', error: `it is due at ${new Date(dueAt).toISOString()}, past the retention` }
  }
}
