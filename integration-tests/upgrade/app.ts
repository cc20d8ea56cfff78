import { fork, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { deferred, type Deferred } from '@waybill/core/internal'
import type { Calls, ChildMessage, Reports, Request, Settings } from './protocol.js'

/** A process that runs `app-process.ts`. Its bus waits for the call `start`. */
export class App {
  readonly reports: { [Topic in keyof Reports]: Reports[Topic][] } = {
    sent: [],
    run: [],
    accepted: [],
    processed: [],
    acknowledged: [],
    duplicate: [],
    retrying: [],
    created: [],
  }
  /** The end of what it has logged. */
  log = ''
  private readonly child: ChildProcess
  private readonly answers: Deferred<unknown>[] = []
  private readonly exited: Promise<unknown>

  constructor(
    program: string,
    readonly settings: Settings,
  ) {
    this.child = fork(program, [JSON.stringify(settings)], {
      execArgv: [],
      // Without NODE_PATH, a release cannot fall back on the workspace's packages.
      env: { ...process.env, NODE_PATH: '' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.child.stderr?.on('data', (text) => (this.log = (this.log + String(text)).slice(-3000)))
    this.child.on('message', (message: ChildMessage) => this.onMessage(message))
    this.exited = once(this.child, 'close').then(() => {
      for (const answer of this.answers) answer.reject(new Error(`The ${this.title} has ended.\n${this.log}`))
    })
  }

  get title(): string {
    return `${this.settings.age} ${this.settings.service}`
  }

  call<Method extends keyof Calls>(method: Method, ...args: Parameters<Calls[Method]>): ReturnType<Calls[Method]> {
    const answer = deferred<unknown>()
    const request: Request = { call: this.answers.push(answer) - 1, method, args }
    this.child.send(request, (error) => error && answer.reject(error))
    return answer.promise as ReturnType<Calls[Method]>
  }

  async start(): Promise<this> {
    await this.call('start')
    return this
  }

  /** Stops the bus as a deploy would, and then ends the process. */
  async stop(timeoutMs = 30_000): Promise<void> {
    await this.call('stop', timeoutMs)
    await this.kill()
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL')
    await this.exited
  }

  private onMessage(message: ChildMessage): void {
    if ('topic' in message) (this.reports[message.topic] as unknown[]).push(message.report)
    else if (message.error === undefined) this.answers[message.call]?.resolve(message.result)
    else this.answers[message.call]?.reject(new Error(`A call to the ${this.title} failed: ${message.error}`))
  }
}
