import type { Contract } from '../contracts/contract.js'
import type { Stats } from '../operations/stats-types.js'
import { readStats } from '../operations/stats.js'
import { createSubscriber } from '../receiving/create-subscriber.js'
import { ReadWriteLock } from '../receiving/poison/read-write-lock.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ResourceWatcher } from '../receiving/subscription/resource-watcher.js'
import type { Subscriber } from '../receiving/subscription/subscriber.js'
import type { HandleMiddleware } from '../receiving/types.js'
import { Link, type Session } from '../routing/link.js'
import { diffTopology, type Requirement } from '../routing/provisioning/diff.js'
import { refuseMismatch } from '../routing/provisioning/mismatch.js'
import { sharedSourceCheck } from '../routing/provisioning/shared-sources.js'
import { refuseAny } from '../routing/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import { Sender, type SenderSettings } from '../sending/sender.js'
import type { Store } from '../storage/store.js'
import { ignore, lifetime, unlessAborted } from '../support/async.js'
import { hasCode, WaybillError } from '../support/errors.js'
import { requirementsOf } from './requirements.js'
import { Stores } from './stores.js'

/** How long after the deadline of `stop()` the broker gets to take back what was unfinished. */
const CLOSE_TIMEOUT_MS = 1000

export interface EngineSettings extends SenderSettings {
  readonly store?: Store | undefined
  readonly sends: readonly Contract[]
  readonly registrations: readonly Registration[]
  readonly handleMiddleware: readonly HandleMiddleware[]
}

/** The moving parts of a bus, from one `start()` to its end. */
export class Engine {
  readonly link: Link
  readonly sender: Sender
  private readonly stores: Stores
  private readonly subscribers: readonly Subscriber[]
  private readonly stopping = lifetime()
  private stopped: Promise<void> | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: EngineSettings,
  ) {
    this.link = new Link(runtime)
    this.stores = new Stores(settings.store, this.link, (...row) => this.sender.forward(...row), runtime)
    const groups = settings.registrations.map((each) => each.subscription).filter(({ group }) => group !== undefined)
    this.sender = new Sender(this.link, runtime, { ...settings, groups }, this.stores.session)
    const { link, sender, stores } = this
    const watcher = new ResourceWatcher(link, runtime)
    const dependencies = {
      runtime,
      link,
      sender,
      watcher,
      handlerLock: new ReadWriteLock(),
      middleware: settings.handleMiddleware,
    }
    this.subscribers = settings.registrations.map((each) =>
      createSubscriber(each, stores.idempotencyStoreOf(each), dependencies),
    )
  }

  /** Refuses first, then connects, then sets up everything, and only then lets any handler run, and last the relay. */
  async start(): Promise<void> {
    const { transport, namespace } = this.runtime
    const registrations = this.subscribers.map(({ registration }) => registration)
    const step = <T>(work: Promise<T>): Promise<T> => unlessAborted(work, this.stopping.signal)
    const requirements = requirementsOf(this.settings.sends, registrations, namespace)
    refuseAny(requirements.flatMap((requirement) => requirement.refusals(transport)))
    for (const registration of registrations) transport.harness?.register(registration)

    await step(this.stores.prepare())
    const session = await step(this.connect())
    this.link.keepAlive()
    this.runtime.telemetry?.watch(requirements, () => this.stats(), this.stopping.signal)
    if (session !== undefined) await step(this.setUp(requirements, session))
    if (this.stores.session !== undefined) await step(this.stores.session.start())
    if (session !== undefined) await step(Promise.all(this.subscribers.map((subscriber) => subscriber.start(session))))
    this.stores.session?.startRelay()
  }

  stop(timeoutMs: number): Promise<void> {
    return (this.stopped ??= this.shutDown(timeoutMs))
  }

  stats(): Promise<Stats> {
    const watched = this.subscribers.map(({ registration: { subscription }, held }) => ({ subscription, held }))
    return readStats(watched, this.stores.session, this.link, this.runtime)
  }

  private async setUp(requirements: readonly Requirement[], session: Session): Promise<void> {
    const { provisioner } = session
    if (!this.runtime.provision) await this.verify(requirements, session)
    const subscriptions = requirements.flatMap(({ subscription }) => subscription ?? [])
    subscriptions.forEach(sharedSourceCheck(session.connection.topology))
    this.stopping.signal.throwIfAborted()
    await Promise.all(
      requirements.map(({ channel, subscription }) =>
        subscription === undefined ? provisioner.channel(channel) : provisioner.subscription(subscription),
      ),
    )
    await Promise.all(this.subscribers.map(({ registration }) => this.stores.keepIds(registration, session)))
  }

  /** Names all that is wrong at once, since each round with whoever may create resources takes time. */
  private async verify(requirements: readonly Requirement[], { connection, provisioner }: Session): Promise<void> {
    const { findings, refusals } = await diffTopology(requirements, connection.topology, provisioner)
    refuseAny(refusals.map(({ message }) => message))
    refuseMismatch(`"${this.runtime.service}"`, this.link.title, findings)
  }

  /** A bus with an outbox and no handlers can do its work while the broker is down. */
  private async connect(): Promise<Session | undefined> {
    try {
      return await this.link.connect()
    } catch (error) {
      const outboxOnly = this.settings.store !== undefined && this.subscribers.length === 0
      if (!outboxOnly || !hasCode(error, 'BROKER_UNREACHABLE')) throw error
      this.runtime.health.report(this.link.title, error)
      return undefined
    }
  }

  /** Handlers go first, since they may still send. */
  private async shutDown(timeoutMs: number): Promise<void> {
    const { clock } = this.runtime
    const deadline = lifetime()
    const closeDeadline = lifetime()
    // The farewell counts from the abort, or a process that stood still across the deadline would have none.
    const abort = (): void => {
      timers.push(clock.after(CLOSE_TIMEOUT_MS, () => closeDeadline.abort()))
      deadline.abort()
    }
    const timers = [clock.after(timeoutMs, abort, 'stop')]
    this.stopping.abort(new WaybillError('STOPPED', 'The bus was stopped while it was starting.'))
    await Promise.all(this.subscribers.map((subscriber) => subscriber.stop(deadline.signal, closeDeadline.signal)))
    await this.stores.stop(deadline.signal)
    await unlessAborted(this.sender.drain(), deadline.signal).catch(ignore)
    this.sender.abort()
    await this.link.close(closeDeadline.signal)
    for (const cancel of timers) cancel()
  }
}
