import type { Action, MessagePlan, Program, SendStep, Step } from './program.js'
import { nth, type Random } from './random.js'

type Application = Omit<Program, 'steps'>

/** Only two keys, so that senders often share one. */
const KEYS = ['a', 'b'] as const

/** Short, so that faults often hit a send. */
const SPAN_MS = 800

const DISTURBANCES = [
  'crash',
  'crash',
  'crash',
  'stop',
  'stop',
  'freeze',
  'pause',
  'redrive',
  'redrive',
  'outage',
  'denied-sends',
  'lost-confirmations',
  'lost-acknowledgements',
] as const

export function drawSteps(random: Random, application: Application): Step[] {
  const hasStore = application.processes.some(({ store }) => store !== undefined)
  const sends = random.list(2, hasStore ? 4 : 8, () => ({
    at: random.int(0, SPAN_MS),
    ...drawSend(random, application),
  }))
  const disturbances = random.list(0, 6, () => {
    const action = drawDisturbance(random, application)
    // A redrive comes late, so that there are dead letters. Every other action is timed to hit the work that a send
    // causes.
    const offset = action.type === 'redrive' ? random.int(100, 1000) : random.int(-50, 150)
    return { at: Math.max(0, random.pick(sends).at + offset), ...action }
  })
  return [...sends, ...disturbances].sort((a, b) => a.at - b.at)
}

export function drawMessage(random: Random, contracts: readonly number[]): MessagePlan {
  return { contract: random.pick(contracts), key: random.pick(KEYS) }
}

function drawSend(random: Random, { processes, contracts }: Application): SendStep {
  const process = random.int(0, processes.length - 1)
  const { broker, store } = nth(processes, process)
  const reachable = contracts.flatMap((contract, index) => (contract.broker === broker ? index : []))
  const chosen = random.list(1, 2, () => random.pick(reachable))
  return {
    type: 'send',
    process,
    messages: random.list(1, 4, () => drawMessage(random, chosen)),
    parallel: random.chance(0.5),
    ...(store !== undefined && random.chance(0.6) && { transaction: random.chance(0.75) ? 'commit' : 'rollback' }),
  }
}

function drawDisturbance(random: Random, { brokers, processes, subscriptions }: Application): Action {
  const type = random.pick(DISTURBANCES)
  const forMs = random.pick([20, 200, 700])
  const process = random.int(0, processes.length - 1)
  const subscription = random.int(0, subscriptions.length - 1)
  const member = random.pick(nth(subscriptions, subscription).processes)
  switch (type) {
    case 'crash':
      return { type, process, operations: random.int(1, 16), forMs }
    case 'freeze':
      // The longer one outlasts a relay's lease, so that two relays send the same rows.
      return { type, process, operations: random.int(1, 16), forMs: random.pick([700, 3500]) }
    case 'stop':
      return { type, process, timeoutMs: random.pick([0, 20, 10_000]), forMs }
    case 'pause':
      return { type, process: member, subscription, forMs }
    case 'redrive':
      return { type, process: member, subscription }
    default:
      return { type, broker: random.int(0, brokers.length - 1), forMs }
  }
}
