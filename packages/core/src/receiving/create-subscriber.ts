import { broadcastOf, keepsCopies } from '../contracts/channel.js'
import { isQuery } from '../contracts/query.js'
import type { Link } from '../routing/link.js'
import type { Router } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Inbox } from '../storage/idempotency.js'
import type { ParkedKeys } from '../storage/parking.js'
import type { Transaction } from '../storage/store.js'
import type { BatchHandlerCaller } from './batching/handler.js'
import { callHandler, Runner, type RunnerParts } from './execution/runner.js'
import { BrokerWriter } from './failure/broker-writer.js'
import { InProcessWriter } from './failure/in-process-writer.js'
import type { RunLimiter } from './flow-control/run-limiter.js'
import type { MigrationHooks } from './migration-hooks.js'
import { Parker } from './parking/parker.js'
import { inPlaceWriter, Resumer } from './parking/resumer.js'
import { ReceivePipeline, type ReceiveStages } from './pipeline.js'
import type { IsolationLocks } from './poison/isolator.js'
import { PoisonMessageDetector } from './poison/poison-message-detector.js'
import { Replier } from './responding/replier.js'
import type { Registration } from './subscription/registration.js'
import type { ResourceWatcher } from './subscription/resource-watcher.js'
import { Subscriber } from './subscription/subscriber.js'
import type { UnknownTypes } from './subscription/unknown-types.js'

/** What all pipelines of one handler share. */
export interface HandlerDependencies extends Omit<RunnerParts, 'invoke'> {
  readonly runtime: Runtime
  readonly router: Router
  readonly limiter: RunLimiter
  readonly locks: IsolationLocks
  readonly unknownTypes: UnknownTypes
  /** Each of these is absent unless the handler uses it. */
  readonly inbox: Inbox<Transaction> | undefined
  readonly parkedKeys: ParkedKeys | undefined
  readonly caller: BatchHandlerCaller | undefined
}

/** What a subscriber has of its own broker. */
export interface BrokerDependencies {
  readonly link: Link
  readonly watcher: ResourceWatcher
  readonly migration: MigrationHooks
}

/** Builds one subscription's pipeline on one broker, and the subscriber that feeds it. */
export function createSubscriber(
  registration: Registration,
  shared: HandlerDependencies,
  { link, watcher, migration }: BrokerDependencies,
): Subscriber {
  const { runtime, idempotency, parkedKeys } = shared
  const { subscription } = registration
  const { contract } = registration.defaultHandler
  const plain = keepsCopies(subscription)
    ? new BrokerWriter(subscription, idempotency, link, migration, runtime)
    : new InProcessWriter(subscription, () => pipeline, runtime)
  const parker = parkedKeys && new Parker(registration, parkedKeys, (work) => link.component(work), runtime)
  const replier = isQuery(contract) ? new Replier(contract, registration, shared, runtime) : undefined
  const writer = (parker ?? replier)?.writer(plain) ?? plain
  const pipeline: ReceivePipeline = createPipeline(registration, shared, link, { migration, writer, parker, replier })
  return new Subscriber(registration, pipeline, link, watcher, migration, runtime)
}

/** Builds the pipeline of a handler's parked messages, and what feeds it. `link` has its crash log. */
export function createResumer(
  registration: Registration,
  shared: HandlerDependencies,
  link: Link,
): Resumer | undefined {
  const { runtime, parkedKeys } = shared
  if (parkedKeys === undefined) return undefined
  // A migration has admitted each message before it was parked.
  const own = { migration: { admit: () => 'run' as const }, writer: inPlaceWriter(registration, runtime) }
  return new Resumer(registration, parkedKeys, createPipeline(registration, shared, link, own), runtime)
}

function createPipeline(
  registration: Registration,
  shared: HandlerDependencies,
  link: Link,
  own: Pick<ReceiveStages, 'migration' | 'writer' | 'parker' | 'replier'>,
): ReceivePipeline {
  const { runtime, limiter, locks, unknownTypes, caller, inbox } = shared
  const invoke = own.replier?.invoke ?? caller?.alone ?? callHandler
  const stages = {
    ...own,
    limiter,
    unknownTypes,
    poison: new PoisonMessageDetector(registration, locks, link, runtime),
    runner: new Runner(registration, { ...shared, invoke }, runtime),
    batches: caller && { caller, inbox },
  }
  return new ReceivePipeline(registration, stages, link, runtime)
}

/** A failed `start()` has destroyed its broadcast's resources, and a broker may refuse to reuse their names for a time. */
export function withNewBroadcastName(registration: Registration, { namespace }: Runtime): Registration {
  const { subscription, defaultHandler } = registration
  if (subscription.broadcast === undefined) return registration
  const { lingerMs } = subscription.broadcast
  return { ...registration, subscription: broadcastOf(defaultHandler.contract, namespace, lingerMs) }
}
