import { channelOf, signatureOf, type Channel, type Subscription } from '../contracts/channel.js'
import { checkKind, type Contract } from '../contracts/contract.js'
import type { Encoded } from '../contracts/json.js'
import type { Link } from '../routing/link.js'
import { checkChannel, checkDelay } from '../routing/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import type { OutboxSend } from '../storage/outbox.js'
import type { Transaction } from '../storage/store.js'
import { lifetime, onAbort, promiseTry } from '../support/async.js'
import { SendError, WaybillError } from '../support/errors.js'
import { Sequencer, type Awaitable } from '../support/sequencer.js'
import { TimeLimit, type Cut } from '../support/time-limit.js'
import type { ChannelTelemetry } from '../telemetry/channel-telemetry.js'
import type { Operation } from '../telemetry/operation.js'
import type { Message } from '../transport/spi/message.js'
import { BatchSender } from './batch-sender.js'
import { buildEnvelope, parseSendOptions, unsendable, withCheckedHeaders, type SendRequest } from './envelope.js'
import { throughMiddleware } from './middleware.js'
import { writeToOutbox, type Outbox } from './outbox.js'
import { checkPayload, checkSize, encodePayload, type CheckedPayload } from './payload.js'
import { PerKeySendQueue, type QueuePosition } from './per-key-send-queue.js'
import { SendBuffer, type SendBufferLimits } from './send-buffer.js'
import type { Origin, OutgoingMessage, Receipt, SendMiddleware, SendOptions } from './types.js'

/** One channel's way out. */
interface Route {
  readonly channel: Channel
  /** A message's key is known only after its schema, which may be asynchronous, so calls queue here until then. */
  readonly admission: Sequencer
  readonly lines: PerKeySendQueue
  /** Each transaction has lines of its own. If one waited for another's insert, it could deadlock on a row lock. */
  readonly outboxLines: WeakMap<Transaction, PerKeySendQueue>
  readonly dispatcher: BatchSender
  readonly telemetry: ChannelTelemetry | undefined
}

export interface SenderSettings {
  readonly sendBuffer: SendBufferLimits
  readonly sendMiddleware: readonly SendMiddleware[]
  /** The bus's own groups, which must exist before it publishes their event. Default: none. */
  readonly groups?: readonly Subscription[]
}

/** The send pipeline: encode, validate, seal, wait for the key's turn, middleware, then the broker or the outbox. */
export class Sender {
  private readonly life = lifetime()
  private readonly routes = new Map<string, Route>()
  private readonly routeByContract = new WeakMap<Contract, Route>()
  private readonly buffer: SendBuffer
  /** For the user's own code, which would otherwise hold up the sends behind it for ever. */
  private readonly waits: TimeLimit
  private closed = false
  private reporting = false

  constructor(
    private readonly link: Link,
    private readonly runtime: Runtime,
    private readonly settings: SenderSettings,
    private readonly outbox: Outbox | undefined,
  ) {
    this.buffer = new SendBuffer(settings.sendBuffer)
    this.waits = new TimeLimit(runtime.transport.timing.sendTimeoutMs, {
      clock: runtime.clock,
      signal: this.life.signal,
    })
  }

  send(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    options: unknown,
    origin?: Origin,
  ): Promise<Receipt> {
    const receipt = this.carry(method, contract, payload, options, origin)
    this.runtime.transport.harness?.track(receipt, `a send of "${nameOf(contract)}"`)
    return receipt
  }

  /** Sends a message that has been through the pipeline before, on its way into the outbox. */
  async forward(channel: Channel, message: Message): Promise<void> {
    const { transport } = this.runtime
    const { dispatcher, telemetry } = this.routeTo(channel)
    const operation = telemetry?.relaying(message)
    try {
      // The row may have been written under other limits, or handed over from another broker.
      checkSize(channel, message.body, transport)
      if (message.dueAt !== undefined) checkDelay(channel, message.dueAt - message.sentAt, transport)
      await dispatcher.dispatch(message)
      operation?.succeed()
    } catch (error) {
      operation?.fail(error)
      // The relay would send it again, and a transient message is better lost than repeated.
      if (!(channel.transient && error instanceof SendError && error.outcome === 'unknown')) throw error
    }
  }

  /** Refuses new sends, and resolves when those under way have settled. */
  drain(): Promise<void> {
    this.closed = true
    return this.buffer.empty()
  }

  /** Rejects all that is under way. */
  abort(): void {
    this.closed = true
    this.life.abort()
  }

  private async carry(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    givenOptions: unknown,
    origin: Origin | undefined,
  ): Promise<Receipt> {
    let outbox: OutboxSend | undefined
    let reserved: number | undefined
    let operation: Operation | undefined
    try {
      checkKind(contract, method)
      if (this.closed) throw unsendable('STOPPED', contract, 'the bus has stopped')
      const route = this.routeOf(contract)
      operation = route.telemetry?.sending(goesToOutbox(givenOptions, origin), origin?.operation)
      const given = encodePayload(contract, payload, this.runtime.transport)
      const options = parseSendOptions(contract, givenOptions, origin)
      if (options.delayMs) checkDelay(route.channel, options.delayMs, this.runtime.transport)
      const bytes = given.body.length + headerUnits(options)
      this.buffer.reserve(contract, bytes)
      reserved = bytes
      outbox = options.tx && this.outbox?.beginSend(options.tx)
      const request = { contract, payload: given.json, options, origin, operation, outbox }
      const receipt = await this.admit(route, request, this.check(contract, given))
      operation?.succeed()
      return receipt
    } catch (cause) {
      operation?.fail(cause)
      throw this.failed(contract, cause)
    } finally {
      if (outbox !== undefined) await outbox.end()
      if (reserved !== undefined) this.buffer.free(reserved)
    }
  }

  /** A send that is aborted before its key is known still takes its place in line, so that none passes it. */
  private admit(route: Route, request: SendRequest, checked: Awaitable<CheckedPayload>): Awaitable<Receipt> {
    const { signal } = request.options
    if (signal === undefined) return route.admission.run(checked, (value) => this.enqueue(route, request, value))
    return new Promise((resolve, reject) => {
      let admitted = false
      const sent = promiseTry(() =>
        route.admission.run(checked, (value) => {
          admitted = true
          return this.enqueue(route, request, value)
        }),
      )
      const unlisten = onAbort(signal, () => {
        if (!admitted) reject(unsendable('SEND_ABORTED', request.contract, 'its signal aborted', signal.reason))
      })
      sent.finally(unlisten).then(resolve, reject)
    })
  }

  private check(contract: Contract, given: Encoded): Awaitable<CheckedPayload> {
    const checked = checkPayload(contract, given, this.runtime.transport)
    if (!(checked instanceof Promise)) return checked
    return this.waits.bound(checked, (cut) => {
      throw this.cutShort(cut, contract, 'its schema had not answered')
    })
  }

  private enqueue(route: Route, request: SendRequest, checked: CheckedPayload): Promise<Receipt> {
    const { contract, options, operation } = request
    const { signal, tx } = options
    const message = buildEnvelope(request, checked, this.runtime)
    operation?.describe(message)
    const { id, key, headers } = message
    const plain = this.settings.sendMiddleware.length === 0
    const payload = checked.value
    const proceed = (place: QueuePosition | undefined): Promise<Receipt> => {
      const store = (): Promise<Receipt> =>
        this.store(
          route,
          request,
          plain && options.headers === undefined ? message : withCheckedHeaders(contract, message),
          place,
        )
      return plain ? store() : this.wrapped({ contract, id, key, payload, headers }, store, signal)
    }
    const start = (place?: QueuePosition): Promise<Receipt> =>
      operation === undefined ? proceed(place) : operation.within(() => proceed(place))
    if (key === undefined) return start()
    return linesOf(route, tx).run(key, {
      start,
      behindFailure: (cause) =>
        unsendable('PREDECESSOR_FAILED', contract, 'an earlier message of its key failed', cause, id),
      abort: signal && {
        signal,
        error: () => unsendable('SEND_ABORTED', contract, 'its signal aborted', signal.reason, id),
      },
    })
  }

  /** Middleware that stalls is left behind. If it has not let the message through by then, it never can. */
  private wrapped(message: OutgoingMessage, store: () => Promise<Receipt>, signal?: AbortSignal): Promise<Receipt> {
    let result: Promise<Receipt> | undefined
    const once = (): Promise<Receipt> => (result ??= promiseTry(store))
    return this.waits.bound(
      throughMiddleware(this.settings.sendMiddleware, message, once, this.runtime.logger),
      (cut, reason) => {
        const error = this.cutShort(cut, message.contract, 'a middleware had not called next()', reason, message.id)
        return (result ??= Promise.reject(error))
      },
      signal,
    )
  }

  private cutShort(cut: Cut, contract: Contract, what: string, reason?: unknown, id?: string): SendError {
    if (cut === 'signal') return unsendable('SEND_ABORTED', contract, `${what} when its signal aborted`, reason, id)
    if (cut === 'scope') return unsendable('STOPPED', contract, `${what} when the bus stopped`, undefined, id)
    return unsendable('SEND_TIMEOUT', contract, `${what} when ${this.waits.ms} ms had passed`, undefined, id)
  }

  private store(
    { channel, dispatcher }: Route,
    request: SendRequest,
    sealed: Message,
    place: QueuePosition | undefined,
  ): Promise<Receipt> {
    const { tx, signal } = request.options
    const message = request.operation?.withTraceHeaders(sealed) ?? sealed
    return tx === undefined
      ? dispatcher.dispatch(message, signal, this.runtime.transport.capabilities.idempotentSends ? place : undefined)
      : writeToOutbox(request.outbox, channel, message, signal)
  }

  private routeOf(contract: Contract): Route {
    const known = this.routeByContract.get(contract)
    if (known !== undefined) return known
    const route = this.routeTo(channelOf(contract, this.runtime.namespace))
    this.routeByContract.set(contract, route)
    return route
  }

  private routeTo(channel: Channel): Route {
    checkChannel(channel, this.runtime.transport)
    const known = this.routes.get(signatureOf(channel))
    if (known !== undefined) return known
    const telemetry = this.runtime.telemetry?.channel(channel)
    const groups = this.settings.groups?.filter((group) => group.channel.name === channel.name) ?? []
    const route: Route = {
      channel,
      admission: new Sequencer(),
      outboxLines: new WeakMap(),
      lines: new PerKeySendQueue(),
      dispatcher: new BatchSender(channel, groups, this.link, this.runtime, this.life.signal, telemetry),
      telemetry,
    }
    this.routes.set(signatureOf(channel), route)
    return route
  }

  private failed(contract: Partial<Contract> | undefined, cause: unknown): unknown {
    if (!(cause instanceof WaybillError)) return cause
    const error = cause instanceof SendError ? cause : new SendError(cause.code, cause.message, { cause: cause.cause })
    // A listener whose own send fails at once would be called again, until the stack overflows.
    if (this.reporting) return error
    this.reporting = true
    this.runtime.events.emit('send-failed', { contract: nameOf(contract), error })
    this.reporting = false
    return error
  }
}

/** A JavaScript caller may have passed anything. */
function nameOf(contract: Partial<Contract> | undefined): string {
  return String(contract?.name)
}

/** Asked before the options are checked, so that a send that fails that check has its span too. */
function goesToOutbox(options: unknown, origin: Origin | undefined): boolean {
  return (origin?.tx ?? (options as SendOptions | null | undefined)?.tx) !== undefined
}

function linesOf({ lines, outboxLines }: Route, tx: Transaction | undefined): PerKeySendQueue {
  if (tx === undefined) return lines
  const own = outboxLines.get(tx) ?? new PerKeySendQueue()
  outboxLines.set(tx, own)
  return own
}

function headerUnits(options: SendOptions): number {
  return options.headers === undefined ? 0 : Object.entries(options.headers).join().length
}
