import { ignore } from '@waybill/core/internal'
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { CannotOccur } from '../../cannot-occur.js'
import type { CaseContext } from '../../context.js'
import { nodeArguments } from '../../programs.js'
import { until } from '../../wait.js'
import { atDefaultLease } from './defaults.js'
import type { CostConfig, Request, Status } from './protocol.js'

const START_TIMEOUT_MS = 60_000
const STOP_TIMEOUT_MS = 15_000
const STDERR_KEPT = 2000

/** A client's pools shrink, and its polls get longer, only after some seconds with no message. */
const SETTLE_MS = 10_000

/** A child process that runs `cost-process.ts`. It is stopped after the case. */
export class CostWorker {
  private readonly child: ChildProcess
  private readonly exited: Promise<unknown>
  private status: Status | undefined
  private stderr = ''
  private frozen = false

  constructor(context: CaseContext, options: Omit<CostConfig, 'address' | 'namespace'>) {
    const { environment, namespace } = context
    const config: CostConfig = { ...options, address: atDefaultLease(environment.address), namespace }
    this.child = spawn(process.execPath, nodeArguments('cost-process'), {
      env: { ...process.env, WAYBILL_PROCESS_CONFIG: JSON.stringify(config) },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.child.stderr?.on('data', (bytes: Buffer) => (this.stderr = (this.stderr + String(bytes)).slice(-STDERR_KEPT)))
    this.child.on('message', (status: Status) => (this.status = status))
    this.exited = once(this.child, 'exit').catch(ignore)
    context.onCleanup(() => this.stop())
  }

  /** How many of its handlers have begun. Throws if it has crashed, so that no wait for it hides the cause. */
  get taken(): number {
    this.checkCrash()
    return this.status?.taken ?? 0
  }

  get killed(): boolean {
    this.checkCrash()
    return this.child.signalCode === 'SIGKILL'
  }

  started(): Promise<void> {
    return until('a worker to start', () => this.killed || this.status !== undefined, START_TIMEOUT_MS)
  }

  request(request: Request): void {
    this.child.send(request, ignore)
  }

  signal(signal: 'SIGKILL' | 'SIGSTOP'): void {
    this.frozen = signal === 'SIGSTOP'
    this.child.kill(signal)
  }

  /** Its counts now. */
  async read(): Promise<Status> {
    const before = this.status
    this.request('report')
    await until("a worker's counts", () => !this.killed && this.status !== before)
    if (!this.status?.writes) throw new CannotOccur("the adapter's client does not use Node's sockets")
    return this.status
  }

  /** Its counts once it has been idle for a while. */
  async readAtRest(): Promise<Status> {
    await delay(SETTLE_MS)
    return this.read()
  }

  /** A killed worker would stay in its consumer group for a lease, and the group could not be deleted. */
  private async stop(): Promise<void> {
    this.request('stop')
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.frozen ? 0 : STOP_TIMEOUT_MS)
    await this.exited
    clearTimeout(timer)
  }

  private checkCrash(): void {
    const { exitCode, signalCode } = this.child
    const end = signalCode ?? exitCode
    if (end !== null && end !== 'SIGKILL') throw new Error(`A worker crashed (${end}):\n${this.stderr}`)
  }
}
