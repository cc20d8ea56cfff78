import { drawMessage, drawSteps } from './draw-steps.js'
import type { BrokerPlan, ContractPlan, FollowUpPlan, ProcessPlan, Program, SubscriptionPlan } from './program.js'
import { nth, Random } from './random.js'

/** A program with a store takes many times as long as one without. */
const SHARE_WITH_STORE = 0.25

export function drawProgram(seed: number): Program {
  const random = new Random(seed)
  const databases = random.chance(SHARE_WITH_STORE) ? random.pick([1, 1, 2]) : 0
  const brokers = random.list(1, databases === 0 ? 1 : 2, (index) => drawBroker(random, index))
  // The first contracts and processes go to each broker in turn, so that none stays empty.
  const brokerOf = (index: number): number => (index < brokers.length ? index : random.int(0, brokers.length - 1))
  const contracts = random.list(2, 4, (index) => drawContract(random, brokerOf(index)))
  const processes: ProcessPlan[] = []
  for (const broker of random.list(2, databases === 0 ? 4 : 3, brokerOf)) {
    processes.push(drawProcess(random, broker, databases, processes))
  }
  const subscriptions = contracts.flatMap(({ kind }, contract) =>
    random.list(1, kind === 'command' ? 1 : 3, () => drawSubscription(random, contract, contracts, processes)),
  )

  // An event is gone for a group that has never started, unless the bus that relays it has that group itself.
  const ownContracts = indexesOf(contracts, (_, contract) =>
    subscriptions.every((each) => each.contract !== contract || each.processes.includes(0)),
  )
  const hasBacklog = databases > 0 && ownContracts.length > 0 && random.chance(0.4)
  const backlog = hasBacklog ? random.list(1, 3, () => drawMessage(random, ownContracts)) : []
  const application = { seed, brokers, contracts, processes, subscriptions, backlog }
  return { ...application, steps: drawSteps(random, application) }
}

function drawBroker(random: Random, index: number): BrokerPlan {
  const address = random.pick(['memory://same', `memory://broker-${index}`])
  return {
    address,
    laterAddress: random.pick([address, `memory://renamed-${index}`]),
    latencyMs: random.pick([0, 3, 20]),
    createMs: random.pick([0, 10, 300]),
    sendTimeoutMs: random.pick([300, 300, 30_000]),
    deduplicates: random.chance(0.4),
  }
}

function drawContract(random: Random, broker: number): ContractPlan {
  return {
    kind: random.pick(['command', 'event']),
    broker,
    ordered: random.chance(0.6),
    drops: random.chance(0.2),
    generates: random.chance(0.2),
    transforms: random.chance(0.2),
  }
}

function drawProcess(random: Random, broker: number, databases: number, earlier: readonly ProcessPlan[]): ProcessPlan {
  if (databases === 0 || (earlier.length > 0 && random.chance(0.15))) return { broker }
  const database = earlier.length < databases ? earlier.length : random.int(0, databases - 1)
  const relayed = earlier.some((other) => other.broker === broker && other.store?.database === database)
  return { broker, store: { database, relay: !relayed || random.chance(0.7), pollMs: random.pick([200, 500, 1000]) } }
}

function drawSubscription(
  random: Random,
  contract: number,
  contracts: readonly ContractPlan[],
  processes: readonly ProcessPlan[],
): SubscriptionPlan {
  const { broker, ordered } = nth(contracts, contract)
  const members = random.shuffled(indexesOf(processes, (each) => each.broker === broker)).slice(0, random.int(1, 3))
  const database = nth(processes, nth(members, 0)).store?.database
  const plain = !ordered && random.chance(0.15) ? 'at-most-once' : 'at-least-once'
  const delivery = database !== undefined && random.chance(0.6) ? 'effectively-once' : plain
  const targets = indexesOf(contracts, (each, index) => index > contract && each.broker === broker)
  const sharesInbox = (member: number): boolean => nth(processes, member).store?.database === database
  return {
    contract,
    processes: delivery === 'effectively-once' ? members.filter(sharesInbox) : members,
    delivery,
    concurrency: random.pick([1, 2, 10]),
    attempts: delivery === 'at-most-once' ? 1 : random.pick([1, 3, 5]),
    workMs: random.pick([0, 5, 30]),
    failureRate: random.pick([0, 0.2, 0.5]),
    ...(targets.length > 0 && random.chance(0.6) && { followUps: drawFollowUps(random, targets, delivery) }),
  }
}

function drawFollowUps(random: Random, targets: number[], delivery: SubscriptionPlan['delivery']): FollowUpPlan {
  return {
    contracts: random.shuffled(targets).slice(0, random.int(1, 2)),
    most: random.int(2, 4),
    parallel: random.chance(0.5),
    // A rollback takes back what the run has sent, so a handler that skipped it would lose it by its own fault.
    skipsSent: delivery === 'at-least-once' && random.chance(0.5),
  }
}

function indexesOf<T>(items: readonly T[], holds: (item: T, index: number) => boolean): number[] {
  return items.flatMap((item, index) => (holds(item, index) ? index : []))
}
