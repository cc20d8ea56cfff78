import type { Channel } from '../../contracts/channel.js'
import { WITHDRAWN, type BatchSender, type ChannelSender } from '../../sending/batch-sender.js'
import { unsendable } from '../../sending/errors.js'
import { PerKeySendQueue, type QueuePosition } from '../../sending/per-key-send-queue.js'
import type { Receipt } from '../../sending/types.js'
import { ignore, onAbort } from '../../support/async.js'
import { SendError, type ErrorCode } from '../../support/errors.js'
import { LinkedList, type ListNode } from '../../support/linked-list.js'
import type { ChannelTelemetry } from '../../telemetry/channel-telemetry.js'
import type { Message } from '../../transport/spi/message.js'
import type { Transport } from '../../transport/spi/transport.js'
import type { MigrationContext } from '../context.js'
import { EventCopies } from './event-copies.js'

/** A send that was called before the cut had passed, and has no confirmation that counts. */
interface Unconfirmed {
  readonly message: Message
  readonly signal: AbortSignal | undefined
  readonly position: QueuePosition | undefined
  readonly resolve: (receipt: Receipt | Promise<Receipt>) => void
  readonly reject: (error: unknown) => void
  /** Whether the old broker may have the message. */
  readonly tried: boolean
}

/** Sends one channel's messages to the old broker before the cut, and to the new one after it. */
export class CutoverSender implements ChannelSender {
  /** In the order of their calls. */
  private readonly unconfirmed = new LinkedList<Unconfirmed>()
  /** The unconfirmed sends on their way to the new broker, and later sends of their keys. */
  private readonly carried = new PerKeySendQueue()
  private readonly copies: EventCopies | undefined

  constructor(
    private readonly channel: Channel,
    private readonly onOld: BatchSender,
    private readonly onNew: BatchSender,
    private readonly context: MigrationContext,
  ) {
    if (channel.kind === 'event' && !channel.transient) this.copies = new EventCopies(channel, context)
    if (!channel.transient) void this.cutOnTime()
    onAbort(context.signal, () => {
      for (const send of this.unconfirmed.clear()) send.reject(this.failure('STOPPED', 'the bus stopped', send))
    })
  }

  get telemetry(): ChannelTelemetry | undefined {
    return (this.context.cut.startsOnOld(this.channel.ordered) ? this.onOld : this.onNew).telemetry
  }

  /** A relay must have passed the cut before it finds a row for the new broker, or that row could pass the old one's. */
  get outboxBroker(): Transport {
    return (this.context.cut.passedEverywhere ? this.onNew : this.onOld).outboxBroker
  }

  send(message: Message, signal?: AbortSignal, position?: QueuePosition): Promise<Receipt> {
    const { cut } = this.context
    const { ordered, transient } = this.channel
    const startsOnOld = cut.startsOnOld(ordered)
    // A transient message that may have been sent is never sent again, so none is carried to the new broker.
    if (startsOnOld && (transient === true || !cut.scheduled)) return this.onOld.send(message, signal, position)
    if (startsOnOld || (ordered && !cut.passed)) return this.sendBeforeCut(message, signal, position, startsOnOld)
    if (!ordered) return this.sendOnNew(message, signal)

    this.carryUnconfirmed()
    const isBehindCarried = message.key !== undefined && this.carried.has(message.key)
    return isBehindCarried ? this.carry(message, signal, position) : this.sendOnNew(message, signal, position)
  }

  private sendBeforeCut(
    message: Message,
    signal: AbortSignal | undefined,
    position: QueuePosition | undefined,
    tried: boolean,
  ): Promise<Receipt> {
    let unlisten = ignore
    const receipt = new Promise<Receipt>((resolve, reject) => {
      const send = { message, signal, position, resolve, reject, tried }
      const node: ListNode = this.unconfirmed.add(send)
      const fail = (error: unknown): void => {
        if (error !== WITHDRAWN && node.remove()) send.reject(error)
      }
      if (this.context.signal.aborted) fail(this.failure('STOPPED', 'the bus stopped', { message, tried: false }))
      else if (tried) {
        this.onOld.send(message, signal, position).then((confirmed) => {
          if (!(this.channel.ordered && this.context.cut.closed) && node.remove()) resolve(confirmed)
        }, fail)
      } else if (signal)
        unlisten = onAbort(signal, () => fail(this.failure('SEND_ABORTED', 'its signal aborted', send)))
    })
    return signal === undefined ? receipt : receipt.finally(() => unlisten())
  }

  private async cutOnTime(): Promise<void> {
    const { cut, signal } = this.context
    if (this.channel.ordered && (await cut.until(cut.closesAt, signal))) this.onOld.withdraw()
    if (await cut.until(cut.passesAt, signal)) this.carryUnconfirmed()
  }

  private carryUnconfirmed(): void {
    if (this.unconfirmed.size === 0) return
    this.onOld.withdraw()
    for (const { message, signal, position, resolve, tried } of this.unconfirmed.clear()) {
      const receipt = this.carry(message, signal, position)
      resolve(tried ? receipt.catch(rethrowAsUnknown) : receipt)
    }
  }

  private carry(message: Message, signal: AbortSignal | undefined, outer: QueuePosition | undefined): Promise<Receipt> {
    if (message.key === undefined) return this.sendOnNew(message, signal)
    const behindFailure = (cause: unknown): SendError =>
      this.failure('PREDECESSOR_FAILED', 'an earlier message of its key failed', { message, tried: false }, cause)
    const start = (position: QueuePosition): Promise<Receipt> =>
      outer?.failureAhead === undefined
        ? this.sendOnNew(message, signal, position)
        : Promise.reject(behindFailure(outer.failureAhead.cause))
    return this.carried.run(message.key, { start, behindFailure })
  }

  private sendOnNew(message: Message, signal: AbortSignal | undefined, position?: QueuePosition): Promise<Receipt> {
    const marked = this.channel.ordered ? { ...message, cutAt: this.context.cut.at } : message
    if (this.copies?.needed !== true) return this.onNew.send(marked, signal, position)
    return this.copies
      .send(message, signal)
      .then(() => this.onNew.send(marked, signal, position).catch(rethrowAsUnknown))
  }

  private failure(
    code: ErrorCode,
    problem: string,
    { message, tried }: Pick<Unconfirmed, 'message' | 'tried'>,
    cause?: unknown,
  ): SendError {
    const error = unsendable(code, { name: this.channel.contract }, problem, cause, message.id)
    return tried ? asUnknown(error) : error
  }
}

/** For a send that the old broker may have stored, whatever the new one says. */
function asUnknown(error: SendError): SendError {
  if (error.outcome === 'unknown') return error
  const text = `${error.message.replace(/ It was not stored\.$/, '')} The old broker may have stored it: send it again with the same id.`
  const Kind = error.constructor as typeof SendError
  return new Kind(error.code, text, { cause: error.cause, outcome: 'unknown', id: error.id })
}

function rethrowAsUnknown(error: unknown): never {
  throw error instanceof SendError ? asUnknown(error) : error
}
