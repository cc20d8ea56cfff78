import type { Channel, Subscription } from '../contracts/channel.js'
import type { Link, Session } from '../runtime/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { deferred, onAbort } from '../support/async.js'
import { backOff } from '../support/backoff.js'
import { Batcher } from '../support/batcher.js'
import { Deadlines } from '../support/deadlines.js'
import { hasCode, InvalidMessageError, SendError, type ErrorCode } from '../support/errors.js'
import type { Seat } from '../support/roster.js'
import { messageOf } from '../support/text.js'
import type { ChannelTelemetry } from '../telemetry/channel-telemetry.js'
import { detached } from '../telemetry/scope.js'
import { markedAsOwn } from '../transport/identity.js'
import { wireSize, type Message } from '../transport/message.js'
import type { SendResult } from '../transport/transport.js'
import type { Receipt } from './types.js'

interface Pending {
  readonly message: Message
  readonly resolve: (receipt: Receipt) => void
  readonly reject: (error: SendError) => void
  settled: boolean
  deadline: Seat | undefined
  /** How many copies have left without the broker saying that it did not store them. */
  unanswered: number
}

const ADVICE = {
  durable: { unknown: 'It may have been stored: send it again with the same id.', rejected: 'It was not stored.' },
  transient: { unknown: 'It may have been delivered.', rejected: 'It was not sent.' },
} as const

/** Gets one channel's messages stored: it batches, resends and gives up in bounded time. Order is not its concern. */
export class Dispatcher {
  private readonly batcher: Batcher<Pending>
  private readonly deadlines: Deadlines<Pending>
  private trouble: unknown

  /** When `stopped` aborts, all that is pending rejects. */
  constructor(
    private readonly channel: Channel,
    /** The bus's own groups on the channel. */
    private readonly groups: readonly Subscription[],
    private readonly link: Link,
    private readonly runtime: Runtime,
    private readonly stopped: AbortSignal,
    private readonly telemetry: ChannelTelemetry | undefined,
  ) {
    const { clock, transport } = runtime
    const { sendTimeoutMs } = transport.timing
    this.batcher = new Batcher(
      transport.batch,
      ({ message }) => wireSize(message),
      // A batch belongs to none of its senders' traces, and neither does what the adapter opens for it.
      telemetry === undefined ? (batch) => this.flush(batch) : (batch) => detached(() => this.flush(batch)),
    )
    this.deadlines = new Deadlines(clock, sendTimeoutMs, (pending) => {
      const last = this.trouble === undefined ? '' : ` (${messageOf(this.trouble)})`
      this.fail(pending, 'SEND_TIMEOUT', `no confirmation within ${sendTimeoutMs} ms${last}`, this.trouble)
    })
    stopped.addEventListener('abort', () => {
      for (const pending of this.deadlines.clear()) this.fail(pending, 'STOPPED', 'the bus stopped')
    })
  }

  dispatch(own: Message, signal?: AbortSignal): Promise<Receipt> {
    const message = markedAsOwn(own, this.channel, this.runtime.transport.name)
    const { promise, resolve, reject } = deferred<Receipt>()
    const pending: Pending = { message, resolve, reject, settled: false, deadline: undefined, unanswered: 0 }
    if (this.stopped.aborted) {
      this.fail(pending, 'STOPPED', 'the bus stopped')
      return promise
    }
    pending.deadline = this.deadlines.add(pending)
    this.batcher.add(pending)
    if (signal === undefined) return promise
    return promise.finally(
      onAbort(signal, () => this.fail(pending, 'SEND_ABORTED', 'its signal aborted', signal.reason)),
    )
  }

  private async flush(batch: Pending[]): Promise<void> {
    const unsettled = (): Pending[] => batch.filter(({ settled }) => !settled)
    for (let tries = 1; unsettled().length > 0; tries++) {
      if (tries > 1) this.telemetry?.retrying(unsettled().length)
      await this.tryOnce(unsettled)
      if (unsettled().length === 0) break
      this.report(this.trouble)
      await backOff(this.runtime.clock, tries, this.stopped)
    }
    // Once nothing is being resent, only the link's own checks can tell whether the broker is well.
    this.report(undefined)
  }

  private async tryOnce(unsettled: () => Pending[]): Promise<void> {
    let session: Session | undefined
    try {
      session = this.link.current()
      await session.provisioner.channel(this.channel)
      // During `start()`, or on a broker that came back empty, an event could otherwise leave before they exist.
      for (const group of this.groups) await session.provisioner.subscription(group)
      const batch = unsettled()
      if (batch.length === 0) return
      for (const pending of batch) pending.unanswered++
      const messages = batch.map(({ message }) => message)
      const results = await session.connection.send(this.channel, messages)
      batch.forEach((pending, index) => this.settle(pending, results[index]))
    } catch (error) {
      this.trouble = error
      if (hasCode(error, 'TOPOLOGY_CONFLICT', 'TOPOLOGY_MISSING', 'UNSUPPORTED')) {
        for (const pending of unsettled()) this.fail(pending, error.code, error.message, error)
      }
    }
    if (unsettled().length === 0) this.trouble = undefined
    else for (const group of [undefined, ...this.groups]) session?.provisioner.forget(this.channel, group)
    if (!this.channel.transient) return
    // No broker drops a second copy of a transient message, so it would run twice.
    for (const pending of unsettled().filter(({ unanswered }) => unanswered > 0)) {
      this.fail(pending, 'SEND_INTERRUPTED', messageOf(this.trouble), this.trouble)
    }
  }

  private settle(pending: Pending, result: SendResult | undefined): void {
    if (result === undefined || pending.settled) return
    if ('cause' in result) {
      this.trouble = result.cause
      if (result.status !== 'unknown') pending.unanswered--
      if (result.status === 'refused') this.fail(pending, 'SEND_REFUSED', messageOf(result.cause), result.cause)
      if (result.status === 'invalid') {
        this.fail(pending, 'SEND_REFUSED', messageOf(result.cause), result.cause, InvalidMessageError)
      }
      if (result.status === 'full') this.fail(pending, 'CHANNEL_FULL', 'its channel is at its cap', result.cause)
      return
    }
    const { id, key } = pending.message
    // After a resend, the copy that the broker already has may well be this send's own.
    const duplicate = result.status === 'duplicate' && pending.unanswered === 1
    this.finish(pending)
    this.telemetry?.stored(result.status === 'duplicate')
    pending.resolve({ id, stored: this.channel.transient !== true, duplicate })
    const { events } = this.runtime
    if (events.heard('accepted')) events.emit('accepted', { contract: this.channel.contract, id, key, duplicate })
  }

  private fail(pending: Pending, code: ErrorCode, problem: string, cause?: unknown, Kind = SendError): void {
    if (!pending.settled) this.telemetry?.failed(code)
    this.finish(pending)
    const outcome = pending.unanswered > 0 ? 'unknown' : 'rejected'
    const advice = ADVICE[this.channel.transient ? 'transient' : 'durable'][outcome]
    const text = `Cannot send "${this.channel.contract}" to ${this.link.title}: ${problem.replace(/\.$/, '')}. ${advice}`
    pending.reject(new Kind(code, text, { cause, outcome, id: pending.message.id }))
  }

  private finish(pending: Pending): void {
    pending.settled = true
    pending.deadline?.leave()
  }

  private report(error: unknown): void {
    this.runtime.health.report(`Sending "${this.channel.contract}"`, error)
  }
}
