import type { Subscription } from '../contracts/channel.js'
import { monitor } from '../runtime/monitor.js'
import type { Runtime } from '../runtime/runtime.js'
import { deferred, ignore, lifetime, promiseTry, unlessAborted, within, type Deferred } from '../support/async.js'
import { WaybillError } from '../support/errors.js'
import { repeat } from '../support/retry.js'
import { messageOf } from '../support/text.js'
import { tlsFailure } from '../transport/kit/tls-failure.js'
import type { Connection, Transport } from '../transport/spi/transport.js'
import { Provisioner } from './provisioning/provisioner.js'
import { RunningGroups } from './provisioning/running-groups.js'
import { brokerTitle } from './brokers.js'

/** One connection and its provisioner, from its opening until `signal` aborts. */
export interface Session {
  readonly connection: Connection
  readonly provisioner: Provisioner
  readonly signal: AbortSignal
}

/** Keeps one connection to one transport's broker open, and reconnects, for as long as the bus runs. */
export class Link {
  /** Called before a subscription is created of which the broker has nothing. A rejection refuses it. */
  beforeFirstSetUp: ((subscription: Subscription) => Promise<void>) | undefined
  readonly groups: RunningGroups
  private readonly life = lifetime()
  private session: Session | undefined
  private opened = deferred()
  private untried: Deferred<void> | undefined = deferred()
  private lastError: unknown
  private closing = false

  constructor(
    readonly transport: Transport,
    private readonly runtime: Runtime,
    /** Whether the bus has other links. */
    readonly oneOfSeveral: boolean = false,
  ) {
    this.groups = new RunningGroups(transport)
  }

  /** The broker's name and address, for errors and logs. */
  get title(): string {
    return brokerTitle(this.transport)
  }

  /** The name in `health()` and `stats()` of some work on this broker. With several brokers, it says on which. */
  component(work: string): string {
    return this.oneOfSeveral ? `${work} on ${this.title}` : work
  }

  get connected(): boolean {
    return this.live() !== undefined
  }

  /** Resolves when the first attempt to connect has ended, however it went. `undefined` once it has. */
  get firstAttempt(): Promise<void> | undefined {
    return this.untried?.promise
  }

  /** Makes one attempt to connect. */
  async connect(): Promise<Session> {
    const { transport } = this
    const { service, provision, logger, clock, health } = this.runtime
    const life = lifetime(this.life.signal)
    const { signal } = life
    const reportUntilClosed = health.reporterUntil(signal)
    const report = (work: string, error: unknown): void => reportUntilClosed(this.component(work), error)
    try {
      const connection = await within(
        transport.connect({ service, logger, clock, signal, report, lost: (error) => life.abort(error) }),
        transport.timing.connectTimeoutMs + transport.timing.requestTimeoutMs,
        { clock, signal },
      )
      const provisioner = new Provisioner(
        connection.topology,
        this.title,
        provision,
        this.groups,
        this.beforeFirstSetUp,
      )
      this.session = { connection, signal, provisioner }
      this.opened.resolve()
      this.opened = deferred()
      return this.session
    } catch (cause) {
      life.abort(cause)
      this.lastError = cause
      throw cause instanceof WaybillError ? cause : (tlsFailure(cause, this.title) ?? this.unreachable(cause))
    } finally {
      this.untried?.resolve()
      this.untried = undefined
    }
  }

  /** From now on, replaces the connection whenever it is lost. */
  keepAlive(): void {
    const { clock, health } = this.runtime
    const report = (error: unknown): void => {
      // A ping that fails because the connection is being closed says nothing about the broker.
      if (!this.closing) health.report(this.title, error)
    }
    void repeat(() => this.watch(report), { clock, signal: this.life.signal, report })
  }

  /** The open session. Throws if there is none. */
  current(): Session {
    const session = this.live()
    if (session === undefined) throw this.unreachable(this.lastError ?? 'not connected')
    return session
  }

  /** As `current`, with a provisioner that creates nothing. */
  readOnly(): Session {
    const session = this.current()
    return { ...session, provisioner: new Provisioner(session.connection.topology, this.title, false) }
  }

  /** Rejects with `BROKER_UNREACHABLE` unless the broker answers within `limitMs`. */
  async ping(limitMs: number): Promise<void> {
    const { connection, signal } = this.current()
    await within(connection.ping(), limitMs, { clock: this.runtime.clock, signal }).catch((cause: unknown) => {
      throw this.unreachable(cause)
    })
  }

  /** Waits for an open session. */
  async next(signal: AbortSignal): Promise<Session> {
    while (this.live() === undefined) await unlessAborted(this.opened.promise, signal)
    return this.current()
  }

  /** Closes the connection gracefully until `deadline` aborts, and then destroys it. */
  async close(deadline: AbortSignal): Promise<void> {
    this.closing = true
    const closed = promiseTry(() => this.live()?.connection.close())
    await unlessAborted(closed, deadline).catch(ignore)
    this.life.abort(new WaybillError('STOPPED', 'The bus has stopped.'))
  }

  private live(): Session | undefined {
    return this.session?.signal.aborted === false ? this.session : undefined
  }

  private async watch(report: (error: unknown) => void): Promise<void> {
    const { clock } = this.runtime
    const { requestTimeoutMs } = this.transport.timing
    const { connection, signal } = this.live() ?? (await this.connect())
    const ping = (): Promise<void> => within(connection.ping(), requestTimeoutMs, { clock, signal })
    await monitor(ping, { clock, signal, report })
    this.lastError = signal.reason
    throw this.lastError
  }

  private unreachable(cause: unknown): WaybillError {
    const fix = 'Check the URL, and that the broker is running.'
    return new WaybillError('BROKER_UNREACHABLE', `Cannot reach ${this.title}: ${messageOf(cause)}. ${fix}`, { cause })
  }
}
