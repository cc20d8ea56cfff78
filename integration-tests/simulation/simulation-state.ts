import type { PGlite } from '@electric-sql/pglite'
import { Broker, type Defect } from './broker.js'
import { contractFor, type SimulatedContract, type Task } from './contracts.js'
import { Database } from './database.js'
import { History } from './history.js'
import type { Program } from './program.js'
import { nth, Random } from './random.js'
import { Scheduler } from './scheduler.js'
import type { Services } from './services.js'
import type { SimulatedProcess } from './simulated-process.js'

/** The state of one run that outlives a process. */
export class SimulationState implements Services {
  readonly scheduler = new Scheduler()
  readonly history = new History(this.scheduler.clock)
  readonly random: Random
  readonly contracts: readonly SimulatedContract[]
  readonly brokers: readonly Broker[]
  readonly databases: readonly Database[]
  /** Every process that has been started, whether it still runs or not. */
  readonly processes: SimulatedProcess[] = []
  /** What handlers remember between runs, by subscription and message. */
  readonly tasks = new Map<string, Task>()
  private readonly counts = new Map<string, number>()

  constructor(
    readonly program: Program,
    instances: readonly PGlite[],
    defect: Defect | undefined,
  ) {
    // Another sequence than the one that drew the program.
    this.random = new Random(program.seed + 0.5)
    this.contracts = program.contracts.map(contractFor)
    this.brokers = program.brokers.map((plan) => new Broker(plan, this, defect))
    this.databases = instances.map((pglite) => new Database(pglite, this))
  }

  /** `m1`, `m2` and so on. */
  nextName(prefix: string): string {
    const count = (this.counts.get(prefix) ?? 0) + 1
    this.counts.set(prefix, count)
    return `${prefix}${count}`
  }

  /** What a subscription is to `deadLetters()` and to the history. A command has no group. */
  subscription(index: number): { contract: SimulatedContract; group: string | undefined } {
    const contract = nth(this.contracts, nth(this.program.subscriptions, index).contract)
    return { contract, group: contract.kind === 'event' ? `group-${index}` : undefined }
  }
}
