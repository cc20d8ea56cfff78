import { deferred, ignore, type Deferred } from '@waybill/core/internal'
import { fork, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { Resource } from 'waybill/transport'
import type { ChildMessage, Order, Release, Role, Settings, Side } from './protocol.js'

/** One run of `app-process.ts`. */
export class Member {
  private deploys = 0
  private readonly calls = new Map<number, Deferred<void>>()
  private lastCall = 0
  private readonly ended: Promise<unknown>
  private killed = false

  constructor(
    readonly role: Role,
    readonly name: string,
    private readonly child: ChildProcess,
    onCrash: (how: string) => void,
  ) {
    child.on('message', (message: ChildMessage) => {
      if (!('call' in message)) return
      const answer = this.calls.get(message.call)
      this.calls.delete(message.call)
      if (message.error === undefined) answer?.resolve()
      else answer?.reject(new Error(`${name}: ${message.error}`))
    })
    this.ended = once(child, 'close').then(() => {
      if (!this.killed) onCrash(`ended with ${String(child.signalCode ?? child.exitCode)}`)
      for (const answer of this.calls.values()) answer.reject(new Error(`${name} has ended`))
    })
  }

  get alive(): boolean {
    return !this.killed
  }

  /** Whether its bus has started, and is not being replaced. */
  get ready(): boolean {
    return this.alive && this.lastCall > 0 && this.deploys === 0
  }

  call(order: Order): Promise<void> {
    const answer = deferred()
    this.calls.set(++this.lastCall, answer)
    this.child.send({ ...order, call: this.lastCall }, (error) => error && answer.reject(error))
    return answer.promise
  }

  /** Lets its calls end, and then replaces its bus. */
  async deploy(release: Release): Promise<void> {
    this.deploys++
    await Promise.allSettled([...this.calls.values()].map(({ promise }) => promise))
    await this.call({ release })
    this.deploys--
  }

  /** Resolves with whether it was the signal that ended the process. */
  async kill(): Promise<boolean> {
    this.killed = true
    this.child.kill('SIGKILL')
    await this.ended
    return this.child.signalCode === 'SIGKILL'
  }
}

/** A run's processes. One that is killed is replaced at once. */
export class Fleet {
  readonly members: Record<Role, Member[]>
  /** What no correct run has: crashes, failed starts and reports of `order-risk`. */
  readonly faults: string[] = []
  /** The end of what the processes have logged. */
  log = ''
  private release: Release = { transport: 'old' }
  private started = 0
  private closed = false

  constructor(
    private readonly program: string,
    private readonly settings: Settings,
    private readonly onCreated: (resource: Resource, side: Side) => void,
  ) {
    const some = (role: Role, length: number): Member[] => Array.from({ length }, () => this.start(role))
    this.members = { worker: some('worker', 3), sender: some('sender', 3) }
  }

  async deploy(release: Release): Promise<void> {
    this.release = release
    await Promise.all(Object.values(this.members).flatMap((members) => members.map((member) => this.deployOn(member))))
  }

  /** Resolves when the process has ended, with whether SIGKILL ended it. Its replacement is then starting. */
  async replace(role: Role, index: number): Promise<boolean> {
    const killed = await this.members[role][index]?.kill()
    if (!this.closed) this.deployOn((this.members[role][index] = this.start(role))).catch(ignore)
    return killed === true
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all(Object.values(this.members).flatMap((members) => members.map((member) => member.kill())))
  }

  private async deployOn(member: Member): Promise<void> {
    try {
      await member.deploy(this.release)
    } catch (error) {
      if (!member.alive) return
      this.faults.push(String(error))
      throw error
    }
  }

  private start(role: Role): Member {
    const name = `${role}-${++this.started}`
    const child = fork(this.program, [JSON.stringify([this.settings, role, name])], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    child.stderr?.on('data', (text) => {
      const lines = String(text).split('\n')
      for (const line of lines.filter((each) => each !== '' && !each.includes('planned'))) {
        this.log = `${this.log}${new Date().toISOString()} ${name}: ${line.slice(0, 600)}\n`.slice(-12_000)
      }
    })
    child.on('message', (message: ChildMessage) => {
      if ('created' in message) this.onCreated(message.created, message.side)
      if ('risk' in message) this.faults.push(`${name} reported ${message.risk}`)
    })
    return new Member(role, name, child, (how) => this.faults.push(`${name} ${how}`))
  }
}
