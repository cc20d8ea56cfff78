import { formatAddress, type Address, type ClientConfig, type ClientRuntime } from '../config.js'
import { ClientError, isRefusedLogin } from '../errors.js'
import type { Broker } from '../protocol/broker.js'
import { FETCH } from '../protocol/requests.js'
import { checkVersion } from '../protocol/versions.js'
import { createBroker } from './kafkajs-broker.js'
import { ThrottleReporter } from './throttle-reporter.js'

/**
 * After a refused login, dials are `gapMs` apart for `forMs`. Amazon MSK's smallest brokers take four IAM logins a
 * second.
 */
const LOGIN_RATE = { gapMs: 300, forMs: 10_000 }
const RATE_LIMIT = /too many connects/i

/** Opens a client's sockets, and slows down for a broker that refuses logins. */
export class Dialer {
  private readonly throttleReporter: ThrottleReporter
  /** By broker: when it last refused a login, and the earliest time for the next dial. */
  private readonly loginLimits = new Map<string, { refusedAt: number; nextAt: number }>()
  private loggedIn = false
  /** When the first login was refused since the last one that succeeded. */
  private refusedSince: number | undefined

  constructor(
    readonly config: ClientConfig,
    readonly runtime: ClientRuntime,
  ) {
    this.throttleReporter = new ThrottleReporter(config.clientId, runtime)
  }

  /**
   * Aborting `life` closes the socket, and a socket that closes aborts `life`. `onResponse` gets each response's
   * throttle time.
   */
  async dial(address: Address, life: AbortController, onResponse: (throttleMs: number) => void): Promise<Broker> {
    const { clock } = this.runtime
    const label = formatAddress(address)
    const deadline = clock.monotonic() + this.config.connectTimeoutMs
    for (;;) {
      await this.waitForLoginSlot(label, life.signal)
      life.signal.throwIfAborted()
      const socket = this.runtime.lifetime(life.signal)
      try {
        const broker = await this.connect(address, socket, onResponse)
        socket.signal.throwIfAborted()
        socket.signal.addEventListener('abort', () => life.abort(socket.signal.reason))
        this.loggedIn = true
        this.refusedSince = undefined
        return broker
      } catch (error) {
        socket.abort(error)
        if (!isRefusedLogin(error)) throw error
        if (!this.isTemporaryRefusal(label, error)) {
          const message = `Kafka refused the credentials. ${error.message}`
          throw new ClientError('credentials-refused', message, { cause: error })
        }
        if (clock.monotonic() < deadline) continue
        throw new Error(`${label} refuses logins for now. ${error.message}`, { cause: error })
      }
    }
  }

  private async connect(
    address: Address,
    socket: AbortController,
    onResponse: (throttleMs: number) => void,
  ): Promise<Broker> {
    const broker = await createBroker(address, this.config, socket, (apiName, throttleMs) => {
      onResponse(throttleMs)
      if (throttleMs > 0) this.throttleReporter.record(address, apiName, throttleMs)
    })
    await this.runtime.within(broker.connect(), this.config.connectTimeoutMs, socket.signal)
    checkVersion(broker.versions, FETCH)
    return broker
  }

  /**
   * Records a refused login. A broker gives the same error code for a limit on new connections as for a wrong password,
   * so credentials that have worked count as wrong only when every login has been refused for a session timeout.
   */
  private isTemporaryRefusal(label: string, refusal: Error): boolean {
    const now = this.runtime.clock.monotonic()
    const nextAt = Math.max(now + LOGIN_RATE.gapMs, this.loginLimits.get(label)?.nextAt ?? 0)
    this.loginLimits.set(label, { refusedAt: now, nextAt })
    this.refusedSince ??= now
    return RATE_LIMIT.test(refusal.message) || (this.loggedIn && now - this.refusedSince < this.config.sessionTimeoutMs)
  }

  private async waitForLoginSlot(label: string, signal: AbortSignal): Promise<void> {
    const now = this.runtime.clock.monotonic()
    const limit = this.loginLimits.get(label)
    if (limit === undefined || now > Math.max(limit.nextAt, limit.refusedAt + LOGIN_RATE.forMs)) return
    const at = Math.max(now, limit.nextAt)
    limit.nextAt = at + LOGIN_RATE.gapMs
    await this.runtime.sleep(Math.ceil(at - now), signal)
  }
}
