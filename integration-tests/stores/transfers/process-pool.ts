import { fork, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { builtProgram } from '../../support/builds.js'
import type { ProcessSettings } from './plan.js'

const PROGRAM = await builtProgram(new URL('bank-process.ts', import.meta.url))

/** Child processes, each replaced when it is killed. */
export class ProcessPool {
  /** How many have ended by SIGKILL. */
  killed = 0
  /** A description of each exit that was neither a kill nor a clean stop. */
  readonly crashes: string[] = []
  /** The end of what they have logged. */
  log = ''
  private readonly running = new Set<ChildProcess>()
  private stopping = false

  constructor(private readonly settings: Omit<ProcessSettings, 'role'>) {}

  add(role: ProcessSettings['role']): void {
    const child = fork(PROGRAM, [JSON.stringify({ ...this.settings, role })], {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.running.add(child)
    child.stderr?.on('data', (text) => (this.log = (this.log + String(text)).slice(-8000)))
    child.on('exit', (code, signal) => {
      this.running.delete(child)
      if (signal === 'SIGKILL') this.killed++
      else if (code !== 0 || !this.stopping) this.crashes.push(`a ${role} ended with ${String(signal ?? code)}`)
      if (signal === 'SIGKILL' && !this.stopping) this.add(role)
    })
  }

  /** Lets each process stop its bus and end by itself. */
  stop(): Promise<void> {
    return this.end((child) => child.disconnect())
  }

  kill(): Promise<void> {
    return this.end((child) => child.kill('SIGKILL'))
  }

  private async end(how: (child: ChildProcess) => unknown): Promise<void> {
    this.stopping = true
    const exits = [...this.running].map((child) => once(child, 'exit'))
    this.running.forEach(how)
    await Promise.all(exits)
  }
}
