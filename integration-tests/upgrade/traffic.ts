import { setTimeout as delay } from 'node:timers/promises'
import { range } from '../support/fixture.js'
import type { App } from './app.js'
import type { ContractName } from './contracts.js'
import type { Deployment } from './deployment.js'
import type { Outgoing } from './protocol.js'

/** How far a stream of messages may run ahead of the handlers of its follow-ups, so that a slow machine gathers no backlog. */
const MAX_AHEAD = 4
const PAUSE_MS = 200

/** Messages that are sent one after another. Direct sends and outbox rows are not ordered with each other, so a stream uses only one of the two. */
interface Stream {
  readonly contract: ContractName
  readonly method: 'send' | 'write'
  readonly key?: string
  readonly sent: string[]
}

/** Sends messages without a break, through each of the running senders in turn. */
export class Traffic {
  readonly streams: readonly Stream[] = (['send', 'write'] as const).flatMap((method) => [
    ...range(2).map((n): Stream => ({ contract: 'entry', method, key: `${method} ${n}`, sent: [] })),
    { contract: 'charge', method, sent: [] },
    { contract: 'legacy', method, sent: [] },
  ])
  private senders: readonly App[]
  private readonly underWay = new Set<Promise<unknown>>()
  private readonly running: Promise<unknown>
  private stopped = false
  private failure: Error | undefined

  constructor(
    private readonly deployment: Deployment,
    senders: readonly App[],
  ) {
    this.senders = senders
    const loops = this.streams.map((stream) => this.loop(stream))
    this.running = Promise.all(loops.map((loop) => loop.catch((error: unknown) => (this.failure ??= error as Error))))
  }

  /** Resolves when no other sender has a call under way. */
  async useSenders(...senders: App[]): Promise<void> {
    this.senders = senders
    await Promise.all(this.underWay)
  }

  /** Waits until every stream has sent some more, and each of these workers has handled something more. */
  async flowThrough(...workers: App[]): Promise<void> {
    const sent = this.streams.map((stream) => stream.sent.length)
    const processed = workers.map(({ reports }) => reports.processed.length)
    await this.deployment.waitFor('traffic', () => {
      if (this.failure) throw this.failure
      return [
        ...this.streams.filter((each, n) => each.sent.length < (sent[n] ?? 0) + 3).map((each) => this.titleOf(each)),
        ...workers.filter(({ reports }, n) => reports.processed.length === processed[n]).map(({ title }) => title),
      ]
    })
  }

  async stop(): Promise<void> {
    this.stopped = true
    await this.running
    if (this.failure) throw this.failure
  }

  private titleOf({ contract, method, key }: Stream): string {
    return `${contract} ${key ?? method}`
  }

  private hasFollowUp(name: string): boolean {
    return this.deployment
      .reported('run')
      .some(({ contract, payload }) => contract === 'posted' && payload.name === name)
  }

  private async loop(stream: Stream): Promise<void> {
    while (!this.stopped) {
      const oldest = stream.sent.at(-MAX_AHEAD)
      if (oldest === undefined || this.hasFollowUp(oldest)) {
        const sending = this.sendNext(stream)
        this.underWay.add(sending)
        await sending.finally(() => this.underWay.delete(sending))
      }
      await delay(PAUSE_MS)
    }
  }

  /** Every third message is sent by all senders at once, so that workers of both ages meet its copies together. */
  private async sendNext(stream: Stream): Promise<void> {
    const { contract, method, key, sent } = stream
    const name = `${this.titleOf(stream)} ${sent.length}`
    const message: Outgoing = { contract, id: name, payload: { name, key, post: true } }
    const senders = this.senders.filter((_, n, all) => sent.length % 3 === 0 || n === sent.length % all.length)
    await Promise.all(senders.map((sender) => sender.call(method, message)))
    sent.push(name)
  }
}
