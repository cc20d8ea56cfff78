import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers'
import { Deadlines, deferred, ignore, type ConnectionContext, type ListNode } from '@waybill/core/transport'
import { createInbox, type ApiError, type PubAck } from 'nats'
import { ByteBudget } from './byte-budget.js'
import { Denied, JetStreamError, missingPermission, NotDelivered, TooLarge } from '../errors.js'
import { EMPTY, NO_BYTES, statusOf, textFrame, type Frame } from './message.js'
import type { Interest, ServerConnection } from './server-connection.js'
import { assumedMaxPending } from './max-pending.js'
import type { Settings } from '../options.js'
import type { Incoming } from './reader.js'
import { describeServer, type ServerFacts } from './server.js'
import { fits } from '../wire.js'

const UTF8 = new TextDecoder()

/** Whoever waits for the body of a reply. Exactly one of the two is called, once. */
interface Asker {
  readonly resolve: (body: Uint8Array, head?: string) => void
  readonly reject: (error: unknown) => void
}

interface Pending {
  readonly subject: string
  readonly line: ServerConnection
  readonly deadline: ListNode
  /** Cleared at the answer: V8 keeps a map's past entries for long, and this one leads to a whole batch of messages. */
  asker: Asker | undefined
}

/** A subscription to `prefix.*` on one connection. */
export interface Inbox {
  readonly prefix: string
  readonly interest: Interest
  /** False once the client has moved to another connection. */
  isCurrent(): boolean
}

interface ListenOptions {
  /** Of the subscribers with the same queue, one gets each message. */
  readonly queue?: string | undefined
  /** Called after a move to another connection during which messages may have been missed. */
  readonly onGap?: () => void
}

/** A subscription that follows the client from one connection to the next. */
interface Listening extends ListenOptions {
  readonly subject: string
  readonly onMessage: (message: Incoming) => void
  readonly interests: Map<ServerConnection, Interest>
}

/**
 * The NATS connection, with requests that share one reply subscription and one timer. Those of the `nats` package
 * cost a timer and several promises each.
 */
export class Client {
  /** The server's limit on headers and body together. */
  readonly maxPayload: number
  readonly server: ServerFacts
  readonly timeoutMs: number
  /** What the subjects of JetStream's API start with. */
  readonly apiPrefix: string
  readonly budget: ByteBudget
  /** The current line, and any that it has replaced and that are still open. */
  private readonly lines = new Set<ServerConnection>()
  private readonly listenings = new Set<Listening>()
  private inbox = ''
  private readonly denials = new EventEmitter<Record<string, [Denied]>>().setMaxListeners(0)
  private readonly asked = new Map<number, Pending>()
  private readonly deadlines: Deadlines<number>
  private requests = 0

  constructor(
    private line: ServerConnection,
    readonly context: ConnectionContext,
    readonly settings: Settings,
  ) {
    const { requestTimeoutMs: timeoutMs, domain, apiPrefix = '$JS.API' } = settings
    this.server = describeServer(line.connection.info, settings)
    this.maxPayload = line.connection.info?.max_payload ?? 0
    this.timeoutMs = timeoutMs
    this.apiPrefix = domain === undefined ? apiPrefix : `$JS.${domain}.API`
    this.budget = new ByteBudget(assumedMaxPending(settings), () => this.ping())
    this.deadlines = new Deadlines(context.clock, timeoutMs, (request) => {
      const subject = this.subjectOf(request)
      this.take(request)?.reject(new Error(`no answer on ${subject} within ${timeoutMs} ms`))
    })
    this.moveTo(line)
    context.signal.addEventListener('abort', () => {
      this.deadlines.clear()
      this.abandon(new Error('the connection ended'))
    })
  }

  /** While a restart in lame duck mode is awaited, this is true for a time. */
  get closed(): boolean {
    return this.context.signal.aborted || this.line.connection.isClosed()
  }

  /** From the current connection. */
  get bytesRead(): number {
    return this.line.bytesRead
  }

  /** Sends on `line` from now on. Answers to what was sent before still arrive on the line that it replaces. */
  moveTo(line: ServerConnection): void {
    const { context } = this
    if ((line.connection.info?.max_payload ?? 0) < this.maxPayload)
      throw new Error('the next server has a lower max_payload')
    const overlaps = !this.closed
    const inbox = `${this.newInbox()}.`
    this.line = line
    this.inbox = inbox
    this.lines.add(line)
    line.subscribe(`${inbox}*`, { onMessage: (reply) => this.answer(Number(reply.subject.slice(inbox.length)), reply) })
    this.onDenial('subscription', `${inbox}*`, context.signal, (denial) => context.lost(missingPermission(denial)))
    this.hearDenials(line).catch(ignore)
    void line.closed.then(() => {
      this.lines.delete(line)
      for (const { interests } of this.listenings) interests.delete(line)
      this.abandon(new Error('the connection ended'), (pending) => pending.line === line)
    })
    for (const listening of this.listenings) {
      const { subject, queue, interests, onGap } = listening
      // Outside a queue group, two subscriptions would each get every message.
      if (queue === undefined) for (const interest of interests.values()) interest.end()
      interests.set(line, line.subscribe(subject, listening))
      if (queue === undefined || !overlaps) this.ping().then(onGap, ignore)
    }
  }

  /** Closes a line that was replaced, once all that was on its way has arrived. Never rejects. */
  async retire(line: ServerConnection): Promise<void> {
    if (!this.lines.has(line) || this.context.signal.aborted) return
    for (const { interests } of this.listenings) interests.get(line)?.withdraw()
    await this.ping().catch(ignore)
    await line.connection.close().catch(ignore)
  }

  /** `onClose` is called if its connection closes first. */
  openInbox(onMessage: (message: Incoming) => void, onClose: () => void): Inbox {
    const { line } = this
    const prefix = this.newInbox()
    return {
      prefix,
      interest: line.subscribe(`${prefix}.*`, { onMessage, onClose }),
      isCurrent: () => line === this.line,
    }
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
    return readResponse(await this.request(`${this.apiPrefix}.${endpoint}`, frame)) as Response
  }

  /** Resolves when the subject's stream has the message. */
  async store(subject: string, frame: Frame): Promise<PubAck> {
    return parsePubAck(await this.request(subject, frame))
  }

  /** Subscribes on this connection, and on each that replaces it. */
  listen(subject: string, onMessage: (message: Incoming) => void, options: ListenOptions = {}): Interest {
    const interests = new Map<ServerConnection, Interest>()
    const listening = { ...options, subject, onMessage, interests }
    interests.set(this.line, this.line.subscribe(subject, listening))
    this.listenings.add(listening)
    const leave = (how: keyof Interest): void => {
      this.listenings.delete(listening)
      for (const interest of interests.values()) interest[how]()
    }
    return { withdraw: () => leave('withdraw'), end: () => leave('end') }
  }

  /** Ends a subscription, once all that the server had sent for it has arrived. Never rejects. */
  async drain(interest: Interest): Promise<void> {
    interest.withdraw()
    await this.ping().catch(ignore)
    interest.end()
  }

  /**
   * Resolves when the server has read all that was sent before, and all that it had sent until then has arrived.
   * Rejects if it has denied a message on `subject` meanwhile.
   */
  async ping(subject = 'PING'): Promise<void> {
    if (this.closed) throw new Error('the connection ended')
    const pong = deferred<Uint8Array>()
    const request = this.enter(subject, pong)
    const pings = [...this.lines].map((line) =>
      line === this.line ? line.ping() : Promise.race([line.ping().catch(ignore), line.closed]),
    )
    Promise.all(pings).then(
      // A denial comes before the answer, but takes more steps on its way through the client.
      () => setImmediate(() => this.take(request)?.resolve(NO_BYTES)),
      (error: unknown) => this.take(request)?.reject(error),
    )
    await pong.promise
  }

  private newInbox(): string {
    return createInbox(this.settings.clientOptions?.inboxPrefix)
  }

  /** The server answers what is forbidden only with a notice to the whole connection. */
  private async hearDenials({ connection }: ServerConnection): Promise<void> {
    for await (const { permissionContext } of connection.status()) {
      if (permissionContext === undefined) continue
      const { operation, subject } = permissionContext
      const denial = new Denied(
        `the NATS user may not ${operation === 'publish' ? operation : 'subscribe'} to ${subject}`,
      )
      if (operation === 'publish') this.abandon(denial, (pending) => pending.subject === subject)
      this.denials.emit(`${operation} ${subject}`, denial)
    }
  }

  /** Fails the requests that wait for an answer: all of them, or those that `matches` picks. */
  private abandon(error: Error, matches: (pending: Pending) => boolean = () => true): void {
    for (const [request, pending] of this.asked) {
      if (matches(pending)) this.take(request)?.reject(error)
    }
  }

  private answer(request: number, reply: Incoming): void {
    if (statusOf(reply).startsWith('503')) {
      const subject = this.subjectOf(request)
      this.take(request)?.reject(new NotDelivered(`nothing listens on ${subject}`))
    } else this.take(request)?.resolve(reply.body, reply.head)
  }

  private enter(subject: string, asker: Asker): number {
    const request = ++this.requests
    this.asked.set(request, { subject, line: this.line, asker, deadline: this.deadlines.add(request) })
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
    pending.deadline.remove()
    this.asked.delete(request)
    return asker
  }
}

/** Throws unless a stream says that it has the message. Any subscriber to the subject could have replied. */
export function parsePubAck(body: Uint8Array): PubAck {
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
