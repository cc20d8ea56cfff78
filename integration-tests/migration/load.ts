import { setTimeout as delay } from 'node:timers/promises'
import { range } from '../support/fixture.js'
import type { ContractName, Outgoing } from './contracts.js'
import type { Fleet, Member } from './fleet.js'
import { KEYS } from './plan.js'

const UNORDERED_LOOPS = 2

/** Sends through a fleet's senders until it is stopped. */
export class Load {
  /** The wait between two messages of one key. */
  intervalMs = 200
  /** Whether some messages are to be retried, and some to become dead letters. */
  failures = true
  /** The errors of sends by processes that were not killed. */
  readonly errors: string[] = []
  private readonly loops: Promise<unknown>[] = []
  private state: 'running' | 'stopping' | 'abandoned' = 'running'
  private turn = 0

  constructor(private readonly fleet: Fleet) {}

  start(): void {
    for (const contract of ['posted', 'entry'] as const) {
      for (const k of range(KEYS)) {
        this.loop(k / KEYS, (n) => ({
          contract,
          id: `${contract}-k${k}-${n}`,
          key: `k${k}`,
          throughOutbox: k % 4 === 0,
          fate: this.failures && k < 2 && n === 1 ? 'dead' : undefined,
        }))
      }
    }
    for (const contract of ['noticed', 'task'] as const) {
      for (const loop of range(UNORDERED_LOOPS)) {
        this.loop(loop / UNORDERED_LOOPS, (n) => {
          const fate = this.failures ? ([undefined, 'dead', 'retried'] as const)[n % 10] : undefined
          return { contract, id: `${contract}-${fate ?? 'plain'}-${loop}-${n}`, throughOutbox: loop === 0, fate }
        })
      }
    }
  }

  /** Sends some messages of each unordered contract, of which none is due before `dueAt`. Their ids hold `kind`. */
  delayUntil(dueAt: number, kind: 'delayed' | 'distant'): void {
    const message = (contract: ContractName, n: number): Outgoing => ({
      contract,
      id: `${contract}-${kind}-${n}`,
      fate: 'delayed',
      delayMs: dueAt - Date.now(),
      throughOutbox: n % 2 === 0,
    })
    for (const n of range(10)) this.loops.push(this.send(message('noticed', n)), this.send(message('task', n)))
  }

  /** Resolves when every message that was begun is confirmed. */
  async stop(): Promise<void> {
    if (this.state === 'running') this.state = 'stopping'
    await Promise.all(this.loops)
  }

  /** Makes no more tries. */
  abandon(): void {
    this.state = 'abandoned'
  }

  /** Each message is begun only after the last was confirmed, and by another process. */
  private loop(phase: number, messageOf: (n: number) => Outgoing): void {
    const run = async (): Promise<void> => {
      let last: Member | undefined
      await delay(phase * this.intervalMs)
      for (let n = 0; this.state === 'running'; n++) {
        last = await this.send(messageOf(n), last)
        await delay(this.intervalMs)
      }
    }
    this.loops.push(run())
  }

  /** Sends the message, with its id, until some sender other than `except` confirms it. */
  private async send(message: Outgoing, except?: Member): Promise<Member | undefined> {
    while (this.state !== 'abandoned') {
      const senders = this.fleet.members.sender.filter((each) => each.ready && each !== except)
      const sender = senders[this.turn++ % senders.length]
      try {
        await sender?.call({ send: message })
        if (sender) return sender
      } catch (error) {
        if (sender?.alive) this.errors.push(String(error))
      }
      await delay(50)
    }
    return undefined
  }
}
