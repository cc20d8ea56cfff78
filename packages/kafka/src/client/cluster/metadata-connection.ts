import { randomInt } from 'node:crypto'
import type { Address } from '../config.js'
import { isRetriable } from '../errors.js'
import type { Broker } from '../protocol/broker.js'
import { BrokerConnection } from './broker-connection.js'
import type { Dialer } from './dialer.js'

/** The errors of many topics come together, and are one reason to move. */
const MIN_TURN_MS = 1000
/** News of a topic takes a moment to reach every broker, and a topic that one has shown must not vanish at the next. */
const METADATA_SPREAD_MS = 2000

interface Turn {
  readonly connection: BrokerConnection
  readonly since: number
  requests: number
}

/**
 * The broker that is asked what any broker can answer. Brokers take turns, because one that has lost its controller
 * goes on answering with what it last knew.
 */
export class MetadataConnection {
  /** The brokers that the latest metadata named. */
  nodes: readonly Address[] = []
  private readonly seeds: readonly Address[]
  private next: number
  private turn: Turn
  private rotation: Promise<void> | undefined
  private noRotationUntil = -Infinity

  constructor(private readonly dialer: Dialer) {
    this.seeds = dialer.config.seeds
    this.next = randomInt(this.seeds.length)
    this.turn = this.turnOf(this.createConnection())
  }

  /** Makes a request of the first broker that can be reached. */
  async request<T>(request: (broker: Broker) => Promise<T>): Promise<T> {
    const { turn } = this
    turn.requests++
    try {
      await this.openAny(turn.connection, this.candidates().length)
      return await turn.connection.request(request)
    } finally {
      if (--turn.requests === 0 && turn !== this.turn) turn.connection.disconnect()
    }
  }

  /** What the broker said has not worked out. Moves on soon, and makes nobody wait for that. */
  rotateSoon(): void {
    this.rotateAfter(MIN_TURN_MS)
  }

  /** Moves on in the background if this broker has had its turn for `ms`. */
  rotateAfter(ms: number): void {
    const now = this.dialer.runtime.clock.monotonic()
    if (now - this.turn.since >= ms && now >= this.noRotationUntil) void this.rotate()
  }

  /** Call when topics have changed. */
  postponeRotation(): void {
    this.noRotationUntil = this.dialer.runtime.clock.monotonic() + METADATA_SPREAD_MS
  }

  /** Resolves when the next broker has taken over, or no other could be reached. */
  rotate(): Promise<void> {
    const others = this.candidates().length - 1
    if (others === 0) return Promise.resolve()
    return (this.rotation ??= this.switchBroker(others).finally(() => (this.rotation = undefined)))
  }

  private async switchBroker(tries: number): Promise<void> {
    const connection = this.createConnection()
    await this.openAny(connection, tries).catch(() => undefined)
    const former = this.turn
    if (!connection.isOpen) {
      this.postponeRotation()
      return
    }
    this.turn = this.turnOf(connection)
    if (former.requests === 0) former.connection.disconnect()
  }

  private async openAny(connection: BrokerConnection, tries: number): Promise<void> {
    let refusal: unknown
    for (let left = tries - 1; ; left--) {
      try {
        await connection.open()
        return
      } catch (error) {
        if (!isRetriable(error)) throw error
        if (this.dialer.config.isTlsRefusal(error)) refusal ??= error
        // One broker's refusal tells more than the last one's silence.
        if (left === 0) throw refusal ?? error
      }
    }
  }

  private turnOf(connection: BrokerConnection): Turn {
    return { connection, since: this.dialer.runtime.clock.monotonic(), requests: 0 }
  }

  private createConnection(): BrokerConnection {
    const locate = (): Address => {
      const candidates = this.candidates()
      const index = this.next % candidates.length
      this.next = index + 1
      return candidates[index] as Address
    }
    return new BrokerConnection(locate, this.dialer, this.dialer.runtime.signal)
  }

  private candidates(): Address[] {
    const isSeed = (node: Address): boolean =>
      this.seeds.some(({ host, port }) => host === node.host && port === node.port)
    return [...this.seeds, ...this.nodes.filter((node) => !isSeed(node))]
  }
}
