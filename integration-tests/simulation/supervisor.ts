import { WaybillError } from 'waybill'
import { applicationOf, type Application } from './application.js'
import { nth } from './random.js'
import type { SimulationState } from './simulation-state.js'

const RESTART_MS = 100

/** A crash waits for the process's nth request, but at most this long, since the process may make none. */
const LATEST_CRASH_MS = 300

/** Keeps one of the program's processes running: it starts a new one after each stop, crash and failed start. */
export class Supervisor {
  private application: Application
  private state: 'starting' | 'running' | 'stopping' | 'down' = 'down'

  constructor(
    private readonly simulation: SimulationState,
    private readonly index: number,
  ) {
    this.application = this.create()
  }

  get running(): Application | undefined {
    return this.state === 'running' ? this.application : undefined
  }

  /** The first start, which meets no fault. Its handlers are paused. */
  async boot(): Promise<void> {
    for (const control of this.application.controls.values()) control.pause()
    await this.start()
  }

  /** With no `forMs`, the process stays down. */
  async stop(timeoutMs: number, forMs?: number): Promise<void> {
    if (this.state === 'down' || this.state === 'stopping') return
    const { process, bus } = this.application
    const record = this.simulation.history.recorderOf(process)
    this.state = 'stopping'
    record({ type: 'fault', what: 'stop' })
    process.clock.after(timeoutMs, () => record({ type: 'fault', what: 'deadline of stop()', victim: process.name }))
    await bus.stop({ timeoutMs })
    if (process.alive) this.end('exit', forMs)
  }

  crash(operations: number, forMs: number): void {
    this.application.process.crashAt(operations, LATEST_CRASH_MS, () => this.end('crash', forMs))
  }

  freeze(operations: number, forMs: number): void {
    const { process } = this.application
    const record = this.simulation.history.recorderOf(process)
    process.freezeAt(operations, forMs, () => record({ type: 'fault', what: 'freeze' }))
  }

  private create(): Application {
    const { simulation, index } = this
    const subscriptions = simulation.program.subscriptions.flatMap((each, at) =>
      each.processes.includes(index) ? at : [],
    )
    return applicationOf(simulation, `p${index}`, nth(simulation.program.processes, index), subscriptions)
  }

  private async start(): Promise<void> {
    const { process, bus } = this.application
    const undisturbed = (): boolean => process.alive && this.state === 'starting'
    const broker = nth(this.simulation.brokers, nth(this.simulation.program.processes, this.index).broker)
    const since = this.simulation.scheduler.clock.now()
    this.state = 'starting'
    try {
      await bus.start()
      if (undisturbed()) this.state = 'running'
    } catch (error) {
      if (!undisturbed()) return
      if (!(error instanceof WaybillError) || !broker.wasDownSince(since)) throw error
      this.end('failed start', RESTART_MS)
    }
  }

  private end(what: string, restartMs: number | undefined): void {
    const { process } = this.application
    const { history, scheduler } = this.simulation
    history.recorderOf(process)({ type: 'fault', what, victim: process.name })
    this.state = 'down'
    process.end()
    if (restartMs === undefined) return
    scheduler.clock.after(restartMs, () => {
      this.application = this.create()
      scheduler.spawn(this.start())
    })
  }
}
