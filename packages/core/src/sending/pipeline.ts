import type { Contract } from '../contracts/contract.js'
import { checkDelay } from '../routing/refusals.js'
import type { Route } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import { rootOf, type Transaction } from '../storage/store.js'
import { lifetime, onAbort, promiseTry } from '../support/async.js'
import { hasCode, SendError } from '../support/errors.js'
import { retry } from '../support/retry.js'
import { Sequencer, type Awaitable } from '../support/sequencer.js'
import { TimeLimit, type Cut } from '../support/time-limit.js'
import { parseContentType, type Message } from '../transport/spi/message.js'
import type { ChannelSender } from './batch-sender.js'
import { checkSize } from './body.js'
import { buildEnvelope, withCheckedHeaders, withTypeHeader, type SendRequest } from './envelope.js'
import { unsendable } from './errors.js'
import { throughMiddleware } from './middleware.js'
import { writeToOutbox } from './outbox.js'
import { checkPayload, type CheckedPayload, type Snapshot } from './payload.js'
import { PerKeySendQueue, type QueuePosition } from './per-key-send-queue.js'
import type { Receipt, SendMiddleware } from './types.js'

/**
 * The stages of a send on one route, in the order of the methods below: validate the payload, restore the order of
 * the calls, build the envelope and queue it by key, run the codec and the middleware, and store it in the outbox or on the broker.
 */
export class SendPipeline {
  /** A message's key is known only after its schema has run, which may be asynchronous. Calls wait here until then. */
  private readonly callOrder = new Sequencer()
  private readonly queue = new PerKeySendQueue()
  /** Each transaction has its own queue. A send that waited for another transaction's insert could deadlock on a row lock. */
  private readonly outboxQueues = new WeakMap<Transaction, PerKeySendQueue>()
  /** Bounds the user's schema, codec and middleware, which could otherwise hold up later sends for ever. */
  private readonly timeLimit: TimeLimit

  constructor(
    private readonly route: Route,
    readonly batches: ChannelSender,
    private readonly middleware: readonly SendMiddleware[],
    private readonly runtime: Runtime,
    stopped: AbortSignal,
  ) {
    this.timeLimit = new TimeLimit(route.transport.timing.sendTimeoutMs, { clock: runtime.clock, signal: stopped })
  }

  send(request: SendRequest, snapshot: Snapshot): Awaitable<Receipt> {
    const checked = checkPayload(request.contract, snapshot, this.route.transport)
    if (this.callOrder.passes(checked) && request.options.signal === undefined) return this.enqueue(request, checked)
    return this.inCallOrder(request, this.withinTimeLimit(request.contract, checked))
  }

  /** Sends an outbox row, which passed all other stages before it was written. */
  async forward(message: Message): Promise<void> {
    const { channel, transport } = this.route
    const operation = this.batches.telemetry?.relaying(message)
    try {
      // The row may have been written under other limits, or handed over from another broker.
      checkSize(channel, message, transport)
      if (message.dueAt !== undefined) checkDelay(channel, message.dueAt - message.sentAt, transport)
      await this.batches.send(message)
      operation?.succeed()
    } catch (error) {
      operation?.fail(error)
      // After an error the relay sends the row again, and a transient message is better lost than repeated.
      if (!(channel.transient && error instanceof SendError && error.outcome === 'unknown')) throw error
    }
  }

  private withinTimeLimit(contract: Contract, checked: Awaitable<CheckedPayload>): Awaitable<CheckedPayload> {
    if (!(checked instanceof Promise)) return checked
    return this.timeLimit.bound(checked, (cut) => {
      throw this.interrupted(cut, contract, 'its schema had not answered')
    })
  }

  /** A send that is aborted before its key is known still joins its key's queue, so that no later send passes it. */
  private inCallOrder(request: SendRequest, checked: Awaitable<CheckedPayload>): Awaitable<Receipt> {
    const { signal } = request.options
    if (signal === undefined) return this.callOrder.run(checked, (value) => this.enqueue(request, value))
    return new Promise((resolve, reject) => {
      let enqueued = false
      const sent = promiseTry(() =>
        this.callOrder.run(checked, (value) => {
          enqueued = true
          return this.enqueue(request, value)
        }),
      )
      const unlisten = onAbort(signal, () => {
        if (!enqueued) reject(unsendable('SEND_ABORTED', request.contract, 'its signal aborted', signal.reason))
      })
      sent.finally(unlisten).then(resolve, reject)
    })
  }

  private enqueue(request: SendRequest, checked: CheckedPayload): Promise<Receipt> {
    const { operation, question } = request
    const message = buildEnvelope(request, checked, this.runtime)
    operation?.describe(message)
    if (question !== undefined) question.id = message.id
    if (message.key !== undefined) return this.inKeyOrder(request, message, message.key, checked)
    return this.start(request, message, checked, undefined)
  }

  private inKeyOrder(request: SendRequest, message: Message, key: string, checked: CheckedPayload): Promise<Receipt> {
    const { contract } = request
    const { signal, tx } = request.options
    const { id } = message
    return this.queueOf(tx && rootOf(tx)).run(key, {
      start: (position) => this.start(request, message, checked, position),
      behindFailure: (cause) =>
        unsendable('PREDECESSOR_FAILED', contract, 'an earlier message of its key failed', cause, id),
      abort: signal && {
        signal,
        error: () => unsendable('SEND_ABORTED', contract, 'its signal aborted', signal.reason, id),
      },
    })
  }

  /** The codec runs in the key's turn, so that no later send of the key passes one that fails for a registry's outage. */
  private start(
    request: SendRequest,
    message: Message,
    checked: CheckedPayload,
    position: QueuePosition | undefined,
  ): Promise<Receipt> {
    const { operation } = request
    if (operation === undefined) return this.runCodec(request, message, checked, position)
    return operation.within(this.runCodec.bind(this, request, message, checked, position))
  }

  private runCodec(
    request: SendRequest,
    envelope: Message,
    { value, encode }: CheckedPayload,
    position: QueuePosition | undefined,
  ): Promise<Receipt> {
    if (encode === undefined) return this.runMiddleware(request, envelope, value, position)
    return this.untilEncoded(request, envelope.id, encode).then((body) => {
      const message = { ...envelope, contentType: parseContentType(request.contract.codec?.contentType), body }
      request.operation?.describe(message)
      return this.runMiddleware(request, message, value, position)
    })
  }

  private untilEncoded(
    { contract, options }: SendRequest,
    id: string,
    encode: () => Promise<Uint8Array>,
  ): Promise<Uint8Array> {
    let waiting: AbortController | undefined
    let outage: SendError | undefined
    let isOver = false
    const isOutage = (error: unknown): boolean => hasCode(error, 'CODEC_UNAVAILABLE')
    const encoding = encode().catch((error: unknown) => {
      if (isOver || !isOutage(error)) throw error
      outage = error as SendError
      waiting = lifetime()
      return retry(encode, { clock: this.runtime.clock, signal: waiting.signal, when: isOutage })
    })
    const giveUp = (cut: Cut, reason: unknown): never => {
      isOver = true
      waiting?.abort()
      if (cut !== 'time' || outage === undefined)
        throw this.interrupted(cut, contract, 'its codec had not answered', reason, id)
      throw new SendError(outage.code, outage.message, { cause: outage.cause, id })
    }
    return this.timeLimit.bound(encoding, giveUp, options.signal)
  }

  private runMiddleware(
    request: SendRequest,
    message: Message,
    payload: unknown,
    position: QueuePosition | undefined,
  ): Promise<Receipt> {
    if (this.middleware.length > 0) return this.storeThroughMiddleware(request, message, payload, position)
    const checked = request.options.headers === undefined ? message : withCheckedHeaders(request, message, this.runtime)
    return this.store(request, checked, position)
  }

  /** Once the time limit or the signal has failed the send, a late call of `next` stores nothing. */
  private storeThroughMiddleware(
    request: SendRequest,
    message: Message,
    payload: unknown,
    position: QueuePosition | undefined,
  ): Promise<Receipt> {
    const { contract, options } = request
    const { id, key, headers } = message
    let result: Promise<Receipt> | undefined
    const storeOnce = (): Promise<Receipt> =>
      (result ??= promiseTry(() => this.store(request, withCheckedHeaders(request, message, this.runtime), position)))
    return this.timeLimit.bound(
      throughMiddleware(this.middleware, { contract, id, key, payload, headers }, storeOnce, this.runtime.logger),
      (cut, reason) =>
        (result ??= Promise.reject(this.interrupted(cut, contract, 'a middleware had not called next()', reason, id))),
      options.signal,
    )
  }

  private store(request: SendRequest, envelope: Message, position: QueuePosition | undefined): Promise<Receipt> {
    const { tx, signal } = request.options
    const message = withTypeHeader(request.contract, request.operation?.withTraceHeaders(envelope) ?? envelope)
    return tx === undefined
      ? this.batches.send(message, signal, position)
      : writeToOutbox(request.outbox, this.route.channel, message, signal)
  }

  private queueOf(tx: Transaction | undefined): PerKeySendQueue {
    if (tx === undefined) return this.queue
    const queue = this.outboxQueues.get(tx) ?? new PerKeySendQueue()
    this.outboxQueues.set(tx, queue)
    return queue
  }

  private interrupted(cut: Cut, contract: Contract, what: string, reason?: unknown, id?: string): SendError {
    if (cut === 'signal') return unsendable('SEND_ABORTED', contract, `${what} when its signal aborted`, reason, id)
    if (cut === 'scope') return unsendable('STOPPED', contract, `${what} when the bus stopped`, undefined, id)
    return unsendable('SEND_TIMEOUT', contract, `${what} when ${this.timeLimit.ms} ms had passed`, undefined, id)
  }
}
