import { lifetime, sleep, within, type ConnectionContext } from '@waybill/core/transport'
import { clientIdOf, createBroker, titleOf } from './kafkajs-broker.js'
import { explain, isRefusedLogin } from '../errors.js'
import type { Address, Settings } from '../../options.js'
import type { Broker } from '../protocol/broker.js'
import { FETCH } from '../protocol/requests.js'
import { Throttles } from './throttle-reporter.js'
import { checkVersion } from '../protocol/versions.js'

/** Amazon MSK's smallest brokers take four IAM logins a second. */
const PACE = { gapMs: 300, forMs: 10_000 }
const RATE_LIMIT = /too many connects/i

/** Opens the sockets of one connection, and slows down for a broker that refuses logins. */
export class Dialer {
  private readonly throttles: Throttles
  /** By broker: the time of its last refusal, and of the next dial that is not yet taken. */
  private readonly paces = new Map<string, { refusedAt: number; nextAt: number }>()
  private loggedIn = false
  /** The first refusal since the last login. */
  private refusedSince: number | undefined

  constructor(
    readonly settings: Settings,
    readonly context: ConnectionContext,
  ) {
    this.throttles = new Throttles(clientIdOf(settings, context.service), context)
  }

  /** The socket and `life` end together. `answered` gets the throttle time of each answer on it. */
  async dial(address: Address, life: AbortController, answered: (throttleMs: number) => void): Promise<Broker> {
    const { clock } = this.context
    const title = titleOf(address)
    const deadline = clock.monotonic() + this.settings.connectTimeoutMs
    for (;;) {
      await this.awaitTurn(title, life.signal)
      life.signal.throwIfAborted()
      const socket = lifetime(life.signal)
      try {
        const broker = await this.connect(address, socket, answered)
        socket.signal.throwIfAborted()
        socket.signal.addEventListener('abort', () => life.abort(socket.signal.reason))
        this.loggedIn = true
        this.refusedSince = undefined
        return broker
      } catch (error) {
        socket.abort(error)
        if (!isRefusedLogin(error) || !this.mayPass(title, error)) throw explain(error)
        if (clock.monotonic() < deadline) continue
        throw new Error(`${title} refuses logins for now. ${error.message}`, { cause: error })
      }
    }
  }

  private async connect(
    address: Address,
    socket: AbortController,
    answered: (throttleMs: number) => void,
  ): Promise<Broker> {
    const { service, clock } = this.context
    const broker = await createBroker(address, this.settings, service, socket, (apiName, throttleMs) => {
      answered(throttleMs)
      if (throttleMs > 0) this.throttles.note(address, apiName, throttleMs)
    })
    await within(broker.connect(), this.settings.connectTimeoutMs, { clock, signal: socket.signal })
    checkVersion(broker.versions, FETCH)
    return broker
  }

  /**
   * Notes a refused login. A broker gives the same error code for a limit on new connections as for a wrong password,
   * so credentials that have worked count as wrong only when no login has succeeded for `leaseMs`.
   */
  private mayPass(title: string, refusal: Error): boolean {
    const now = this.context.clock.monotonic()
    const nextAt = Math.max(now + PACE.gapMs, this.paces.get(title)?.nextAt ?? 0)
    this.paces.set(title, { refusedAt: now, nextAt })
    this.refusedSince ??= now
    return RATE_LIMIT.test(refusal.message) || (this.loggedIn && now - this.refusedSince < this.settings.leaseMs)
  }

  private async awaitTurn(title: string, signal: AbortSignal): Promise<void> {
    const { clock } = this.context
    const now = clock.monotonic()
    const pace = this.paces.get(title)
    if (pace === undefined || now > Math.max(pace.nextAt, pace.refusedAt + PACE.forMs)) return
    const at = Math.max(now, pace.nextAt)
    pace.nextAt = at + PACE.gapMs
    await sleep(clock, Math.ceil(at - now), signal)
  }
}
