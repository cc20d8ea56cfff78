import { askAgain, Batcher, ignore, lifetime, loadTls, within, type Clock } from '@waybill/core/transport'
import { connect, type Channel, type ChannelModel, type ConfirmChannel } from 'amqplib'
import { coalesceWrites } from './coalesce.js'
import { socketOptionsOf, connectOptionsOf } from './connect-options.js'
import { explainHandshake, isAnswer, isUnavailable } from '../errors.js'
import type { Settings } from '../options.js'
import { StallWatchdog } from './stall-watchdog.js'

/** A connection has at most 2,047 channels by default, and a few ordered contracts can have as many queues. */
const MAX_TEMPORARY_CHANNELS = 16

interface ClientScope {
  /** Shown in the broker's list of connections. */
  readonly name: string
  readonly clock: Clock
  /** Destroys the socket. */
  readonly signal: AbortSignal
  readonly lost: (error: unknown) => void
}

/** One AMQP connection, on which no request waits for ever and no error goes unheard. */
export class Client {
  /** The broker's reason, while a resource alarm keeps it from reading this connection. */
  blockedBy: string | undefined
  readonly watchdog: StallWatchdog
  /** By tag, the queue of each inlet's consumer, from the broker's consent until just before it is cancelled. */
  readonly consumers = new Map<string, string>()
  private pingChannel: Promise<Channel> | undefined
  private closing = false
  private readonly attempts = new Batcher<() => Promise<void>>(
    { messages: 1, bytes: Infinity, inFlight: MAX_TEMPORARY_CHANNELS },
    () => 0,
    async ([run]) => run?.(),
  )

  /** Tries each host once, within one `connectTimeoutMs`. It starts at the host with the index `first`. */
  static async dial(settings: Settings, scope: ClientScope, first = 0): Promise<Client> {
    const { hosts, connectTimeoutMs } = settings
    const tls = await loadTls(settings.tls)
    let failure: unknown
    for (const host of [...hosts.slice(first), ...hosts.slice(0, first)]) {
      scope.signal.throwIfAborted()
      const life = lifetime(scope.signal)
      const socket = socketOptionsOf(settings, tls, scope.name, life.signal)
      const opening = connect(connectOptionsOf(settings, host), socket).then(
        (model) => new Client(model, settings, scope, life),
      )
      try {
        return await within(opening, connectTimeoutMs / hosts.length, scope)
      } catch (error) {
        life.abort()
        if (!isAnswer(failure)) failure = explainHandshake(error, settings)
      }
    }
    throw failure
  }

  private constructor(
    private readonly model: ChannelModel,
    private readonly settings: Settings,
    private readonly scope: ClientScope,
    private readonly life: AbortController,
  ) {
    const ended = (error: unknown = new Error('the broker closed the connection')): void => {
      if (!this.closing && !life.signal.aborted) scope.lost(error)
      life.abort(error)
    }
    // The broker's patience is two heartbeats, of the length that the handshake settled on.
    const { heartbeat } = model.connection as unknown as { heartbeat: number }
    this.watchdog = new StallWatchdog(2000 * heartbeat, scope.clock, life.signal, ended)
    coalesceWrites(model)
    model.on('error', ended)
    model.on('close', ended)
    model.on('blocked', (reason) => (this.blockedBy = reason))
    model.on('unblocked', () => (this.blockedBy = undefined))
  }

  /** Aborts when the connection has ended. */
  get signal(): AbortSignal {
    return this.life.signal
  }

  get clock(): Clock {
    return this.scope.clock
  }

  /** As the broker gave it in the handshake. */
  get serverVersion(): string {
    return this.model.connection.serverProperties.version
  }

  /** Bounds the wait for the broker. */
  request<T>(work: Promise<T>): Promise<T> {
    return within(work, this.settings.requestTimeoutMs, { clock: this.scope.clock, signal: this.signal })
  }

  channel(): Promise<Channel> {
    return this.open(this.model.createChannel())
  }

  confirmChannel(): Promise<ConfirmChannel> {
    return this.open(this.model.createConfirmChannel())
  }

  /** Runs `work` on a channel of its own, because the broker says "no" by closing the channel. It may run again. */
  withChannel<T>(work: (channel: Channel) => Promise<T>): Promise<T> {
    // The broker looks a queue up twice, without a lock. If a rival creates it in between, its node is said to be down.
    return askAgain(() => this.attemptOnce(work), isUnavailable, this)
  }

  /** Rejects if the broker does not answer or has blocked the connection. */
  async ping(): Promise<void> {
    if (this.blockedBy !== undefined) throw this.blockage()
    try {
      await this.request((await (this.pingChannel ??= this.channel())).prefetch(0))
    } catch (error) {
      void this.pingChannel?.then(closeQuietly, ignore)
      this.pingChannel = undefined
      throw error
    }
  }

  blockage(): Error {
    return new Error(`the broker takes no messages during a resource alarm (${this.blockedBy ?? 'now over'})`)
  }

  /** Gives up on a connection whose state at the broker is no longer known. */
  abandon(error: unknown): void {
    if (!this.signal.aborted) this.scope.lost(error)
  }

  /** Never rejects, and leaves no socket. */
  async close(): Promise<void> {
    this.closing = true
    await this.request(this.model.close()).catch(ignore)
    this.life.abort()
  }

  private attemptOnce<T>(work: (channel: Channel) => Promise<T>): Promise<T> {
    const run = async (): Promise<T> => {
      const channel = await this.channel()
      try {
        return await this.request(work(channel))
      } finally {
        closeQuietly(channel)
      }
    }
    return new Promise((resolve, reject) => this.attempts.add(() => run().then(resolve, reject)))
  }

  private async open<C extends Channel>(creating: Promise<C>): Promise<C> {
    // The same error also reaches the request that caused it.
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
