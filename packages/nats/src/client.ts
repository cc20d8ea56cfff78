import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers'
import { Deadlines, deferred, ignore, type ConnectionContext, type Seat } from '@waybill/core/transport'
import { createInbox, type ApiError, type NatsConnection, type PubAck } from 'nats'
import { Denied, JetStreamError, lockedOut, NotDelivered, TooLarge } from './errors.js'
import { EMPTY, NO_BYTES, statusOf, textFrame, type Frame } from './frame.js'
import { Line, type Interest } from './line.js'
import type { Incoming } from './reader.js'
import { fits } from './wire.js'

const UTF8 = new TextDecoder()

/** Whoever waits for the body of a reply. Exactly one of the two is called, once. */
interface Asker {
  readonly resolve: (body: Uint8Array) => void
  readonly reject: (error: unknown) => void
}

interface Pending {
  readonly subject: string
  readonly deadline: Seat
  /** Cleared at the answer: V8 keeps a map's past entries for long, and this one leads to a whole batch of messages. */
  asker: Asker | undefined
}

/**
 * The NATS connection, with requests that share one reply subscription and one timer. Those of the `nats` package
 * cost a timer and several promises each.
 */
export class Client {
  /** The server's limit on headers and body together. */
  readonly maxPayload: number
  readonly serverVersion: string
  private readonly line: Line
  private readonly inbox: string
  private readonly denials = new EventEmitter<Record<string, [Denied]>>().setMaxListeners(0)
  private readonly asked = new Map<number, Pending>()
  private readonly deadlines: Deadlines<number>
  private requests = 0

  constructor(
    private readonly connection: NatsConnection,
    readonly context: ConnectionContext,
    readonly timeoutMs: number,
    private readonly inboxPrefix: string | undefined,
  ) {
    this.inbox = `${this.newInbox()}.`
    this.line = new Line(connection)
    this.maxPayload = connection.info?.max_payload ?? 0
    this.serverVersion = connection.info?.version ?? ''
    this.deadlines = new Deadlines(context.clock, timeoutMs, (request) => {
      const subject = this.subjectOf(request)
      this.take(request)?.reject(new Error(`no answer on ${subject} within ${timeoutMs} ms`))
    })
    this.listen(`${this.inbox}*`, (reply) => this.answer(reply))
    this.onDenial('subscription', `${this.inbox}*`, context.signal, (denial) => context.lost(lockedOut(denial)))
    this.hearDenials().catch(ignore)
    context.signal.addEventListener('abort', () => {
      this.deadlines.clear()
      this.abandon(new Error('the connection ended'))
    })
  }

  private get closed(): boolean {
    return this.context.signal.aborted || this.connection.isClosed()
  }

  newInbox(): string {
    return createInbox(this.inboxPrefix)
  }

  /** Until `signal` aborts. A request needs none of this: it fails by itself. */
  onDenial(
    operation: 'publish' | 'subscription',
    subject: string,
    signal: AbortSignal,
    listener: (denial: Denied) => void,
  ): void {
    if (signal.aborted) return
    const name = `${operation} ${subject}`
    this.denials.on(name, listener)
    signal.addEventListener('abort', () => this.denials.off(name, listener))
  }

  /** Sends without waiting for anything. On a closed connection it does nothing. */
  tell(subject: string, frame: Frame, reply?: string): void {
    if (!this.closed) this.line.publish(subject, frame, reply)
  }

  /** Hands what was sent to the socket now, and not at the end of this turn of the event loop. */
  flush(): void {
    if (!this.closed) this.line.flush()
  }

  /** Throws if the message cannot leave. */
  publish(subject: string, frame: Frame, reply?: string): void {
    if (this.closed) throw new NotDelivered('the connection is closed')
    if (!fits(frame, this.maxPayload)) {
      const size = `${frame.head.length} bytes of headers and ${frame.body.length} of body`
      throw new TooLarge(`${size} are too much for a server whose max_payload is ${this.maxPayload}`)
    }
    this.line.publish(subject, frame, reply)
  }

  /** Never throws: every failure goes to the asker. */
  ask(subject: string, frame: Frame, asker: Asker): void {
    try {
      this.publish(subject, frame, this.inbox + String(this.requests + 1))
      this.enter(subject, asker)
    } catch (error) {
      asker.reject(error)
    }
  }

  request(subject: string, frame: Frame): Promise<Uint8Array> {
    const reply = deferred<Uint8Array>()
    this.ask(subject, frame, reply)
    return reply.promise
  }

  /** Calls JetStream's API, as in `api('STREAM.INFO.orders')`. */
  async api<Response>(endpoint: string, request?: object): Promise<Response> {
    const frame = request === undefined ? EMPTY : textFrame(JSON.stringify(request))
    return readResponse(await this.request(`$JS.API.${endpoint}`, frame)) as Response
  }

  /** Resolves when the subject's stream has the message. */
  async store(subject: string, frame: Frame): Promise<PubAck> {
    return readPubAck(await this.request(subject, frame))
  }

  /** Of the subscribers with the same `queue`, one gets each message. */
  listen(subject: string, onMessage: (message: Incoming) => void, queue?: string): Interest {
    return this.line.subscribe(subject, onMessage, queue)
  }

  /** Ends a subscription, once all that the server had sent for it has arrived. Never rejects. */
  async drain(interest: Interest): Promise<void> {
    interest.withdraw()
    await this.roundTrip().catch(ignore)
    interest.end()
  }

  /**
   * Resolves when the server has read all that was sent before, and all that it had sent until then has arrived.
   * Rejects if it has denied a message on `subject` meanwhile.
   */
  async roundTrip(subject = 'PING'): Promise<void> {
    if (this.closed) throw new Error('the connection ended')
    const pong = deferred<Uint8Array>()
    const request = this.enter(subject, pong)
    this.line.ping().then(
      // A denial comes before the answer, but takes more steps on its way through the client.
      () => setImmediate(() => this.take(request)?.resolve(NO_BYTES)),
      (error: unknown) => this.take(request)?.reject(error),
    )
    await pong.promise
  }

  /** The server answers what is forbidden only with a notice to the whole connection. */
  private async hearDenials(): Promise<void> {
    for await (const { permissionContext } of this.connection.status()) {
      if (permissionContext === undefined) continue
      const { operation, subject } = permissionContext
      const denial = new Denied(
        `the NATS user may not ${operation === 'publish' ? operation : 'subscribe'} to ${subject}`,
      )
      if (operation === 'publish') this.abandon(denial, subject)
      this.denials.emit(`${operation} ${subject}`, denial)
    }
  }

  /** Fails the requests that wait for an answer: all of them, or those on one subject. */
  private abandon(error: Error, subject?: string): void {
    for (const [request, pending] of this.asked) {
      if (subject === undefined || pending.subject === subject) this.take(request)?.reject(error)
    }
  }

  private answer(reply: Incoming): void {
    const request = Number(reply.subject.slice(this.inbox.length))
    if (statusOf(reply).startsWith('503')) {
      const subject = this.subjectOf(request)
      this.take(request)?.reject(new NotDelivered(`nothing listens on ${subject}`))
    } else this.take(request)?.resolve(reply.body)
  }

  private enter(subject: string, asker: Asker): number {
    const request = ++this.requests
    this.asked.set(request, { subject, asker, deadline: this.deadlines.add(request) })
    return request
  }

  private subjectOf(request: number): string {
    return this.asked.get(request)?.subject ?? 'a subject'
  }

  private take(request: number): Asker | undefined {
    const pending = this.asked.get(request)
    if (pending === undefined) return undefined
    const { asker } = pending
    pending.asker = undefined
    pending.deadline.leave()
    this.asked.delete(request)
    return asker
  }
}

/** Throws unless a stream says that it has the message. Any subscriber to the subject could have replied. */
export function readPubAck(body: Uint8Array): PubAck {
  const ack = readResponse(body) as Partial<PubAck>
  if (typeof ack.stream !== 'string' || typeof ack.seq !== 'number') throw new Error('the reply is not from a stream')
  // Some 2.10 clusters call an id a duplicate, with no sequence, while the original is only proposed and may be dropped.
  if (ack.seq === 0) throw new Error('the stream has seen the id, but has not stored its message')
  return ack as PubAck
}

function readResponse(body: Uint8Array): object {
  const response = JSON.parse(UTF8.decode(body)) as { error?: ApiError }
  if (response.error === undefined) return response
  throw new JetStreamError(response.error.code, response.error.err_code ?? 0, response.error.description)
}
