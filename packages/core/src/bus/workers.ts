import type { Migrations } from '../migration/migrations.js'
import { unpreparedWorker } from '../migration/receiving/unprepared-worker.js'
import { createSubscriber, type SubscriberDependencies } from '../receiving/create-subscriber.js'
import { RunLimiter } from '../receiving/flow-control/run-limiter.js'
import { createIsolationLocks } from '../receiving/poison/isolator.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ResourceWatcher } from '../receiving/subscription/resource-watcher.js'
import type { Subscriber } from '../receiving/subscription/subscriber.js'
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
}

type Dependencies = Pick<SubscriberDependencies, 'runtime' | 'middleware' | 'sender'> & {
  readonly stores: Stores
  readonly links: Links
  readonly migrations: Migrations
}

export function createWorkers(registrations: readonly Registration[], dependencies: Dependencies): Worker[] {
  const { runtime, stores, links, migrations } = dependencies
  const locks = createIsolationLocks()
  const watchers = new Map<Link, ResourceWatcher>()

  return registrations.map((registration) => {
    const { route, subscription } = registration
    const migrating = migrations.of(route)?.subscription(registration)
    const limiter = new RunLimiter(registration, runtime.clock)
    const shared = { ...dependencies, locks, limiter, idempotency: stores.idempotencyStoreOf(registration) }

    const subscribers = links.allOf(route).map((link, index) => {
      const watcher = watchers.get(link) ?? new ResourceWatcher(link, runtime)
      watchers.set(link, watcher)
      const migration =
        (index === 0 ? migrating?.onOld : migrating?.onNew) ?? unpreparedWorker(subscription, link, runtime)
      const onBroker = { ...registration, route: links.router.routeTo(route.channel, link.transport) }
      return createSubscriber(onBroker, { ...shared, link, watcher, migration })
    })

    async function startOn(link: Link, stopping: AbortSignal): Promise<void> {
      const subscriber = subscribers.find((each) => each.link === link && !each.started)
      if (subscriber === undefined) return
      await subscriber.start(await link.next(stopping))
      if (subscriber === subscribers[0]) migrating?.manageOldConsumer(() => subscriber.held)
    }
    return { registration, subscribers, startOn }
  })
}
