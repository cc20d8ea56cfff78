import { isChannel } from '../contracts/shared-channel.js'
import type { Migrations } from '../migration/migrations.js'
import { unpreparedWorker } from '../migration/receiving/unprepared-worker.js'
import type { StatsSource } from '../operations/stats.js'
import { BatchHandlerCaller } from '../receiving/batching/handler.js'
import { createResumer, createSubscriber, type HandlerDependencies } from '../receiving/create-subscriber.js'
import { RunLimiter } from '../receiving/flow-control/run-limiter.js'
import { createIsolationLocks } from '../receiving/poison/isolator.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ResourceWatcher } from '../receiving/subscription/resource-watcher.js'
import type { Subscriber } from '../receiving/subscription/subscriber.js'
import { UnknownTypes } from '../receiving/subscription/unknown-types.js'
import type { Link } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Stores } from './stores.js'

/** One handler of a running bus. */
export interface Worker {
  readonly registration: Registration
  /** One for each broker of its route. They share the handler's `concurrency` and `rateLimit`. */
  readonly subscribers: readonly Subscriber[]
  /** Starts its subscriber on this link, if it has one there that has not started. */
  startOn(link: Link, stopping: AbortSignal): Promise<void>
  stop(deadline: AbortSignal, closeDeadline: AbortSignal): Promise<void>
  /** What `readStats` needs of these subscribers. The figures that belong to no broker go with the last of them all. */
  statsOf(subscribers: readonly Subscriber[]): StatsSource
}

type Dependencies = Pick<HandlerDependencies, 'runtime' | 'middleware' | 'sender' | 'requester'> & {
  readonly stores: Stores
  readonly links: Links
  readonly migrations: Migrations
}

export function createWorkers(registrations: readonly Registration[], dependencies: Dependencies): Worker[] {
  const { runtime, stores, links, migrations } = dependencies
  const { router } = links
  const locks = createIsolationLocks()
  const watchers = new Map<Link, ResourceWatcher>()

  return registrations.map((registration) => {
    const { route, subscription, delivery, batch } = registration
    const migrating = migrations.of(route)?.subscription(registration)
    const ownLinks = links.allOf(route)
    const lastLink = ownLinks.at(-1) as Link
    const on = (link: Link): Registration => ({ ...registration, route: router.routeTo(route.channel, link.transport) })
    const shared: HandlerDependencies = {
      ...dependencies,
      router,
      locks,
      limiter: new RunLimiter(registration, runtime.clock),
      unknownTypes: new UnknownTypes(registration, runtime),
      idempotency: stores.idempotencyStoreOf(registration),
      inbox: delivery === 'effectively-once' ? stores.session?.inbox : undefined,
      parkedKeys: stores.parkedKeysOf(registration),
      caller: batch && new BatchHandlerCaller(batch.handler, on(lastLink), runtime),
    }

    const subscribers = ownLinks.map((link, index) => {
      const watcher = watchers.get(link) ?? new ResourceWatcher(link, runtime)
      watchers.set(link, watcher)
      const migration =
        (index === 0 ? migrating?.onOld : migrating?.onNew) ?? unpreparedWorker(subscription, link, runtime)
      return createSubscriber(on(link), shared, { link, watcher, migration })
    })
    const resumer = createResumer(on(lastLink), shared, lastLink)

    return {
      registration,
      subscribers,
      async startOn(link, stopping) {
        const subscriber = subscribers.find((each) => each.link === link && !each.started)
        if (subscriber === undefined) return
        await subscriber.start(await link.next(stopping))
        if (subscriber === subscribers[0]) migrating?.manageOldConsumer(() => subscriber.held)
        resumer?.start()
      },
      async stop(deadline, closeDeadline) {
        await Promise.all(
          [...subscribers, ...(resumer ? [resumer] : [])].map((each) => each.stop(deadline, closeDeadline)),
        )
      },
      statsOf(some) {
        const held = some.reduce((sum, each) => sum + each.held, 0)
        const source = { subscription, links: some.map(({ link }) => link) }
        if (!source.links.includes(lastLink)) return { ...source, local: { held } }
        const unknownTypes = isChannel(registration.defaultHandler.contract) ? shared.unknownTypes.seen : undefined
        const local = { held: held + (resumer?.held ?? 0), unknownTypes, ...shared.caller?.figures }
        return { ...source, parkedKeys: shared.parkedKeys, local }
      },
    }
  })
}
