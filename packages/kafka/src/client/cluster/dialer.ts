import { lifetime, sleep, within, type ConnectionContext } from '@waybill/core/transport'
import { clientIdOf, createBroker, formatAddress } from './kafkajs-broker.js'
import { explain, isRefusedLogin } from '../errors.js'
import type { Address, Settings } from '../../options.js'
import type { Broker } from '../protocol/broker.js'
import { FETCH } from '../protocol/requests.js'
import { ThrottleReporter } from './throttle-reporter.js'
import { checkVersion } from '../protocol/versions.js'

/** Amazon MSK's smallest brokers take four IAM logins a second. */
const LOGIN_RATE = { gapMs: 300, forMs: 10_000 }
const RATE_LIMIT = /too many connects/i

/** Opens the sockets of one connection, and slows down for a broker that refuses logins. */
export class Dialer {
  private readonly throttleReporter: ThrottleReporter
  /** By broker: the time of its last refusal, and of the next dial that is not yet taken. */
  private readonly loginLimits = new Map<string, { refusedAt: number; nextAt: number }>()
  private loggedIn = false
  /** The first refusal since the last login. */
  private refusedSince: number | undefined

  constructor(
    readonly settings: Settings,
    readonly context: ConnectionContext,
  ) {
    this.throttleReporter = new ThrottleReporter(clientIdOf(settings, context.service), context)
  }

  /** The socket and `life` end together. `answered` gets the throttle time of each answer on it. */
  async dial(address: Address, life: AbortController, onResponse: (throttleMs: number) => void): Promise<Broker> {
    const { clock } = this.context
    const label = formatAddress(address)
    const deadline = clock.monotonic() + this.settings.connectTimeoutMs
    for (;;) {
      await this.waitForLoginSlot(label, life.signal)
      life.signal.throwIfAborted()
      const socket = lifetime(life.signal)
      try {
        const broker = await this.connect(address, socket, onResponse)
        socket.signal.throwIfAborted()
        socket.signal.addEventListener('abort', () => life.abort(socket.signal.reason))
        this.loggedIn = true
        this.refusedSince = undefined
        return broker
      } catch (error) {
        socket.abort(error)
        if (!isRefusedLogin(error) || !this.isTemporaryRefusal(label, error)) throw explain(error)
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
    const { service, clock } = this.context
    const broker = await createBroker(address, this.settings, service, socket, (apiName, throttleMs) => {
      onResponse(throttleMs)
      if (throttleMs > 0) this.throttleReporter.record(address, apiName, throttleMs)
    })
    await within(broker.connect(), this.settings.connectTimeoutMs, { clock, signal: socket.signal })
    checkVersion(broker.versions, FETCH)
    return broker
  }

  /**
   * Notes a refused login. A broker gives the same error code for a limit on new connections as for a wrong password,
   * so credentials that have worked count as wrong only when no login has succeeded for `leaseMs`.
   */
  private isTemporaryRefusal(label: string, refusal: Error): boolean {
    const now = this.context.clock.monotonic()
    const nextAt = Math.max(now + LOGIN_RATE.gapMs, this.loginLimits.get(label)?.nextAt ?? 0)
    this.loginLimits.set(label, { refusedAt: now, nextAt })
    this.refusedSince ??= now
    return RATE_LIMIT.test(refusal.message) || (this.loggedIn && now - this.refusedSince < this.settings.leaseMs)
  }

  private async waitForLoginSlot(label: string, signal: AbortSignal): Promise<void> {
    const { clock } = this.context
    const now = clock.monotonic()
    const limit = this.loginLimits.get(label)
    if (limit === undefined || now > Math.max(limit.nextAt, limit.refusedAt + LOGIN_RATE.forMs)) return
    const at = Math.max(now, limit.nextAt)
    limit.nextAt = at + LOGIN_RATE.gapMs
    await sleep(clock, Math.ceil(at - now), signal)
  }
}
