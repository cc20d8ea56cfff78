import type { Contract } from '../contracts/contract.js'
import { isQuery } from '../contracts/query.js'
import type { Stats } from '../operations/stats-types.js'
import { readStats, type StatsSource } from '../operations/stats.js'
import type { Registration } from '../receiving/subscription/registration.js'
import type { HandleMiddleware } from '../receiving/types.js'
import { Requester } from '../requests/requester.js'
import type { Link } from '../routing/link.js'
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
import { WaybillError } from '../support/errors.js'
import { requirementsOf, usageOf, type RouteRequirement } from './requirements.js'
import { Stores } from './stores.js'
import { createWorkers, type Worker } from './workers.js'
import { Migrations } from '../migration/migrations.js'
import { withNewBroadcastName } from '../receiving/create-subscriber.js'
import { retry } from '../support/retry.js'

/** How long after the deadline of `stop()` the brokers get to take back unfinished messages. */
const CLOSE_TIMEOUT_MS = 1000

/** Less than a scrape waits for all gauges, so that one silent broker of several leaves the others their figures. */
const GAUGE_LIMIT_MS = 4000

export interface EngineSettings extends SenderSettings {
  readonly router: Router
  readonly store?: Store | undefined
  readonly sends: readonly Contract[]
  readonly registrations: readonly Registration[]
  readonly handleMiddleware: readonly HandleMiddleware[]
}

/** The links, the sender, the stores and the subscribers of a bus, from one `start()` to its stop. */
export class Engine {
  readonly links: Links
  readonly sender: Sender
  readonly requester: Requester
  readonly migrations: Migrations
  readonly stores: Stores
  private readonly workers: readonly Worker[]
  private readonly stopping = lifetime()
  private workersStopped: Promise<unknown> | undefined
  private stopped: Promise<void> | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: EngineSettings,
  ) {
    const { router, handleMiddleware: middleware } = settings
    const registrations = settings.registrations.map((each) => withNewBroadcastName(each, runtime))
    const groups = registrations.map((each) => each.subscription).filter(({ group }) => group !== undefined)
    const links = (this.links = new Links(router, runtime))
    const migrations = new Migrations(links, (transport) => usageOf(transport, settings, registrations), runtime)
    this.migrations = migrations
    this.stores = new Stores(settings, links, migrations, (...row) => this.sender.forward(...row), runtime)
    this.sender = new Sender(router, migrations, runtime, { ...settings, groups }, this.stores.session)
    this.requester = new Requester(this.sender, links, migrations, runtime)
    const { sender, requester, stores } = this
    this.workers = createWorkers(registrations, { runtime, middleware, sender, requester, stores, links, migrations })
  }

  /** Checks the capabilities, connects, and sets up every resource before any handler runs. The relay starts last. */
  async start(beforeHandlers?: () => Promise<void>): Promise<void> {
    const { router, sends, store } = this.settings
    const { runtime, links } = this
    const { signal } = this.stopping
    const step = <T>(work: Promise<T>): Promise<T> => unlessAborted(work, signal)
    const registrations = this.workers.map(({ registration }) => registration)
    const requirements = requirementsOf(router, runtime.service, sends, registrations)
    refuseAny(requirements.flatMap(({ refusals }) => refusals))
    for (const registration of registrations) runtime.harness?.register(registration)

    await step(this.stores.prepare())
    await step(this.stores.refuseIfParked())
    // A bus with an outbox can start without any broker, if it has no handlers.
    const away = await step(links.connect((link) => store !== undefined && this.workersOn(link).length === 0))
    for (const [link, error] of away) runtime.health.report(link.title, error)
    const connected = links.all.filter((link) => !away.has(link))
    for (const link of links.all) link.keepAlive()
    const measured = requirements.filter(({ records }) => records === undefined)
    runtime.telemetry?.watch(measured, router.brokers[0] ?? router.defaultTransport, () => this.statsByBroker(), signal)

    await step(Promise.all(connected.map((link) => this.setUp(link, requirements))))
    if (this.stores.session !== undefined) await step(this.stores.session.start())
    if (beforeHandlers !== undefined) await step(beforeHandlers())
    await step(Promise.all(connected.map((link) => this.startOn(link))))
    for (const link of away.keys()) if (link.oneOfSeveral) void this.startWhenReachable(link, requirements)
    this.stores.session?.startRelay()
  }

  /** After this, nothing but a send with `tx` and the relay's last batch in `stop` uses the store. */
  drain(timeoutMs: number): Promise<void> {
    return this.withDeadlines(timeoutMs, async (deadline, closeDeadline) => {
      await this.stopWorkers(deadline, closeDeadline)
      await this.stores.stopBackground(deadline)
    })
  }

  stop(timeoutMs: number): Promise<void> {
    return (this.stopped ??= this.withDeadlines(timeoutMs, (...deadlines) => this.shutDown(...deadlines)))
  }

  stats(): Promise<Stats> {
    return this.readStats(this.workers.map((worker) => worker.statsOf(worker.subscribers)))
  }

  /** As `stats`, with an entry for each broker of a migrating subscription. */
  private statsByBroker(): Promise<Stats> {
    const sources = this.workers.flatMap((worker) => worker.subscribers.map((each) => worker.statsOf([each])))
    return this.readStats(sources, this.links.all.length > 1 ? GAUGE_LIMIT_MS : Infinity)
  }

  private async readStats(sources: readonly StatsSource[], limitMs?: number): Promise<Stats> {
    const stats = await readStats(sources, this.stores.session, this.runtime, { brokerMs: limitMs })
    const waitingRequests = this.requester.waiting
    return waitingRequests === undefined ? stats : { ...stats, waitingRequests }
  }

  private workersOn(link: Link): Worker[] {
    return this.workers.filter(({ subscribers }) => subscribers.some((subscriber) => subscriber.link === link))
  }

  private async startOn(link: Link): Promise<void> {
    const { router, sends } = this.settings
    await this.migrations.announceOn(link)
    const asks = sends.some((each) => isQuery(each) && this.links.allOf(router.routeOf(each)).includes(link))
    if (asks) await this.requester.listenOn(link)
    await Promise.all(this.workers.map((worker) => worker.startOn(link, this.stopping.signal)))
  }

  /** A fault that would have failed `start()` shows in `health()` until it is put right. Never rejects. */
  private async startWhenReachable(link: Link, requirements: readonly RouteRequirement[]): Promise<void> {
    const { clock, health } = this.runtime
    const { signal } = this.stopping
    const report = (error: unknown): void => health.report(link.component('Starting'), error)
    const start = async (): Promise<void> => {
      await link.next(signal)
      await this.setUp(link, requirements)
      await this.startOn(link)
    }
    await retry(start, { clock, signal, report }).catch(ignore)
  }

  private async setUp(link: Link, all: readonly RouteRequirement[]): Promise<void> {
    const session = link.current()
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
      requirements.map(({ channel, subscription, records }) => {
        if (records !== undefined) return provisioner.deadLettersOnly(records)
        return subscription === undefined ? provisioner.channel(channel) : provisioner.subscription(subscription)
      }),
    )
    await Promise.all(this.workersOn(link).map(({ registration }) => this.stores.keepIds(registration, session)))
  }

  private stopWorkers(deadline: AbortSignal, closeDeadline: AbortSignal): Promise<unknown> {
    this.stopping.abort(new WaybillError('STOPPED', 'The bus was stopped while it was starting.'))
    return (this.workersStopped ??= Promise.all(this.workers.map((worker) => worker.stop(deadline, closeDeadline))))
  }

  /** The handlers stop before the sender, since they may still send and ask. */
  private async shutDown(deadline: AbortSignal, closeDeadline: AbortSignal): Promise<void> {
    await this.stopWorkers(deadline, closeDeadline)
    await unlessAborted(this.requester.drain(), deadline).catch(ignore)
    const listenersStopped = this.requester.stop(closeDeadline)
    await this.stores.stop(deadline)
    await unlessAborted(this.sender.drain(), deadline).catch(ignore)
    this.sender.abort()
    await Promise.all([listenersStopped, this.migrations.stop(closeDeadline)])
    await this.links.close(closeDeadline)
  }

  private async withDeadlines(
    timeoutMs: number,
    work: (deadline: AbortSignal, closeDeadline: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { clock } = this.runtime
    const deadline = lifetime()
    const closeDeadline = lifetime()
    // Start the close timeout when the drain timer fires, so that a process that was frozen meanwhile still gets it.
    const abort = (): void => {
      timers.push(clock.after(CLOSE_TIMEOUT_MS, () => closeDeadline.abort()))
      deadline.abort()
    }
    const timers = [clock.after(timeoutMs, abort, 'stop')]
    await work(deadline.signal, closeDeadline.signal)
    for (const cancel of timers) cancel()
  }
}
