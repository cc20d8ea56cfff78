import type { Contract } from '../contracts/contract.js'
import type { Stats } from '../operations/stats-types.js'
import { readStats } from '../operations/stats.js'
import { createSubscriber } from '../receiving/create-subscriber.js'
import { createIsolationLocks } from '../receiving/poison/isolator.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ResourceWatcher } from '../receiving/subscription/resource-watcher.js'
import type { Subscriber } from '../receiving/subscription/subscriber.js'
import type { HandleMiddleware } from '../receiving/types.js'
import type { Link, Session } from '../routing/link.js'
import { Links } from '../routing/links.js'
import { diffTopology } from '../routing/provisioning/diff.js'
import { refuseMismatch } from '../routing/provisioning/mismatch.js'
import { sharedSourceCheck } from '../routing/provisioning/shared-sources.js'
import { refuseAny } from '../routing/refusals.js'
import type { Router } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import { Sender, type SenderSettings } from '../sending/sender.js'
import type { Store } from '../storage/store.js'
import { ignore, lifetime, unlessAborted } from '../support/async.js'
import { hasCode, WaybillError } from '../support/errors.js'
import { requirementsOf, type RouteRequirement } from './requirements.js'
import { Stores } from './stores.js'

/** How long after the deadline of `stop()` the brokers get to take back unfinished messages. */
const CLOSE_TIMEOUT_MS = 1000

export interface EngineSettings extends SenderSettings {
  readonly router: Router
  readonly store?: Store | undefined
  readonly sends: readonly Contract[]
  readonly registrations: readonly Registration[]
  readonly handleMiddleware: readonly HandleMiddleware[]
}

interface Connected {
  readonly link: Link
  readonly session: Session
}

/** The links, the sender, the stores and the subscribers of a bus, from one `start()` to its stop. */
export class Engine {
  readonly links: Links
  readonly sender: Sender
  private readonly stores: Stores
  private readonly subscribers: readonly Subscriber[]
  private readonly stopping = lifetime()
  private stopped: Promise<void> | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: EngineSettings,
  ) {
    const { router, store, registrations, handleMiddleware: middleware } = settings
    const groups = registrations.map((each) => each.subscription).filter(({ group }) => group !== undefined)
    this.links = new Links(router, runtime)
    this.stores = new Stores(store, this.links, (...row) => this.sender.forward(...row), runtime)
    this.sender = new Sender(this.links, runtime, { ...settings, groups }, this.stores.session)
    const shared = { runtime, middleware, sender: this.sender, locks: createIsolationLocks() }
    const watchers = new Map<Link, ResourceWatcher>()
    this.subscribers = registrations.map((registration) => {
      const link = this.links.of(registration.route)
      const watcher = watchers.get(link) ?? new ResourceWatcher(link, runtime)
      watchers.set(link, watcher)
      const idempotency = this.stores.idempotencyStoreOf(registration)
      return createSubscriber(registration, { ...shared, link, watcher, idempotency })
    })
  }

  /** Checks the capabilities, connects, and sets up every resource before any handler runs. The relay starts last. */
  async start(): Promise<void> {
    const { router, sends } = this.settings
    const { signal } = this.stopping
    const step = <T>(work: Promise<T>): Promise<T> => unlessAborted(work, signal)
    const registrations = this.subscribers.map(({ registration }) => registration)
    const requirements = requirementsOf(router, sends, registrations)
    refuseAny(requirements.flatMap(({ refusals }) => refusals))
    for (const registration of registrations) this.runtime.harness?.register(registration)

    await step(this.stores.prepare())
    const connected = (await step(Promise.all(this.links.all.map((link) => this.connect(link))))).flat()
    for (const link of this.links.all) link.keepAlive()
    this.runtime.telemetry?.watch(requirements, router.defaultTransport, () => this.stats(), signal)
    await step(Promise.all(connected.map((each) => this.setUp(each, requirements))))
    if (this.stores.session !== undefined) await step(this.stores.session.start())
    const starts = connected.flatMap(({ link, session }) => this.subscribersOn(link).map((each) => each.start(session)))
    await step(Promise.all(starts))
    this.stores.session?.startRelay()
  }

  stop(timeoutMs: number): Promise<void> {
    return (this.stopped ??= this.shutDown(timeoutMs))
  }

  stats(): Promise<Stats> {
    const sources = this.subscribers.map(({ registration: { subscription }, held }) => ({ subscription, held }))
    return readStats(sources, this.stores.session, this.links, this.runtime)
  }

  private subscribersOn(link: Link): Subscriber[] {
    return this.subscribers.filter((subscriber) => subscriber.link === link)
  }

  /** A bus with an outbox can start while a broker that it has no handler on is down. The result is then empty. */
  private async connect(link: Link): Promise<Connected[]> {
    try {
      return [{ link, session: await link.connect() }]
    } catch (error) {
      const outboxOnly = this.settings.store !== undefined && this.subscribersOn(link).length === 0
      if (!outboxOnly || !hasCode(error, 'BROKER_UNREACHABLE')) throw error
      this.runtime.health.report(link.title, error)
      return []
    }
  }

  private async setUp({ link, session }: Connected, all: readonly RouteRequirement[]): Promise<void> {
    const { connection, provisioner } = session
    const requirements = all.filter(({ transport }) => transport === link.transport)
    if (!this.runtime.provision) {
      // One error names all that is missing, since each request to whoever may create resources takes time.
      const { resourceDiffs, refusals } = await diffTopology(requirements, connection.topology, provisioner)
      refuseAny(refusals.map(({ message }) => message))
      refuseMismatch(`"${this.runtime.service}"`, link.title, resourceDiffs)
    }
    requirements.flatMap(({ subscription }) => subscription ?? []).forEach(sharedSourceCheck(connection.topology))
    this.stopping.signal.throwIfAborted()
    await Promise.all(
      requirements.map(({ channel, subscription }) =>
        subscription === undefined ? provisioner.channel(channel) : provisioner.subscription(subscription),
      ),
    )
    await Promise.all(this.subscribersOn(link).map(({ registration }) => this.stores.keepIds(registration, session)))
  }

  /** The handlers stop before the sender, since they may still send. */
  private async shutDown(timeoutMs: number): Promise<void> {
    const { clock } = this.runtime
    const deadline = lifetime()
    const closeDeadline = lifetime()
    // Start the close timeout when the drain timer fires, so that a process that was frozen meanwhile still gets it.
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
    await this.links.close(closeDeadline.signal)
    for (const cancel of timers) cancel()
  }
}
