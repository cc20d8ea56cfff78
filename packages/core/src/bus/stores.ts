import { keepsCopies, titleOf, type Subscription } from '../contracts/channel.js'
import type { HandlerIdempotencyStore } from '../receiving/execution/idempotency.js'
import type { Registration } from '../receiving/subscription/registration.js'
import type { Session } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import { markersOn } from '../routing/markers.js'
import { monitor } from '../runtime/monitor.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Sender } from '../sending/sender.js'
import type { Dedupe, StorageContext } from '../storage/idempotency.js'
import type { ParkedKeys } from '../storage/parking.js'
import type { Store, StoreSession, Transaction } from '../storage/store.js'
import { ignore, lifetime, unlessAborted } from '../support/async.js'
import { WaybillError } from '../support/errors.js'
import type { Migrations } from '../migration/migrations.js'

/** The store and the dedupes of a bus, from one `start()` to its stop. */
export class Stores {
  readonly session: StoreSession<Transaction> | undefined
  private readonly registrations: readonly Registration[]
  private readonly life = lifetime()
  private readonly pinging = lifetime()
  private readonly context: StorageContext
  private readonly keepMsBySubscription = new Map<string, number>()
  private readonly dedupes = new Map<Dedupe, HandlerIdempotencyStore>()

  constructor(
    { store, registrations }: { readonly store?: Store | undefined; readonly registrations: readonly Registration[] },
    links: Links,
    migrations: Migrations,
    forward: Sender['forward'],
    private readonly runtime: Runtime,
  ) {
    const { service, namespace, clock, logger, events, health, harness, provision } = runtime
    this.registrations = registrations
    this.context = { namespace, clock, logger, signal: this.life.signal }
    this.session = store?.open({
      ...this.context,
      provision,
      service,
      brokers: links.all.map((link) => ({
        transport: link.transport,
        markers: markersOn(link, namespace),
        forward: (channel, message, migrates = false) =>
          forward(migrations.routeOfRow(link.transport, channel, message, migrates), message),
        cutOver: (channel) => migrations.cutOver(link.transport, channel),
      })),
      track: harness?.track.bind(harness),
      report: (component, error) => health.report(component, error),
      setAside(row) {
        logger.error({ contract: row.contract, id: row.id, err: row.error }, 'A row of the outbox was set aside')
        events.emit('set-aside', row)
      },
    })
  }

  idempotencyStoreOf({ delivery, dedupe }: Registration): HandlerIdempotencyStore | undefined {
    if (dedupe === undefined) return delivery === 'effectively-once' ? this.session?.inbox : undefined
    const store = this.dedupes.get(dedupe) ?? dedupe.open(this.context)
    this.dedupes.set(dedupe, store)
    return store
  }

  parkedKeysOf({ subscription, onDeadLetter }: Registration): ParkedKeys | undefined {
    return onDeadLetter === 'park-key' ? this.session?.parkedKeys(subscription.name) : undefined
  }

  /** Where a subscription may have dead letters in the store. That is so for any ordered one which this bus does not handle. */
  mayHaveParked({ name, channel }: Subscription): ParkedKeys | undefined {
    const own = this.registrations.find(({ subscription }) => subscription.name === name)
    if (own !== undefined) return this.parkedKeysOf(own)
    return channel.ordered ? this.session?.parkedKeys(name) : undefined
  }

  /** A handler without `park-key` would run past the dead letters, and nothing would ever resume their keys. */
  async refuseIfParked(): Promise<void> {
    const { session } = this
    if (session === undefined) return
    for (const { subscription, onDeadLetter } of this.registrations) {
      if (onDeadLetter === 'park-key' || !subscription.channel.ordered || !keepsCopies(subscription)) continue
      const { parkedKeys } = await session.parkedKeys(subscription.name).stats()
      if (parkedKeys === 0) continue
      const fix =
        "Keep onDeadLetter: 'park-key' until their dead letters are redriven or purged, and their messages have run."
      throw new WaybillError('KEYS_PARKED', `${titleOf(subscription)} has parked keys (${parkedKeys}). ${fix}`)
    }
  }

  async prepare(): Promise<void> {
    const { clock, health } = this.runtime
    const stores = [...this.dedupes.values()]
    await Promise.all([this.session?.prepare(), ...stores.map((store) => store.ping())])
    if (this.session !== undefined) stores.push(this.session.inbox)
    for (const [index, store] of stores.entries()) {
      const namesakes = stores.slice(0, index).filter(({ name }) => name === store.name).length
      const component = namesakes === 0 ? store.name : `${store.name} (${namesakes + 1})`
      const report = (error: unknown): void => health.report(component, error)
      void monitor(() => store.ping(), { clock, signal: this.pinging.signal, report })
    }
  }

  /**
   * Makes the inbox keep an id for as long as the channel can bring its message back. A copy can be delayed or replayed
   * for the whole retention, and then wait in the backlog for as long again.
   */
  async keepIds({ delivery, subscription }: Registration, { connection, provisioner }: Session): Promise<void> {
    if (delivery !== 'effectively-once') return
    const { kind, retentionMs } = subscription.channel
    const replayable = kind === 'event' ? connection.replayWindowMs?.(subscription) : undefined
    const replayMs = await replayable?.catch((cause: unknown) => {
      throw provisioner.explain(cause, `read the retention of ${titleOf(subscription)}`)
    })
    // A migrating subscription has two brokers, and the longer time counts.
    const onOtherBroker = this.keepMsBySubscription.get(subscription.name) ?? 0
    const keepMs = Math.max(onOtherBroker, retentionMs + Math.max(retentionMs, replayMs ?? 0))
    this.keepMsBySubscription.set(subscription.name, keepMs)
    await this.session?.keepIds(subscription.name, keepMs)
  }

  /** Ends the pings, the clean-up and the relay, so that the user may close the pool. Sends with `tx` still work. */
  async stopBackground(deadline: AbortSignal): Promise<void> {
    this.pinging.abort()
    if (this.session !== undefined) await unlessAborted(this.session.stop(), deadline).catch(ignore)
  }

  async stop(deadline: AbortSignal): Promise<void> {
    await this.stopBackground(deadline)
    this.life.abort()
  }
}
