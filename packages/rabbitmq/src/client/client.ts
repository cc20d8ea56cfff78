import { connect, type Channel, type ChannelModel, type ConfirmChannel } from 'amqplib'
import { dialAny, ignore, limitConcurrency, loadTls, retry, within, type Clock } from 'waybill/transport'
import { explainHandshake, isUnavailable } from '../errors.js'
import type { Settings } from '../options.js'
import { connectOptionsOf, heartbeatSeconds, socketOptionsOf } from './connect-options.js'
import { readPropertiesExactly } from './exact-properties.js'
import { StallWatchdog } from './stall-watchdog.js'

/** A connection has at most 2,047 channels by default, and a few ordered contracts can have as many queues. */
const MAX_TEMPORARY_CHANNELS = 16

const UNAVAILABLE_RETRY = { when: isUnavailable, attempts: 7, backoff: { delayMs: 10, maxDelayMs: 500 } }

interface ClientScope {
  /** Shown in the broker's list of connections. */
  readonly name: string
  readonly clock: Clock
  /** Destroys the socket when it aborts. */
  readonly signal: AbortSignal
  readonly lost: (error: unknown) => void
}

/** One AMQP connection. Every request on it has a timeout, and every error has a listener. */
export class Client {
  /** False if the installed amqplib may round or alter another producer's headers. */
  readonly readsExactly: boolean
  /** Set while a resource alarm keeps the broker from reading this connection. */
  blocked: Error | undefined
  readonly watchdog: StallWatchdog
  /** The queue of each active consumer, by consumer tag. */
  readonly consumers = new Map<string, string>()
  private pingChannel: Promise<Channel> | undefined
  private closing = false
  private readonly limit = limitConcurrency(MAX_TEMPORARY_CHANNELS)

  /** Tries each host once, within one `connectTimeoutMs`, starting with the host at the index `first`. */
  static async dial(settings: Settings, scope: ClientScope, first = 0): Promise<Client> {
    const tls = await loadTls(settings.tls)
    return dialAny(
      settings.hosts,
      (host, { life, timeoutMs }) => {
        const socketOptions = socketOptionsOf(settings, tls, scope.name, life.signal)
        const opening = connect(connectOptionsOf(settings, host), socketOptions).then(
          (model) => new Client(model, settings, scope, life),
          (error: unknown) => {
            throw explainHandshake(error, settings)
          },
        )
        return within(opening, timeoutMs, scope)
      },
      { signal: scope.signal, timeoutMs: settings.connectTimeoutMs, first },
    )
  }

  private constructor(
    private readonly model: ChannelModel,
    private readonly settings: Settings,
    private readonly scope: ClientScope,
    private readonly life: AbortController,
  ) {
    const end = (error: unknown = new Error('the broker closed the connection')): void => {
      if (!this.closing) this.abandon(error)
      life.abort(error)
    }
    // The broker closes a connection after two missed heartbeats.
    this.watchdog = new StallWatchdog(2000 * heartbeatSeconds(settings), this, end)
    this.readsExactly = readPropertiesExactly(model)
    model.on('error', end)
    model.on('close', end)
    model.on('blocked', (reason) => {
      this.blocked = new Error(`the broker takes no messages during a resource alarm (${reason})`)
    })
    model.on('unblocked', () => (this.blocked = undefined))
  }

  /** Aborts when the connection has ended. */
  get signal(): AbortSignal {
    return this.life.signal
  }

  get clock(): Clock {
    return this.scope.clock
  }

  get serverVersion(): string {
    return this.model.connection.serverProperties.version
  }

  /** Rejects after `requestTimeoutMs`, or when the connection ends. */
  request<T>(work: Promise<T>): Promise<T> {
    return within(work, this.settings.requestTimeoutMs, this)
  }

  channel(): Promise<Channel> {
    return this.open(this.model.createChannel())
  }

  confirmChannel(): Promise<ConfirmChannel> {
    return this.open(this.model.createConfirmChannel())
  }

  /** Runs `work` on a temporary channel, because the broker refuses a request by closing its channel. */
  withChannel<T>(work: (channel: Channel) => Promise<T>): Promise<T> {
    const run = async (): Promise<T> => {
      const channel = await this.channel()
      try {
        return await this.request(work(channel))
      } finally {
        closeQuietly(channel)
      }
    }
    // The broker looks a queue up twice, without a lock. If another process creates the queue in between, the broker
    // wrongly answers that its node is down, so `work` runs again.
    return retry(() => this.limit(run), { clock: this.clock, signal: this.signal, ...UNAVAILABLE_RETRY })
  }

  /** Rejects if the broker does not answer or has blocked the connection. */
  async ping(): Promise<void> {
    if (this.blocked !== undefined) throw this.blocked
    try {
      await this.request((await (this.pingChannel ??= this.channel())).prefetch(0))
    } catch (error) {
      void this.pingChannel?.then(closeQuietly, ignore)
      this.pingChannel = undefined
      throw error
    }
  }

  /** Reports the connection as lost, as when its state at the broker is no longer known. */
  abandon(error: unknown): void {
    if (!this.signal.aborted) this.scope.lost(error)
  }

  /** Never rejects, and leaves no socket. */
  async close(): Promise<void> {
    this.closing = true
    await this.request(this.model.close()).catch(ignore)
    this.life.abort()
  }

  private async open<C extends Channel>(creating: Promise<C>): Promise<C> {
    // A channel's error also rejects the request that caused it. Without a listener the event would throw.
    const opening = creating.then((channel) => channel.on('error', ignore))
    try {
      return await this.request(opening)
    } catch (error) {
      opening.then(closeQuietly, ignore)
      throw error
    }
  }
}

/** Closes a channel that may be closed already, without waiting. */
export function closeQuietly(channel: Channel): void {
  channel.close().catch(ignore)
}
