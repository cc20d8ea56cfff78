import { subscriptionOf, type Connection, type Subscription } from '@waybill/core/internal'
import { NAMESPACE } from './application.js'
import { digestOf, jsonOf } from './contracts.js'
import { nth } from './random.js'
import type { SimulationState } from './simulation-state.js'
import type { Supervisor } from './supervisor.js'

const POLL_MS = 100

/** Far more than a relay's lease and the longest backoff together. */
const DRAIN_TIMEOUT_MS = 60_000

/** Waits until nothing is left to do and every bus is healthy. If that never happens, it returns what is left. */
export async function drain(
  simulation: SimulationState,
  supervisors: readonly Supervisor[],
): Promise<string | undefined> {
  const { scheduler, history } = simulation
  const deadline = scheduler.clock.now() + DRAIN_TIMEOUT_MS
  for (let entriesWhenIdle: number | undefined; ;) {
    const left = busyProcess(supervisors) ?? (await busyQueue(simulation)) ?? (await busyOutbox(simulation))
    // Check twice. One check can miss a message on its way, as between an `at-most-once` acknowledgement and its
    // handler.
    if (left === undefined && history.entries.length === entriesWhenIdle) return undefined
    entriesWhenIdle = left === undefined ? history.entries.length : undefined
    if (scheduler.clock.now() > deadline)
      return `${DRAIN_TIMEOUT_MS} ms after the last step, ${left ?? 'messages move'}.`
    await scheduler.sleep(POLL_MS)
  }
}

/** Records the dead letters that the queues hold, with the payload that a handler would get after a redrive. */
export async function readDeadLetters(simulation: SimulationState): Promise<void> {
  const record = simulation.history.recorderOf('inspector')
  for (const [index, [connection, subscription]] of (await queuesOf(simulation)).entries()) {
    const { contract, group } = simulation.subscription(index)
    for await (const page of connection.deadLetters(subscription).scan()) {
      for (const { message } of page) {
        const json = jsonOf(message.body)
        const result = await contract.schema['~standard'].validate(json)
        const content = result.issues
          ? { digest: 'invalid' }
          : { digest: digestOf(result.value), generated: result.value.token }
        record({ type: 'dead-letter-read', id: json.name ?? 'nameless', contract: contract.name, group, ...content })
      }
    }
  }
}

function busyProcess(supervisors: readonly Supervisor[]): string | undefined {
  for (const [index, { running }] of supervisors.entries()) {
    if (running === undefined) return `process ${index} is not running`
    const { process, bus } = running
    if (process.busy) return `${process.name} is at work`
    const [problem] = bus.health().problems
    if (problem !== undefined) return `${process.name} is unhealthy: ${problem.component}: ${problem.message}`
  }
  return undefined
}

async function busyQueue(simulation: SimulationState): Promise<string | undefined> {
  for (const [connection, subscription] of await queuesOf(simulation)) {
    const { backlog, inFlight, delayed } = await connection.stats(subscription)
    if (backlog || inFlight || delayed) return `${subscription.name} holds messages`
  }
  return undefined
}

async function busyOutbox({ databases }: SimulationState): Promise<string | undefined> {
  for (const [index, database] of databases.entries()) {
    if (!(await database.outboxIsEmpty())) return `the outbox of database ${index} holds rows`
  }
  return undefined
}

function queuesOf(simulation: SimulationState): Promise<[Connection, Subscription][]> {
  const { subscriptions, contracts } = simulation.program
  return Promise.all(
    subscriptions.map(async (plan, index): Promise<[Connection, Subscription]> => {
      const { contract, group = '' } = simulation.subscription(index)
      const broker = nth(simulation.brokers, nth(contracts, plan.contract).broker)
      return [await broker.inspect(), subscriptionOf(contract, NAMESPACE, group)]
    }),
  )
}
