import {
  createBus,
  type Bus,
  type CommandContract,
  type EventContract,
  type HandlerOptions,
  type SubscriptionControl,
} from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { SILENT } from './broker.js'
import type { Payload } from './contracts.js'
import type { Client } from './database.js'
import { handlerFor, TIME_LIMITS } from './handler.js'
import { transportFor } from './network.js'
import type { ProcessPlan } from './program.js'
import { nth } from './random.js'
import { SimulatedProcess } from './simulated-process.js'
import type { SimulationState } from './simulation-state.js'

export const NAMESPACE = 'simulation'

/** A process, from its start to its exit or crash, with its bus. */
export interface Application {
  readonly process: SimulatedProcess
  readonly bus: Bus
  readonly client: Client | undefined
  /** By subscription. */
  readonly controls: ReadonlyMap<number, SubscriptionControl>
}

/** Its bus is not started yet. */
export function applicationOf(
  simulation: SimulationState,
  service: string,
  { broker, store }: ProcessPlan,
  subscriptions: readonly number[],
): Application {
  const name = simulation.nextName(`${service}.`)
  const process = new SimulatedProcess(name, name !== `${service}.1`, simulation.scheduler, () =>
    simulation.random.next(),
  )
  simulation.processes.push(process)
  const client = store && nth(simulation.databases, store.database).clientFor(process)
  const bus = createBus({
    service,
    namespace: NAMESPACE,
    transport: transportFor(process, nth(simulation.brokers, broker), simulation),
    store: store && client && postgresStore(client, { relay: store.relay, pollMs: store.pollMs }),
    logger: SILENT,
  })

  function register(index: number): SubscriptionControl {
    const { delivery, concurrency, attempts } = nth(simulation.program.subscriptions, index)
    const { contract, group } = simulation.subscription(index)
    const retry = delivery === 'at-most-once' ? undefined : { attempts, delayMs: 20, maxDelayMs: 100 }
    // Only a process with a store is drawn for `effectively-once`, which the compiler cannot know.
    const options = { delivery, concurrency, retry, ...TIME_LIMITS } as HandlerOptions
    const handler = handlerFor(simulation, process, client, index)
    return contract.kind === 'command'
      ? bus.handle(contract as CommandContract<unknown, Payload>, options, handler)
      : bus.subscribe(contract as EventContract<unknown, Payload>, { ...options, group }, handler)
  }

  return { process, bus, client, controls: new Map(subscriptions.map((index) => [index, register(index)])) }
}
