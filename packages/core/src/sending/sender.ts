import { channelOf, signatureOf, type Channel } from '../contracts/channel.js'
import { checkKind, type Contract } from '../contracts/contract.js'
import { checkHeaders } from '../contracts/metadata.js'
import { validate, type Validated } from '../contracts/validate.js'
import type { Link } from '../runtime/link.js'
import { checkChannel } from '../runtime/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import { lifetime } from '../support/async.js'
import { SendError, WaybillError } from '../support/errors.js'
import { InOrder } from '../support/in-order.js'
import { messageOf } from '../support/text.js'
import type { Message } from '../transport/message.js'
import { Dispatcher } from './dispatcher.js'
import { encodeBody, parseSendOptions, seal, unsendable, type SendRequest } from './envelope.js'
import { KeyLines } from './key-lines.js'
import { throughMiddleware } from './middleware.js'
import { SendBuffer, type SendBufferLimits } from './send-buffer.js'
import type { Origin, Receipt, SendMiddleware } from './types.js'

/** One channel's way out. */
interface Route {
  /** A message's key is known only after its schema, which may be asynchronous, so calls queue here until then. */
  readonly admission: InOrder
  readonly lines: KeyLines
  readonly dispatcher: Dispatcher
}

export interface SenderSettings {
  readonly sendBuffer: SendBufferLimits
  readonly sendMiddleware: readonly SendMiddleware[]
}

/** The send pipeline: encode, validate, seal, wait for the key's turn, middleware, dispatch. */
export class Sender {
  private readonly life = lifetime()
  private readonly routes = new Map<string, Route>()
  private readonly routeByContract = new WeakMap<Contract, Route>()
  private readonly buffer: SendBuffer
  private closed = false

  constructor(
    private readonly link: Link,
    private readonly runtime: Runtime,
    private readonly settings: SenderSettings,
  ) {
    this.buffer = new SendBuffer(settings.sendBuffer)
  }

  async send(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    options: unknown,
    origin?: Origin,
  ): Promise<Receipt> {
    let reserved: number | undefined
    try {
      checkKind(contract, method)
      if (this.closed) throw unsendable('STOPPED', contract, 'the bus has stopped')
      const route = this.routeOf(contract)
      const body = encodeBody(contract, payload, this.runtime.transport)
      const request = { contract, body, options: parseSendOptions(contract, options), origin }
      const bytes = body.length + headerUnits(request)
      this.buffer.reserve(contract, bytes)
      reserved = bytes
      return await route.admission.pass(validate(contract, payload), (checked) => this.enqueue(route, request, checked))
    } catch (cause) {
      throw this.failed(contract, cause)
    } finally {
      if (reserved !== undefined) this.buffer.free(reserved)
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

  private enqueue({ lines, dispatcher }: Route, request: SendRequest, checked: Validated): Promise<Receipt> {
    const { contract, options } = request
    const { signal } = options
    const message = seal(request, checked, this.runtime)
    const { id, key, headers } = message
    const store = (): Promise<Receipt> => dispatcher.dispatch(withSoundHeaders(contract, message), signal)
    const { sendMiddleware } = this.settings
    const payload = checked.valid ? checked.value : undefined
    const go =
      sendMiddleware.length === 0
        ? store
        : () => throughMiddleware(sendMiddleware, { contract, id, key, payload, headers }, store, this.runtime.logger)
    if (key === undefined) return go()
    return lines.run(key, {
      go,
      behindFailure: (cause) =>
        unsendable('PREDECESSOR_FAILED', contract, 'an earlier message of its key failed', cause, id),
      abort: signal && {
        signal,
        error: () => unsendable('SEND_ABORTED', contract, 'its signal aborted', signal.reason, id),
      },
    })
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
    const route = this.routes.get(signatureOf(channel)) ?? {
      admission: new InOrder(),
      lines: new KeyLines(),
      dispatcher: new Dispatcher(channel, this.link, this.runtime, this.life.signal),
    }
    this.routes.set(signatureOf(channel), route)
    return route
  }

  private failed(contract: Partial<Contract> | undefined, cause: unknown): unknown {
    if (!(cause instanceof WaybillError)) return cause
    const error = cause instanceof SendError ? cause : new SendError(cause.code, cause.message, { cause: cause.cause })
    this.runtime.events.emit('send-failed', { contract: String(contract?.name), error })
    return error
  }
}

function headerUnits({ options }: SendRequest): number {
  return options.headers === undefined ? 0 : Object.entries(options.headers).join().length
}

/** Checked last, since middleware may have added some. */
function withSoundHeaders(contract: Contract, message: Message): Message {
  try {
    checkHeaders(message.headers)
    return message
  } catch (cause) {
    throw unsendable('INVALID_METADATA', contract, messageOf(cause), cause, message.id)
  }
}
