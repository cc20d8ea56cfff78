import { lifetime, WaybillError, within, type ConnectionContext } from '@waybill/core/transport'
import { createBroker } from './client.js'
import { Code, explain, hasCode } from './errors.js'
import type { Address, Settings } from './options.js'
import type { Broker } from './protocol.js'
import { FETCH } from './requests.js'

interface Session {
  readonly life: AbortController
  readonly broker: Promise<Broker>
}

/**
 * One socket at a time to whichever broker `locate` names. It dials at the first request, and again at the first after
 * a failure: brokers close idle sockets and restart one by one, and neither should cost a lease.
 *
 * Kafka answers a socket's requests one after another, so a request that waits needs a line to itself.
 */
export class Line {
  private session: Session | undefined

  constructor(
    private readonly locate: () => Address | Promise<Address>,
    private readonly settings: Settings,
    private readonly scope: Pick<ConnectionContext, 'service' | 'clock' | 'signal'>,
  ) {}

  /** Resolves when a request could leave at once. */
  async open(): Promise<void> {
    await this.current().broker
  }

  /** Makes a request, which the broker may hold for `waitMs` on top of the usual time. */
  async ask<T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> {
    const { life, broker: connecting } = this.current()
    const broker = await connecting
    const limitMs = this.settings.requestTimeoutMs + waitMs
    let answered = false as boolean
    const answer = request(broker).finally(() => (answered = true))
    try {
      return await within(answer, limitMs, { clock: this.scope.clock, signal: life.signal })
    } catch (error) {
      if (!answered || hasCode(error, Code.NOT_COORDINATOR, Code.COORDINATOR_NOT_AVAILABLE)) life.abort(error)
      throw error
    }
  }

  /** Closes the socket. The line can be used again. */
  hangUp(): void {
    this.session?.life.abort(new Error('the connection to Kafka was closed'))
  }

  private current(): Session {
    if (this.session?.life.signal.aborted === false) return this.session
    const life = lifetime(this.scope.signal)
    const broker = this.dial(life).catch((error: unknown) => {
      life.abort(error)
      throw explain(error)
    })
    return (this.session = { life, broker })
  }

  private async dial(life: AbortController): Promise<Broker> {
    const { service, clock } = this.scope
    life.signal.throwIfAborted()
    const broker = await createBroker(await this.locate(), this.settings, service, life)
    await within(broker.connect(), this.settings.connectTimeoutMs, { clock, signal: life.signal })
    if ((broker.versions[FETCH.apiKey]?.maxVersion ?? 0) < FETCH.apiVersion) {
      throw new WaybillError('UNSUPPORTED', 'This broker is older than Kafka 2.3, which Waybill needs at the least.')
    }
    return broker
  }
}
