import { SendError, type CommandContract, type EventContract, type SendOptions, type Bus } from 'waybill'
import type { MessageEntry } from '../../packages/conformance/src/faults/history.js'
import { digestOf, inputFor, type Outgoing, type Payload } from './contracts.js'
import type { Client } from './database.js'
import type { MessagePlan, SendStep } from './program.js'
import { nth } from './random.js'
import type { SimulatedProcess } from './simulated-process.js'
import type { SimulationState } from './simulation-state.js'

const MOST_RESENDS = 2

/** A bus or a handler's `ctx`, with what the history says of its sends. */
export interface Sender {
  readonly through: Pick<Bus, 'send' | 'publish'>
  readonly process: SimulatedProcess
  readonly within?: Pick<MessageEntry, 'outbox' | 'transaction'> | undefined
}

export function outgoing(
  simulation: SimulationState,
  { contract, key }: MessagePlan,
  name = simulation.nextName('m'),
): Outgoing {
  return { contract, payload: { name, key, cents: simulation.random.int(1, 99) } }
}

/** One call of `send` or `publish`. */
export async function send(
  simulation: SimulationState,
  sender: Sender,
  message: Outgoing,
  options?: SendOptions,
): Promise<void> {
  const { through, process, within } = sender
  const { payload } = message
  const plan = nth(simulation.program.contracts, message.contract)
  const contract = nth(simulation.contracts, message.contract)
  const about = { id: payload.name, key: plan.ordered ? payload.key : undefined, contract: contract.name, ...within }
  const input = inputFor(plan, payload)
  const recordOutcome = simulation.history.call(process, { ...about, digest: digestOf(payload) })
  try {
    await (contract.kind === 'command'
      ? through.send(contract as CommandContract<unknown, Payload>, input, options)
      : through.publish(contract as EventContract<unknown, Payload>, input, options))
    recordOutcome('accepted')
  } catch (error) {
    if (error instanceof SendError) recordOutcome(error.outcome)
    else simulation.scheduler.fail(error)
    throw error
  }
}

/** What an application does outside a handler. */
export async function sendStep(
  simulation: SimulationState,
  { process, bus, client }: { process: SimulatedProcess; bus: Bus; client: Client | undefined },
  step: Omit<SendStep, 'type' | 'process'>,
): Promise<void> {
  const messages = step.messages.map((plan) => outgoing(simulation, plan))
  const forEach = async (work: (message: Outgoing) => Promise<void>): Promise<void> => {
    if (step.parallel) await Promise.all(messages.map(work))
    else for (const message of messages) await work(message)
  }
  if (step.transaction === undefined || client === undefined) {
    return forEach((message) => sendUntilKnown(simulation, { through: bus, process }, message))
  }
  const rollback = new Error('The application rolls back')
  try {
    await client.transaction(async (tx) => {
      const sender = { through: bus, process, within: await client.track(tx) }
      await forEach((message) => send(simulation, sender, message, { tx }))
      if (step.transaction === 'rollback') throw rollback
    })
  } catch (error) {
    if (error !== rollback && !(error instanceof SendError)) throw error
  }
}

async function sendUntilKnown(simulation: SimulationState, sender: Sender, message: Outgoing): Promise<void> {
  let options: SendOptions | undefined
  for (let resends = 0; resends <= MOST_RESENDS; resends++) {
    try {
      await send(simulation, sender, message, options)
      return
    } catch (error) {
      if (!(error instanceof SendError) || error.outcome !== 'unknown') return
      options = { id: error.id }
    }
  }
}
