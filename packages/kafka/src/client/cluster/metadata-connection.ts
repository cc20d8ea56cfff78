import { randomInt } from 'node:crypto'
import { ignore } from '@waybill/core/transport'
import type { Dialer } from './dialer.js'
import { isPassing, isTlsRefusal } from '../errors.js'
import { SocketLine } from './broker-connection.js'
import { addressOf, type Address } from '../../options.js'
import type { Broker } from '../protocol/broker.js'

/** The errors of many topics come together, and are one reason to move. */
const LEAST_STAY_MS = 1000
/** News of a topic takes a moment to reach every broker, and a topic that one has shown must not vanish at the next. */
const NEWS_MS = 2000

interface Turn {
  readonly line: SocketLine
  readonly since: number
  requests: number
}

/**
 * The broker that is asked what any broker can answer. Brokers take turns, because one that has lost its controller
 * goes on answering with what it last knew.
 */
export class AnyBroker {
  /** The brokers that the latest metadata named. */
  nodes: readonly Address[] = []
  private readonly seeds: readonly Address[]
  private next: number
  private turn: Turn
  private rotation: Promise<void> | undefined
  private stayUntil = -Infinity

  constructor(private readonly dialer: Dialer) {
    this.seeds = dialer.settings.hosts.map(addressOf)
    this.next = randomInt(this.seeds.length)
    this.turn = this.turnOf(this.createLine())
  }

  /** Makes a request of the first broker that can be reached. */
  async ask<T>(request: (broker: Broker) => Promise<T>): Promise<T> {
    const { turn } = this
    turn.requests++
    try {
      await this.reach(turn.line, this.candidates().length)
      return await turn.line.ask(request)
    } finally {
      if (--turn.requests === 0 && turn !== this.turn) turn.line.hangUp()
    }
  }

  /** What the broker said has not worked out. Moves on soon, and makes nobody wait for that. */
  distrust(): void {
    this.rotateAfter(LEAST_STAY_MS)
  }

  /** Moves on in the background if this broker has had its turn for `ms`. */
  rotateAfter(ms: number): void {
    const now = this.dialer.context.clock.monotonic()
    if (now - this.turn.since >= ms && now >= this.stayUntil) void this.rotate()
  }

  /** Call when topics have changed. */
  stay(): void {
    this.stayUntil = this.dialer.context.clock.monotonic() + NEWS_MS
  }

  /** Resolves when the next broker has taken over, or no other could be reached. */
  rotate(): Promise<void> {
    const others = this.candidates().length - 1
    if (others === 0) return Promise.resolve()
    return (this.rotation ??= this.moveOn(others).finally(() => (this.rotation = undefined)))
  }

  private async moveOn(tries: number): Promise<void> {
    const line = this.createLine()
    await this.reach(line, tries).catch(ignore)
    const former = this.turn
    if (!line.isOpen) {
      this.stay()
      return
    }
    this.turn = this.turnOf(line)
    if (former.requests === 0) former.line.hangUp()
  }

  private async reach(line: SocketLine, tries: number): Promise<void> {
    let refusal: unknown
    for (let left = tries - 1; ; left--) {
      try {
        await line.open()
        return
      } catch (error) {
        if (!isPassing(error)) throw error
        if (isTlsRefusal(error, this.dialer.settings)) refusal ??= error
        // One broker's refusal tells more than the last one's silence.
        if (left === 0) throw refusal ?? error
      }
    }
  }

  private turnOf(line: SocketLine): Turn {
    return { line, since: this.dialer.context.clock.monotonic(), requests: 0 }
  }

  private createLine(): SocketLine {
    const locate = (): Address => {
      const candidates = this.candidates()
      const index = this.next % candidates.length
      this.next = index + 1
      return candidates[index] as Address
    }
    return new SocketLine(locate, this.dialer, this.dialer.context.signal)
  }

  private candidates(): Address[] {
    const isSeed = (node: Address): boolean =>
      this.seeds.some(({ host, port }) => host === node.host && port === node.port)
    return [...this.seeds, ...this.nodes.filter((node) => !isSeed(node))]
  }
}
