import { broadcastOf, keepsCopies } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Sender } from '../sending/sender.js'
import { InFlightDeliveries } from './deliveries/in-flight.js'
import type { HandlerIdempotencyStore } from './execution/idempotency.js'
import { Runner } from './execution/runner.js'
import { BrokerWriter } from './failure/broker-writer.js'
import { InProcessWriter } from './failure/in-process-writer.js'
import { Processor } from './pipeline.js'
import { PoisonMessageDetector } from './poison/poison-message-detector.js'
import type { ReadWriteLock } from './poison/read-write-lock.js'
import type { Registration } from './subscription/registration.js'
import type { ResourceWatcher } from './subscription/resource-watcher.js'
import { Subscriber } from './subscription/subscriber.js'
import type { HandleMiddleware } from './types.js'

/** What the subscriptions of one life of a bus share. */
export interface SubscriberDependencies {
  readonly runtime: Runtime
  readonly link: Link
  readonly sender: Sender
  readonly watcher: ResourceWatcher
  readonly handlerLock: ReadWriteLock
  readonly middleware: readonly HandleMiddleware[]
}

/** Builds one subscription's receive pipeline. */
export function createSubscriber(
  given: Registration,
  guard: HandlerIdempotencyStore | undefined,
  dependencies: SubscriberDependencies,
): Subscriber {
  const { runtime, link, sender, watcher, handlerLock, middleware } = dependencies
  const registration = withNewBroadcastName(given, runtime)
  const { subscription } = registration
  const runner = new Runner(registration, middleware, guard, sender, runtime)
  const court = new PoisonMessageDetector(registration, handlerLock, link, runtime)
  const copies = keepsCopies(subscription)
    ? new BrokerWriter(subscription, guard, link, runtime)
    : new InProcessWriter(subscription, () => holding, runtime)
  const holding: InFlightDeliveries = new InFlightDeliveries(
    registration,
    new Processor(registration, runner, court, copies, runtime),
    runtime,
  )
  return new Subscriber(registration, holding, link, watcher, runtime)
}

/** A `start()` that failed has destroyed its broadcast's resources, and a broker may not give a name out again soon. */
function withNewBroadcastName(registration: Registration, { namespace }: Runtime): Registration {
  const { broadcast } = registration.subscription
  if (broadcast === undefined) return registration
  return { ...registration, subscription: broadcastOf(registration.contract, namespace, broadcast.lingerMs) }
}
