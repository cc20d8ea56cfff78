import { broadcastOf, keepsCopies } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Sender } from '../sending/sender.js'
import type { HandlerIdempotencyStore } from './execution/idempotency.js'
import { Runner } from './execution/runner.js'
import { BrokerWriter } from './failure/broker-writer.js'
import { InProcessWriter } from './failure/in-process-writer.js'
import { ReceivePipeline } from './pipeline.js'
import type { IsolationLocks } from './poison/isolator.js'
import { PoisonMessageDetector } from './poison/poison-message-detector.js'
import type { Registration } from './subscription/registration.js'
import type { ResourceWatcher } from './subscription/resource-watcher.js'
import { Subscriber } from './subscription/subscriber.js'
import type { HandleMiddleware } from './types.js'
import type { MigrationHooks } from './migration-hooks.js'
import type { RunLimiter } from './flow-control/run-limiter.js'

/** What a subscription gets from the running bus. */
export interface SubscriberDependencies {
  readonly runtime: Runtime
  /** The link and the watcher of the subscription's transport. */
  readonly link: Link
  readonly watcher: ResourceWatcher
  readonly migration: MigrationHooks
  readonly limiter: RunLimiter
  readonly sender: Sender
  readonly locks: IsolationLocks
  readonly middleware: readonly HandleMiddleware[]
  /** The inbox or dedupe, if the handler has one. */
  readonly idempotency: HandlerIdempotencyStore | undefined
}

/** Builds one subscription's pipeline on one broker, and the subscriber that feeds it. */
export function createSubscriber(registration: Registration, dependencies: SubscriberDependencies): Subscriber {
  const { runtime, link, watcher, migration, limiter, sender, locks, middleware, idempotency } = dependencies
  const { subscription } = registration
  const stages = {
    migration,
    limiter,
    poison: new PoisonMessageDetector(registration, locks, link, runtime),
    runner: new Runner(registration, middleware, idempotency, sender, runtime),
    writer: keepsCopies(subscription)
      ? new BrokerWriter(subscription, idempotency, link, migration, runtime)
      : new InProcessWriter(subscription, () => pipeline, runtime),
  }
  const pipeline: ReceivePipeline = new ReceivePipeline(registration, stages, link, runtime)
  return new Subscriber(registration, pipeline, link, watcher, migration, runtime)
}

/** A failed `start()` has destroyed its broadcast's resources, and a broker may refuse to reuse their names for a time. */
export function withNewBroadcastName(registration: Registration, { namespace }: Runtime): Registration {
  const { subscription, defaultHandler } = registration
  if (subscription.broadcast === undefined) return registration
  const { lingerMs } = subscription.broadcast
  return { ...registration, subscription: broadcastOf(defaultHandler.contract, namespace, lingerMs) }
}
