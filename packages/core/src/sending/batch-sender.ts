import type { Channel, Subscription } from '../contracts/channel.js'
import type { Link, Session } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { deferred, ignore, onAbort, unlessAborted } from '../support/async.js'
import { backOff } from '../support/backoff.js'
import { Batcher } from '../support/batcher.js'
import { Deadlines } from '../support/deadlines.js'
import { hasCode, InvalidMessageError, SendError, type ErrorCode } from '../support/errors.js'
import type { ListNode } from '../support/linked-list.js'
import { messageOf } from '../support/text.js'
import type { ChannelTelemetry } from '../telemetry/channel-telemetry.js'
import { detached } from '../telemetry/scope.js'
import { markedAsOwn } from '../transport/identity.js'
import { wireSize, type Message } from '../transport/spi/message.js'
import type { SendResult, Transport } from '../transport/spi/transport.js'
import { KeyGroups, type KeyGroup } from './key-groups.js'
import type { QueuePosition } from './per-key-send-queue.js'
import type { Receipt } from './types.js'

class Pending {
  group: KeyGroup<Pending> | undefined
  settled = false
  deadline: ListNode | undefined
  /** How many times the message was sent without the broker saying that it did not store it. */
  unanswered = 0

  constructor(
    readonly message: Message,
    readonly resolve: (receipt: Receipt) => void,
    readonly reject: (error: Error) => void,
    /** Set only with `idempotentSends`, where a key's sends share a batch. */
    readonly position: QueuePosition | undefined,
  ) {}
}

type Item = Pending | KeyGroup<Pending>

const ADVICE = {
  durable: { unknown: 'It may have been stored: send it again with the same id.', rejected: 'It was not stored.' },
  transient: { unknown: 'It may have been delivered.', rejected: 'It was not sent.' },
} as const

/** After `throttled` the backoff starts this many steps further on, since a quota lasts longer than a broken socket. */
const THROTTLED_STEPS = 2

/** What a send rejects with when `withdraw` has taken it back. */
export const WITHDRAWN = new Error('the send was withdrawn')

/** Takes one channel's messages to its broker, or to the brokers of its migration. */
export interface ChannelSender {
  /** Both for the broker that is in use now. */
  readonly telemetry: ChannelTelemetry | undefined
  readonly outboxBroker: Transport
  send(message: Message, signal?: AbortSignal, position?: QueuePosition): Promise<Receipt>
}

/** Gets one route's messages stored on the broker: it batches, resends, and gives up after `sendTimeoutMs`. */
export class BatchSender implements ChannelSender {
  private readonly batcher: Batcher<Item>
  private readonly keyGroups: KeyGroups<Pending>
  private readonly deadlines: Deadlines<Pending>
  private lastError: unknown

  /** When `stopped` aborts, all that is pending rejects. */
  constructor(
    private readonly channel: Channel,
    /** The bus's own groups on the channel. */
    private readonly groups: readonly Subscription[],
    private readonly link: Link,
    private readonly runtime: Runtime,
    private readonly stopped: AbortSignal,
    readonly telemetry: ChannelTelemetry | undefined,
  ) {
    const { clock } = runtime
    const { transport } = link
    const { sendTimeoutMs } = transport.timing
    const flush = (items: Item[]): Promise<void> => this.flush(this.unpack(items))
    // A batch, and any socket that the adapter opens for it, belongs to none of its senders' traces.
    this.batcher = new Batcher(telemetry === undefined ? flush : (items) => detached(() => flush(items)), {
      ...transport.batch,
      sizeOf,
      countOf,
    })
    this.keyGroups = new KeyGroups(transport.batch, (group) => void this.batcher.add(group))
    this.deadlines = new Deadlines(clock, sendTimeoutMs, (pending) => {
      const last = this.lastError === undefined ? '' : ` (${messageOf(this.lastError)})`
      this.fail(pending, 'SEND_TIMEOUT', `no confirmation within ${sendTimeoutMs} ms${last}`, this.lastError)
    })
    stopped.addEventListener('abort', () => {
      for (const pending of this.deadlines.clear()) this.fail(pending, 'STOPPED', 'the bus stopped')
    })
  }

  get outboxBroker(): Transport {
    return this.link.transport
  }

  /**
   * With `idempotentSends` and a position, the message joins the batch of its key's waiting messages, and the key's
   * next send may start at once.
   */
  send(own: Message, signal?: AbortSignal, queued?: QueuePosition): Promise<Receipt> {
    const { name, capabilities } = this.link.transport
    const message = markedAsOwn(own, this.channel, name)
    const position = capabilities.idempotentSends ? queued : undefined
    const { promise, resolve, reject } = deferred<Receipt>()
    const pending = new Pending(message, resolve, reject, position)
    if (this.stopped.aborted) this.fail(pending, 'STOPPED', 'the bus stopped')
    this.failIfBehindFailure(pending)
    if (pending.settled) return promise
    pending.deadline = this.deadlines.add(pending)
    if (position === undefined || message.key === undefined) void this.batcher.add(pending)
    else this.joinKeyGroup(pending, message.key, position)
    return signal === undefined ? promise : promise.finally(this.failOnAbort(pending, signal))
  }

  /** Gives up on all that is pending, for a caller that sends it elsewhere. The sends behind them do not fail. */
  withdraw(): void {
    for (const pending of this.deadlines.clear()) {
      this.finish(pending)
      pending.reject(WITHDRAWN)
    }
  }

  private joinKeyGroup(pending: Pending, key: string, position: QueuePosition): void {
    pending.group = this.keyGroups.add(key, pending, wireSize(pending.message))
    // A message that was already sent waits for its own result, since the broker may have stored it.
    position.onFailureAhead = () => {
      if (pending.unanswered === 0) this.failIfBehindFailure(pending)
    }
    position.releaseNext()
  }

  private failOnAbort(pending: Pending, signal: AbortSignal): () => void {
    return onAbort(signal, () => this.fail(pending, 'SEND_ABORTED', 'its signal aborted', signal.reason))
  }

  /** A key's group goes on growing in the batcher, so the groups that no longer fit the limits go into a later batch. */
  private unpack(items: Item[]): Pending[] {
    if (items.every(isSingle)) return items
    const limits = this.link.transport.batch
    const batch: Pending[] = []
    let bytes = 0
    for (const item of items) {
      const size = sizeOf(item)
      if (batch.length > 0 && (batch.length + countOf(item) > limits.messages || bytes + size > limits.bytes)) {
        void this.batcher.add(item)
        continue
      }
      bytes += size
      if ('items' in item) {
        item.closed = true
        batch.push(...item.items)
      } else batch.push(item)
    }
    return batch
  }

  private async flush(batch: Pending[]): Promise<void> {
    const unsettled = (): Pending[] => (batch.every(isUnsettled) ? batch : (batch = batch.filter(isUnsettled)))
    // A send during `start()` has not failed just because the link is yet to connect.
    const { firstAttempt } = this.link
    if (firstAttempt !== undefined) await unlessAborted(firstAttempt, this.stopped).catch(ignore)
    for (let tries = 1; unsettled().length > 0; tries++) {
      if (tries > 1) this.telemetry?.retrying(unsettled().length)
      const throttled = await this.tryOnce(unsettled)
      for (const pending of unsettled()) this.failIfBehindFailure(pending)
      if (unsettled().length === 0) break
      this.report(this.lastError)
      await backOff(this.runtime.clock, throttled ? tries + THROTTLED_STEPS : tries, this.stopped)
    }
    // With nothing left to resend, only the link's pings can tell whether the broker is healthy.
    this.report(undefined)
  }

  /** Resolves to whether every message that is still unsettled was throttled. */
  private async tryOnce(unsettled: () => Pending[]): Promise<boolean> {
    let session: Session | undefined
    let throttled = false
    try {
      session = this.link.current()
      await session.provisioner.channel(this.channel)
      // Set up the bus's own groups first, or an event sent during `start()` or to an emptied broker would miss them.
      for (const group of this.groups) await session.provisioner.subscription(group)
      for (const pending of unsettled()) this.failIfBehindFailure(pending)
      const batch = unsettled()
      if (batch.length === 0) return false
      for (const pending of batch) pending.unanswered++
      const messages = batch.map(({ message }) => message)
      const results = await session.connection.send(this.channel, messages)
      // Count all rejections before settling any, so that sends behind a failed one report `rejected` and not
      // `unknown`.
      batch.forEach((pending, index) => {
        if (wasRejected(results[index])) pending.unanswered--
      })
      batch.forEach((pending, index) => this.settle(pending, results[index]))
      throttled = batch.every(({ settled }, index) => settled || results[index]?.status === 'throttled')
    } catch (error) {
      this.lastError = error
      if (hasCode(error, 'TOPOLOGY_CONFLICT', 'TOPOLOGY_MISSING', 'UNSUPPORTED')) {
        for (const pending of unsettled()) this.fail(pending, error.code, error.message, error)
      }
    }
    if (unsettled().length === 0) this.lastError = undefined
    else if (!throttled)
      for (const group of [undefined, ...this.groups]) session?.provisioner.forget(this.channel, group)
    if (!this.channel.transient) return throttled
    // A transient message that may have been sent is never resent, since no broker would drop the second copy.
    for (const pending of unsettled().filter(({ unanswered }) => unanswered > 0)) {
      this.fail(pending, 'SEND_INTERRUPTED', messageOf(this.lastError), this.lastError)
    }
    return throttled
  }

  private settle(pending: Pending, result: SendResult | undefined): void {
    if (result === undefined || pending.settled) return
    if ('cause' in result) {
      this.lastError = result.cause
      if (result.status === 'refused') this.fail(pending, 'SEND_REFUSED', messageOf(result.cause), result.cause)
      if (result.status === 'invalid') {
        this.fail(pending, 'SEND_REFUSED', messageOf(result.cause), result.cause, InvalidMessageError)
      }
      if (result.status === 'full') this.fail(pending, 'CHANNEL_FULL', 'its channel is at its cap', result.cause)
      return
    }
    const { id, key, type } = pending.message
    // After a resend, the duplicate that the broker reports may be this send's own first copy.
    const duplicate = result.status === 'duplicate' && pending.unanswered === 1
    this.finish(pending)
    this.telemetry?.stored(result.status === 'duplicate')
    pending.resolve({ id, stored: this.channel.transient !== true, duplicate })
    const { events } = this.runtime
    if (events.hasListeners('accepted')) events.emit('accepted', { contract: type, id, key, duplicate })
  }

  private failIfBehindFailure(pending: Pending): void {
    const ahead = pending.position?.failureAhead
    if (ahead !== undefined)
      this.fail(pending, 'PREDECESSOR_FAILED', 'an earlier message of its key failed', ahead.cause)
  }

  private fail(pending: Pending, code: ErrorCode, problem: string, cause?: unknown, Kind = SendError): void {
    if (pending.settled) return
    this.telemetry?.failed(code)
    this.finish(pending)
    const outcome = pending.unanswered > 0 ? 'unknown' : 'rejected'
    const advice = ADVICE[this.channel.transient ? 'transient' : 'durable'][outcome]
    const text = `Cannot send "${this.channel.contract}" to ${this.link.title}: ${problem.replace(/\.$/, '')}. ${advice}`
    const error = new Kind(code, text, { cause, outcome, id: pending.message.id })
    pending.reject(error)
    pending.position?.fail(error)
  }

  private finish(pending: Pending): void {
    pending.settled = true
    pending.deadline?.remove()
    if (pending.group !== undefined) this.keyGroups.settle(pending.group)
  }

  private report(error: unknown): void {
    this.runtime.health.report(this.link.component(`Sending "${this.channel.contract}"`), error)
  }
}

function isSingle(item: Item): item is Pending {
  return !('items' in item)
}

function isUnsettled({ settled }: Pending): boolean {
  return !settled
}

function sizeOf(item: Item): number {
  return 'items' in item ? item.bytes : wireSize(item.message)
}

function countOf(item: Item): number {
  return 'items' in item ? item.items.length : 1
}

function wasRejected(result: SendResult | undefined): boolean {
  return result !== undefined && 'cause' in result && result.status !== 'unknown'
}
