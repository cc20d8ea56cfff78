import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { createBus, migrating, PermanentError, RetryAfterError, transportFromUrl } from 'waybill'
import type { Bus, Context, Transaction, Transport } from 'waybill'
import type { Resource } from 'waybill/transport'
import { Database } from '../../packages/conformance/src/faults/database.js'
import { HistoryFile } from '../../packages/conformance/src/faults/history.js'
import { changed } from '../support/transports.js'
import { CONTRACTS, SUBSCRIPTIONS, type Handled, type Outgoing, type Payload } from './contracts.js'
import { CLOCK_ERROR_MS, LONGEST_COUNTS_LAG_MS, SLOW_HANDLER_MS } from './plan.js'
import type { Release, Role, Settings, Side } from './protocol.js'
import { recorded, recordingSends, send } from './recording.js'
import { inTheFuture } from './transports.js'

/** What one process of the user's application has, whichever release it runs. */
export class Application {
  readonly history: HistoryFile
  readonly database: Database

  constructor(
    private readonly settings: Settings,
    name: string,
    private readonly onCreated: (resource: Resource, side: Side) => void,
  ) {
    this.history = new HistoryFile(settings.historyPath, name)
    this.database = new Database(settings.postgres, settings.namespace)
  }

  /** A bus that is not started yet. Senders also run the outbox's relay. */
  async bus(role: Role, release: Release): Promise<Bus> {
    const bus = createBus({
      service: 'shop',
      namespace: this.settings.namespace,
      transport: await this.transport(release),
      store: this.database.store({ relay: role === 'sender' }),
      sends: role === 'sender' ? Object.values(CONTRACTS) : [],
    })
    for (const handled of role === 'worker' ? SUBSCRIPTIONS : []) {
      const { group, delivery } = handled
      const contract = CONTRACTS[handled.contract]
      const options = { delivery: delivery as 'at-least-once', concurrency: 4, retry: { attempts: 500, delayMs: 200 } }
      const handler = (payload: Payload, ctx: Context): Promise<void> => this.handle(handled, release, payload, ctx)
      if (contract.kind === 'command') bus.handle(contract, options, handler)
      else bus.subscribe(contract, { ...options, group }, handler)
    }
    return bus
  }

  send(bus: Bus, message: Outgoing): Promise<void> {
    return recorded(message, this.history.record, () =>
      message.throughOutbox
        ? this.database.transaction(randomUUID(), 'commit', (tx) => send(bus, message, tx))
        : send(bus, message),
    )
  }

  private async handle(
    { contract, group }: Handled,
    { transport, cutAt = Infinity }: Release,
    { id, key, fate }: Payload,
    { tx, signal }: Context & { tx?: Transaction },
  ): Promise<void> {
    const { record } = this.history
    const moved = transport === 'new'
    const cutHasPassed = moved || Date.now() >= cutAt + CLOCK_ERROR_MS
    if (fate === 'dead' && !moved) {
      record({ type: 'dead-lettered', id, key, contract, group })
      throw new PermanentError('planned')
    }
    if ((fate === 'retried' && !cutHasPassed) || (fate === 'delayed' && !moved)) {
      throw new RetryAfterError('planned', { delayMs: 3000 })
    }
    if (key !== undefined && !cutHasPassed) await delay(SLOW_HANDLER_MS, undefined, { signal })
    // The effect is a row in the handler's transaction. It counts only if the run later finds that row in the table.
    const transaction = tx && randomUUID()
    if (tx && transaction) await this.database.sign(tx, transaction)
    record({ type: 'effect', id, key, contract, group, transaction })
  }

  private async transport({ transport, cutAt, aheadMs }: Release): Promise<Transport> {
    if (aheadMs !== undefined) return inTheFuture(await this.broker('new'), aheadMs)
    if (transport !== 'migrating') return this.broker(transport)
    const [from, to] = [await this.broker('old'), await this.broker('new')]
    return migrating({ from, to, cutAt: cutAt === undefined ? undefined : new Date(cutAt) })
  }

  private async broker(side: Side): Promise<Transport> {
    const real = await transportFromUrl(this.settings.brokers[side])
    const countsLagMs = Math.min(real.capabilities.countsLagMs ?? 0, LONGEST_COUNTS_LAG_MS)
    const transport = changed({ ...real, capabilities: { ...real.capabilities, countsLagMs } }, ({ topology }) => {
      const apply = topology.apply.bind(topology)
      topology.apply = (resource) => {
        this.onCreated(resource, side)
        return apply(resource)
      }
      return {}
    })
    return recordingSends(transport, this.history.recorderOf(side))
  }
}
