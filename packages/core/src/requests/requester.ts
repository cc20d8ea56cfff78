import { z } from 'zod'
import { checkKind } from '../contracts/check-kind.js'
import type { Contract } from '../contracts/contract.js'
import { newInstanceId } from '../contracts/names.js'
import type { QueryContract } from '../contracts/query.js'
import { formatReplyTo, replyIdOf, type Asker } from '../contracts/replies.js'
import type { Migrations } from '../migration/migrations.js'
import type { Link } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Route } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import { unsendable } from '../sending/errors.js'
import { snapshotOf } from '../sending/payload.js'
import type { Sender } from '../sending/sender.js'
import type { Origin } from '../sending/types.js'
import { ignore, onAbort } from '../support/async.js'
import { SendError, WaybillError } from '../support/errors.js'
import { duration, parseOptions } from '../support/options.js'
import type { ReceivedMessage } from '../transport/spi/message.js'
import { PendingCall } from './pending-call.js'
import { ReplyListener } from './reply-listener.js'
import { RequestError } from './request-error.js'

const DEFAULT_TIMEOUT_MS = 30_000

const requestOptions = z.strictObject({
  timeoutMs: duration.optional(),
  signal: z.instanceof(AbortSignal).optional(),
  id: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  correlationId: z.string().optional(),
  tx: z.never('a request cannot wait in the outbox, since its reply could not come before the commit').optional(),
})

/** The handler that asks through its `ctx`. */
interface From {
  readonly origin: Origin
  readonly run: AbortSignal
}

/** Takes every request of a bus: it listens for replies, sends the request, and waits for the one that answers it. */
export class Requester {
  private readonly asker: Asker
  private readonly listeners = new Map<Link, ReplyListener>()
  /** By the id that the reply will have. */
  private readonly calls = new Map<string, PendingCall>()
  private readonly underWay = new Set<Promise<unknown>>()
  private count = 0
  private closed = false

  constructor(
    private readonly sender: Sender,
    private readonly links: Links,
    private readonly migrations: Migrations,
    private readonly runtime: Runtime,
  ) {
    this.asker = { service: runtime.service, instance: newInstanceId() }
  }

  /** How many requests have not settled. `undefined` if this bus has never listened for a reply. */
  get waiting(): number | undefined {
    return this.listeners.size === 0 ? undefined : this.underWay.size
  }

  /** Starts to listen for replies on this broker, ahead of the first request. */
  listenOn(link: Link): Promise<void> {
    return this.listenerOn(link).start()
  }

  request(query: Contract, payload: unknown, options: unknown, from?: From): Promise<unknown> {
    const reply = this.traced(query, payload, options, from)
    this.underWay.add(reply)
    this.runtime.harness?.requesting?.(reply, from?.run)
    return reply.finally(() => this.underWay.delete(reply))
  }

  /** Refuses new requests, and resolves when those under way have settled. */
  async drain(): Promise<void> {
    this.closed = true
    await Promise.allSettled(this.underWay)
  }

  /** Rejects every request that is under way, and removes this process's reply queues. */
  async stop(closeDeadline: AbortSignal): Promise<void> {
    this.closed = true
    for (const call of this.calls.values()) call.giveUp('STOPPED', 'the bus stopped')
    await Promise.all([...this.listeners.values()].map((listener) => listener.stop(closeDeadline)))
  }

  private async traced(query: Contract, payload: unknown, options: unknown, from: From | undefined): Promise<unknown> {
    try {
      checkKind(query, 'request')
      if (this.closed) throw unsendable('STOPPED', query, 'the bus has stopped')
      const route = this.links.router.routeOf(query)
      const operation = this.sender.telemetryOf(route)?.requesting(from?.origin.operation)
      const ask = (): Promise<unknown> => this.ask(query as QueryContract, route, payload, options, from)
      if (operation === undefined) return await ask()
      const reply = operation.within(ask)
      reply.then(
        () => operation.succeed(),
        (error: unknown) => operation.fail(error),
      )
      return await reply
    } catch (error) {
      const isPlain = error instanceof WaybillError && !(error instanceof SendError || error instanceof RequestError)
      throw isPlain ? new SendError(error.code, error.message, { cause: error.cause }) : error
    }
  }

  private async ask(
    query: QueryContract,
    route: Route,
    given: unknown,
    options: unknown,
    from?: From,
  ): Promise<unknown> {
    const { clock } = this.runtime
    const {
      timeoutMs = DEFAULT_TIMEOUT_MS,
      signal,
      ...sendOptions
    } = options === undefined ? {} : parseOptions(requestOptions, options, `options to ask "${query.name}"`)
    const replyTo = formatReplyTo(this.asker, ++this.count)
    const call = new PendingCall(query, replyTo, clock.now() + timeoutMs)
    const aborted = (source: AbortSignal | undefined, why: string): (() => void) =>
      source === undefined ? ignore : onAbort(source, () => call.giveUp('REQUEST_ABORTED', why, source.reason))
    const cleanUps = [
      clock.after(timeoutMs, () => call.giveUp('REQUEST_TIMEOUT', `${timeoutMs} ms passed`)),
      aborted(signal, 'its signal aborted'),
      aborted(from?.run, 'its handler was interrupted'),
    ]
    const replyId = replyIdOf(replyTo)
    this.calls.set(replyId, call)
    try {
      let payload = given
      const starting = this.listenersFor(route, call.expiresAt).filter(({ listening }) => !listening)
      if (starting.length > 0 && !call.givenUp) {
        // The caller may change its payload while the listeners start.
        payload = snapshotOf(query, given, route.transport).json
        await Promise.race([Promise.all(starting.map((listener) => listener.start())), call.reply])
      }
      const own = options === undefined ? undefined : sendOptions
      if (!call.givenUp) call.sending(this.sender.send('request', query, payload, own, from?.origin, call))
      return await call.reply
    } finally {
      this.calls.delete(replyId)
      for (const cleanUp of cleanUps) cleanUp()
    }
  }

  /** A reply comes on the broker that its responder got the request from, which a migration's cut can change. */
  private listenersFor(route: Route, expiresAt: number): ReplyListener[] {
    const context = this.migrations.of(route)?.context
    if (context === undefined) return [this.listenerOn(this.links.of(route))]
    const { cut, from, to } = context
    const links = [cut.passed ? [] : from.link, expiresAt >= cut.at - 2 * cut.errorMs || cut.passed ? to.link : []]
    return links.flat().map((link) => this.listenerOn(link))
  }

  private listenerOn(link: Link): ReplyListener {
    const onReply = (reply: ReceivedMessage): void => this.calls.get(reply.id ?? '')?.answer(reply)
    const listener = this.listeners.get(link) ?? new ReplyListener(this.asker, link, onReply, this.runtime)
    this.listeners.set(link, listener)
    return listener
  }
}
