import type { NatsConnection } from 'nats'
import { ignore, type ConnectionContext } from 'waybill/transport'
import type { Settings } from '../options.js'
import { ByteBudget } from './byte-budget.js'
import { Denials } from './denials.js'
import { assumedMaxPending, recordPing } from './max-pending.js'
import { RequestLimiter } from './request-limiter.js'
import { ServerConnection, type Listener, type SubjectSubscription } from './server-connection.js'
import type { ServerFacts } from './server.js'

interface MovingListener extends Listener {
  /** Called after a move to another connection during which messages may have been missed. */
  readonly onGap?: () => void
}

interface MovingSubscription {
  readonly subject: string
  readonly listener: MovingListener
  readonly parts: Map<ServerConnection, SubjectSubscription>
}

/** A bus's link to NATS: one connection, which lame duck mode can replace with another. */
export class Client {
  /** The connection to send on. After a move, replies to earlier requests still arrive on the previous one. */
  connection: ServerConnection
  /** As of the first connection. */
  readonly server: ServerFacts
  /** What the subjects of JetStream's API start with. */
  readonly apiPrefix: string
  readonly budget: ByteBudget
  readonly limiter: RequestLimiter
  readonly denials = new Denials()
  /** Connections that have been replaced and are still open. */
  private readonly replaced = new Set<ServerConnection>()
  private readonly subscriptions = new Set<MovingSubscription>()

  constructor(
    nats: NatsConnection,
    readonly context: ConnectionContext,
    readonly settings: Settings,
  ) {
    const { domain, apiPrefix = '$JS.API' } = settings
    this.connection = new ServerConnection(nats, context, settings, this.denials)
    this.server = this.connection.server
    this.apiPrefix = domain === undefined ? apiPrefix : `$JS.${domain}.API`
    this.limiter = new RequestLimiter(context)
    this.budget = new ByteBudget(assumedMaxPending(settings), () => this.ping())
  }

  /** Sends on `nats` from now on, and subscribes there. The caller drains the previous connection. */
  moveTo(nats: NatsConnection): void {
    const previous = this.connection
    const next = new ServerConnection(nats, this.context, this.settings, this.denials)
    if (next.server.maxPayload < this.server.maxPayload) throw new Error('the next server has a lower max_payload')
    this.connection = next
    this.replaced.add(previous)
    void previous.closed.then(() => {
      this.replaced.delete(previous)
      for (const { parts } of this.subscriptions) parts.delete(previous)
    })
    for (const { subject, listener, parts } of this.subscriptions) {
      // Outside a queue group, two subscriptions would each get every message.
      if (listener.queue === undefined) for (const part of parts.values()) part.unsubscribe()
      parts.set(next, next.subscribe(subject, listener))
      if (listener.queue === undefined || previous.isClosed) this.ping().then(listener.onGap, ignore)
    }
  }

  /** Subscribes on the current connection, and on each that replaces it. */
  subscribe(subject: string, listener: MovingListener): SubjectSubscription {
    const parts = new Map([[this.connection, this.connection.subscribe(subject, listener)]])
    const subscription = { subject, listener, parts }
    this.subscriptions.add(subscription)
    const remove = (): SubjectSubscription[] => {
      this.subscriptions.delete(subscription)
      return [...parts.values()]
    }
    return {
      drain: () => Promise.all(remove().map((part) => part.drain())).then(ignore),
      unsubscribe: () => remove().forEach((part) => part.unsubscribe()),
    }
  }

  /** As `ServerConnection.ping`, on every connection that can still bring messages. */
  async ping(subject?: string): Promise<void> {
    const others = [...this.replaced].map((connection) =>
      connection.ping().catch((error: unknown) => {
        if (!connection.isClosed) throw error
      }),
    )
    const { connection, settings, context } = this
    const [startedAt, bytesBefore] = [context.clock.monotonic(), connection.bytesRead]
    await Promise.all([connection.ping(subject), ...others]).finally(() => {
      recordPing(settings, connection.bytesRead - bytesBefore, context.clock.monotonic() - startedAt)
      this.budget.resize(assumedMaxPending(settings))
    })
  }
}
