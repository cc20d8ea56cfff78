import type { Bus, DeadLetter } from '@waybill/core'
import type { CaseContext } from '../context.js'
import { collect } from '../data.js'
import { until } from '../wait.js'
import {
  MAIN_GROUP,
  seededRandom,
  type Failpoint,
  type Group,
  type HandlerConfig,
  type ListenerKind,
  type ProcessConfig,
  type RunConfig,
} from './config.js'
import { HistoryCounts } from './counts.js'
import type { Database } from './database.js'
import type { HistoryFile, MessageEntry, Recorder } from './history.js'
import { LoadGenerator, type Sender } from './load.js'
import { wholeFor } from './payload.js'
import { WorkerProcess } from './worker.js'

/** How long nothing may move before a case gives up. It covers a lease, a request's timeout and a backoff. */
const STALL_MS = 40_000

type Role = 'worker' | 'sender' | 'listener'

/** One run under faults. A case starts processes and load through it, and waits on its history. */
export class FaultRun {
  readonly counts: HistoryCounts
  readonly record: Recorder
  /** Sends from two buses in the case's own process, which no `process` or `network` fault touches. */
  readonly load: LoadGenerator
  /** The first of those buses. */
  readonly bus: Bus
  readonly seed: number
  private readonly processes: WorkerProcess[] = []
  private spawned = 0

  constructor(
    readonly context: CaseContext,
    readonly config: RunConfig,
    readonly handlers: HandlerConfig,
    readonly history: HistoryFile,
    private readonly database: Database | undefined,
    private readonly senders: readonly [Sender, Sender],
  ) {
    this.bus = senders[0].bus
    this.seed = config.seed
    this.counts = new HistoryCounts(history)
    this.record = history.record
    this.load = new LoadGenerator(senders, { ...config, name: 'case' }, database)
  }

  /** Starts a process that handles the run's contracts. */
  startWorker({ proxied = false, clockSkewMs = 0 } = {}): Promise<WorkerProcess> {
    return this.spawn('worker', { handlers: this.handlers, clockSkewMs }, proxied)
  }

  /** Starts a process that records an effect for each event of one of `LISTENER_CONTRACTS`, or each request or reply. */
  startListener(listener: ListenerKind, { proxied = false, timing = this.config.timing } = {}): Promise<WorkerProcess> {
    return this.spawn('listener', { listener, timing }, proxied)
  }

  /** Starts a process that only sends, behind a proxy. */
  startSender({ clockSkewMs = 0 } = {}): Promise<WorkerProcess> {
    return this.spawn('sender', { clockSkewMs }, true)
  }

  running(role: Role): WorkerProcess[] {
    return this.processes.filter(({ name, alive }) => alive && name.startsWith(role))
  }

  /** Throws if a process has ended in a way that the case did not ask for. */
  checkCrashes(): void {
    for (const { crash } of this.processes) if (crash !== undefined) throw new Error(crash)
  }

  /** As the suite's `until`, but it rejects at once if a process crashes. */
  until(what: string, condition: () => boolean | Promise<boolean>, timeoutMs = STALL_MS): Promise<void> {
    return until(what, () => (this.checkCrashes(), condition()), timeoutMs)
  }

  /**
   * Waits for `count` more entries of a type, from one bus or on one contract. It fails only when their number stops
   * growing, however slow the machine.
   */
  async untilMore(count: number, type: MessageEntry['type'], of: string): Promise<void> {
    const seen = (): number => this.counts.of(type, of)
    const goal = seen() + count
    for (let before = seen(); before < goal; before = seen()) {
      await this.until(`${goal - before} more of "${type}" for ${of}`, () => seen() > before)
    }
  }

  /** Waits until both contracts have had some more effects. The seed decides how many. */
  async untilProgress(): Promise<void> {
    const count = 10 + Math.floor(20 * seededRandom(this.seed, `flow ${this.counts.faults.length}`))
    await Promise.all([this.untilMore(count, 'effect', 'ordered'), this.untilMore(count, 'effect', 'unordered')])
  }

  /** Waits until each send of this sender whose outcome was unknown has been sent again and accepted. */
  async untilResent({ name }: WorkerProcess): Promise<void> {
    const ids = this.history
      .read()
      .flatMap((entry) => (entry.type === 'unknown' && entry.busName === name ? entry.id : []))
    await this.until('the resends to be accepted', () => ids.every((id) => this.counts.of('accepted', id) > 0))
  }

  /** Sets a failpoint in a worker, and resolves to the id of the message that triggers it. */
  async hitFailpoint(worker: WorkerProcess, failpoint: Failpoint): Promise<string> {
    const before = this.counts.faults.length
    const triggeredBy = (): string | undefined =>
      this.counts.faults.slice(before).find(({ busName }) => busName === worker.name)?.target
    worker.send({ type: 'set-failpoint', failpoint })
    await this.until(`the fault to fire: ${failpoint.action} ${failpoint.at}`, () => triggeredBy() !== undefined)
    return triggeredBy() ?? ''
  }

  /** Waits until every accepted message is handled or a dead letter. False if nothing moves for `stallMs`. */
  async drained(stallMs = STALL_MS): Promise<boolean> {
    for (;;) {
      await this.recordCommits()
      const left = this.counts.outstanding
      if (left === 0) return true
      const changed = async (): Promise<boolean> => {
        await this.recordCommits()
        return this.counts.outstanding !== left
      }
      const moved = await this.until('progress', changed, stallMs).then(
        () => true,
        () => (this.checkCrashes(), false),
      )
      if (!moved) return false
    }
  }

  /** A process can die after a commit and before it records that commit, so this asks Postgres what has committed. */
  async recordCommits(): Promise<void> {
    const commits = new Set(await this.database?.takeCommits())
    for (const transaction of this.counts.openTransactions)
      if (commits.has(transaction)) this.record({ type: 'committed', transaction })
  }

  deadLetters(name: Group['contract'], group = MAIN_GROUP): Promise<DeadLetter[]> {
    const contract = wholeFor(this.config, name)
    return collect(this.bus.deadLetters(contract, contract.kind === 'event' ? { group } : {}).list())
  }

  /** Kills the processes and ends the load, and tells the context which broadcast resources to delete. */
  async close(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.kill()))
    this.context.broadcasts.push(...this.processes.flatMap(({ broadcast }) => broadcast ?? []))
    await Promise.allSettled([this.load.stop(), ...this.senders.map(({ bus }) => bus.stop({ timeoutMs: 0 }))])
  }

  private async spawn(
    role: Role,
    job: Partial<Pick<ProcessConfig, 'handlers' | 'listener' | 'clockSkewMs' | 'timing'>>,
    proxied: boolean,
  ): Promise<WorkerProcess> {
    const { namespace, environment, log } = this.context
    const name = `${role}${++this.spawned}`
    const config = { ...this.config, name, address: environment.address, namespace, ...job }
    const child = await WorkerProcess.spawn(config, proxied, log)
    this.processes.push(child)
    await child.started()
    return child
  }
}
