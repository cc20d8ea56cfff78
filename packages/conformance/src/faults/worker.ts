import type { Health } from '@waybill/core'
import { ignore, type Subscription } from '@waybill/core/internal'
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { LogLine } from '../context.js'
import { nodeArguments } from '../programs.js'
import { until } from '../wait.js'
import type { Instruction, ProcessConfig, Notification } from './config.js'
import { FaultProxy } from './proxy.js'

const START_TIMEOUT_MS = 60_000
const STDERR_KEPT = 2000

/** A child process that runs one bus: a worker, a sender or a listener. */
export class WorkerProcess {
  readonly name: string
  status: Health['status'] = 'new'
  /** How many gaps it has reported. */
  gaps = 0
  /** Its broadcast subscription, if it has one. */
  broadcast: Subscription | undefined
  private readonly child: ChildProcess
  private readonly closed: Promise<unknown>
  private ended = false
  private stderr = ''
  private readonly heaps: number[] = []

  static async spawn(
    config: Omit<ProcessConfig, 'proxyPort'>,
    proxied: boolean,
    log: LogLine[],
  ): Promise<WorkerProcess> {
    const proxy = new FaultProxy()
    return new WorkerProcess({ ...config, proxyPort: proxied ? await proxy.listen() : undefined }, proxy, log)
  }

  private constructor(
    config: ProcessConfig,
    /** The proxy is unused unless the process was spawned with `proxied`. */
    readonly proxy: FaultProxy,
    private readonly log: LogLine[],
  ) {
    this.name = config.name
    this.child = spawn(process.execPath, ['--expose-gc', ...nodeArguments('worker-process')], {
      env: { ...process.env, WAYBILL_PROCESS_CONFIG: JSON.stringify(config) },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.child.stderr?.on(
      'data',
      (bytes: Buffer) => (this.stderr = (this.stderr + bytes.toString()).slice(-STDERR_KEPT)),
    )
    this.child.on('message', (notification: Notification) => this.receive(notification))
    this.closed = once(this.child, 'exit')
      .catch(ignore)
      .then(() => (this.ended = true))
  }

  get alive(): boolean {
    return !this.ended
  }

  /** What it printed, if it ended in any way but by SIGKILL or a clean stop. */
  get crash(): string | undefined {
    const { exitCode, signalCode } = this.child
    const planned = signalCode === 'SIGKILL' || (exitCode === 0 && this.status === 'stopped')
    return this.alive || planned
      ? undefined
      : `${this.name} crashed (${String(signalCode ?? exitCode)}):\n${this.stderr}`
  }

  /** Resolves when its bus has started, or when the process has been killed before that. */
  async started(): Promise<void> {
    const starting = (): boolean => this.alive && (this.status === 'new' || this.status === 'starting')
    await until(`${this.name} to start`, () => !starting(), START_TIMEOUT_MS)
    if (this.crash !== undefined) throw new Error(this.crash)
  }

  send(instruction: Instruction): void {
    this.child.send(instruction, ignore)
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.child.kill(signal)
  }

  /** Its heap after a garbage collection, in bytes. */
  async measureHeap(): Promise<number> {
    this.send({ type: 'measure-heap' })
    await until(`the heap of ${this.name}`, () => this.heaps.length > 0)
    return this.heaps.pop() ?? NaN
  }

  /** Stops its bus. The process lives on until `shutDown`. */
  async stop(timeoutMs = 20_000, waitMs = timeoutMs + 40_000): Promise<void> {
    this.send({ type: 'stop', timeoutMs })
    await until(`stop() to return in ${this.name}`, () => this.status === 'stopped' || !this.alive, waitMs)
  }

  /** Stops its bus, after which the process must end by itself. */
  async shutDown(): Promise<void> {
    await this.stop()
    if (this.child.connected) this.child.disconnect()
    await until(`${this.name} to exit by itself`, () => !this.alive)
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL')
    await this.closed
    this.proxy.close()
  }

  private receive(notification: Notification): void {
    if (notification.type === 'log') this.log.push(notification.line)
    else if (notification.type === 'connection')
      this.proxy.setDestination(notification.clientPort, notification.destination)
    else if (notification.type === 'heap') this.heaps.push(notification.bytes)
    else if (notification.type === 'broadcast') this.broadcast = notification.subscription
    else if (notification.type === 'gap') this.gaps++
    else this.status = notification.health.status
  }
}
