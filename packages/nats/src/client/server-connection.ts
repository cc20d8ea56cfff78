import { setImmediate as nextTurn } from 'node:timers/promises'
import { createInbox, ErrorCode, Events, type JetStreamManager, type NatsConnection, type NatsError } from 'nats'
import { deferred, ignore, isError, type ConnectionContext } from 'waybill/transport'
import { JetStreamError, missingPermission, NotDelivered, TooLarge } from '../errors.js'
import type { Settings } from '../options.js'
import { fits } from '../wire.js'
import { toDenied, type Denials } from './denials.js'
import { fromClientMessage, headerBytes, toClientHeaders, type Incoming, type NatsMessage } from './message.js'
import { noResponders, OpenRequests, type Answer } from './open-requests.js'
import { describeServer, type ServerFacts } from './server.js'

export interface SubjectSubscription {
  /** Ends the subscription once all that the server had sent for it has arrived. Never rejects. */
  drain(): Promise<void>
  /** Ends the subscription, and ignores what still arrives. */
  unsubscribe(): void
}

export interface Listener {
  readonly onMessage: (message: Incoming) => void
  /** Called when the subscription has ended, also if it ended with its connection. */
  readonly onEnd?: () => void
  /** Of the subscribers with the same queue group, one gets each message. */
  readonly queue?: string | undefined
}

/** One connection of the `nats` package. Every wait on it has a time limit, and every error is one of `errors.ts`. */
export class ServerConnection {
  readonly server: ServerFacts
  /** Resolves with the reason. */
  readonly closed: Promise<Error>
  /** Resolves when the server says that it is about to shut down. */
  readonly lameDuck: Promise<void>
  private readonly waits = new Set<(error: Error) => void>()
  private readonly requests: OpenRequests

  /** Throws `UNSUPPORTED` for a server that Waybill cannot use. */
  constructor(
    private readonly nats: NatsConnection,
    private readonly context: ConnectionContext,
    private readonly settings: Settings,
    private readonly denials: Denials,
  ) {
    this.server = describeServer(nats.info, settings)
    this.requests = new OpenRequests(nats, {
      inbox: this.newInbox(),
      clock: context.clock,
      timeoutMs: settings.requestTimeoutMs,
      timedOut: (subject) => this.timedOut(subject),
      inboxDenied: (error) => this.translate(error, 'the inbox') as Error,
    })
    this.closed = nats.closed().then((error) => {
      const ended = new Error('the connection ended')
      for (const reject of this.waits) reject(ended)
      this.requests.failAll(ended)
      return error ?? new Error('the server closed the connection')
    })
    this.lameDuck = new Promise((resolve) => void this.watchStatus(resolve).catch(ignore))
  }

  get isClosed(): boolean {
    return this.context.signal.aborted || this.nats.isClosed()
  }

  get bytesRead(): number {
    return this.nats.stats().inBytes
  }

  newInbox(): string {
    return createInbox(this.settings.clientOptions?.inboxPrefix)
  }

  /** Throws if the message cannot leave. */
  publish(subject: string, message: NatsMessage, reply?: string): void {
    this.checkSendable(message)
    this.nats.publish(subject, message.body, { reply, headers: toClientHeaders(message.headers) })
  }

  /** For a short message whose loss does no harm. On a closed connection it does nothing. */
  tryPublish(subject: string, message: NatsMessage): void {
    if (!this.isClosed) this.publish(subject, message)
  }

  async request(subject: string, message: NatsMessage): Promise<Incoming> {
    const [answer] = (await this.requestAll([subject], () => message)) as [Answer]
    if (isError(answer)) throw answer
    return answer
  }

  /** Publishes the messages in order before it returns, and resolves when each has its answer. Never rejects. */
  requestAll(subjects: readonly string[], messageAt: (index: number) => NatsMessage): Promise<Answer[]> {
    return this.requests.send(subjects, (index, reply) => this.publish(subjects[index] ?? '', messageAt(index), reply))
  }

  /** Makes requests with the client's JetStream manager. */
  async manage<T>(apiPrefix: string, work: (manager: JetStreamManager) => Promise<T>): Promise<T> {
    const timeout = this.settings.requestTimeoutMs
    try {
      return await work(await this.nats.jetstreamManager({ apiPrefix, timeout, checkAPI: false }))
    } catch (error) {
      throw this.translate(error, `${apiPrefix}.>`)
    }
  }

  /** On a closed connection, the subscription gets nothing. */
  subscribe(subject: string, { onMessage, onEnd, queue }: Listener): SubjectSubscription {
    if (this.isClosed) return { drain: () => Promise.resolve(), unsubscribe: ignore }
    // With a callback the client queues nothing, and so drops nothing. An error is a denial, which `denials` reports.
    const subscription = this.nats.subscribe(subject, {
      queue,
      callback: (error, message) => error ?? onMessage(fromClientMessage(message)),
    })
    void subscription.closed.then(onEnd)
    const unsubscribe = (): void => {
      if (!subscription.isClosed()) subscription.unsubscribe()
    }
    return { drain: () => this.waitFor(subscription.drain()).catch(unsubscribe), unsubscribe }
  }

  /**
   * Resolves when the server has read all that was sent before, and all that it had sent until then has arrived.
   * Rejects if the server has denied a message on `subject` meanwhile.
   */
  async ping(subject?: string): Promise<void> {
    if (this.isClosed) throw new Error('the connection ended')
    // A denial arrives before the PONG, but takes more microtasks on its way through the client.
    const answered = this.nats.flush().then(() => nextTurn())
    await this.waitFor(answered, subject)
  }

  /** Closes the connection once all that was on its way has arrived. Never rejects. */
  async drain(): Promise<void> {
    await this.waitFor(this.nats.drain()).catch(ignore)
    await this.nats.close().catch(ignore)
  }

  /** The client's `flush` and `drain` have no time limit, and never settle if the connection closes first. */
  private waitFor<T>(answer: Promise<T>, subject?: string): Promise<T> {
    const { promise, resolve, reject } = deferred<T>()
    const expire = (): void => reject(this.timedOut(subject ?? 'PING'))
    const cancelTimer = this.context.clock.after(this.settings.requestTimeoutMs, expire, 'limit')
    const stopListening = subject === undefined ? ignore : this.denials.on('publish', subject, reject)
    this.waits.add(reject)
    answer.then(resolve, reject)
    return promise.finally(() => {
      cancelTimer()
      stopListening()
      this.waits.delete(reject)
    })
  }

  private checkSendable(message: NatsMessage): void {
    if (this.isClosed) throw new NotDelivered('the connection is closed')
    const { maxPayload } = this.server
    if (fits(message, maxPayload)) return
    const size = `${headerBytes(message.headers)} bytes of headers and ${message.body.length} of body`
    throw new TooLarge(`${size} are too much for a server whose max_payload is ${maxPayload}`)
  }

  private translate(error: unknown, subject: string): unknown {
    const { code, api_error: apiError, permissionContext: denial } = error as Partial<NatsError>
    if (apiError) return new JetStreamError(apiError)
    if (denial?.operation === 'publish') return toDenied(denial)
    if (denial) {
      // The request may have been carried out, but no reply can reach this connection.
      const unusable = missingPermission(toDenied(denial))
      this.context.lost(unusable)
      return unusable
    }
    if (code === ErrorCode.NoResponders) return noResponders(subject)
    if (code !== ErrorCode.Timeout) return error
    // The client also calls it a timeout when the connection closes under a request.
    return this.isClosed ? new Error('the connection ended') : this.timedOut(subject)
  }

  private timedOut(subject: string): Error {
    return new Error(`no answer on ${subject} within ${this.settings.requestTimeoutMs} ms`)
  }

  private async watchStatus(onLameDuck: () => void): Promise<void> {
    if (this.nats.info?.ldm === true) onLameDuck()
    for await (const { type, permissionContext } of this.nats.status()) {
      if (type === Events.LDM) onLameDuck()
      if (permissionContext === undefined) continue
      this.denials.report(permissionContext)
      if (permissionContext.operation === 'publish')
        this.requests.deny(permissionContext.subject, toDenied(permissionContext))
    }
  }
}
