import { randomInt } from 'node:crypto'
import type { Address } from '../config.js'
import { isRetriable } from '../errors.js'
import type { Broker } from '../protocol/broker.js'
import { BrokerConnection } from './broker-connection.js'
import type { Dialer } from './dialer.js'

/** A broker keeps its turn for at least this long, so that errors on many topics at once cause only one rotation. */
const MIN_TURN_MS = 1000
/**
 * How long a change to a topic may take to reach every broker. Rotating sooner could make a new topic seem to vanish.
 */
const METADATA_SPREAD_MS = 2000

interface Turn {
  readonly connection: BrokerConnection
  readonly since: number
  requests: number
}

/**
 * The connection for requests that any broker can answer. It rotates through the brokers, because one that has lost its
 * controller goes on answering with old metadata.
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

  /** Sends the request to the current broker, or to the next one that can be reached. */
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

  /** Call it when the current broker's metadata have proved wrong. It rotates in the background. */
  rotateSoon(): void {
    this.rotateAfter(MIN_TURN_MS)
  }

  /** Rotates in the background if the current broker has had its turn for `ms`. */
  rotateAfter(ms: number): void {
    const now = this.dialer.runtime.clock.monotonic()
    if (now - this.turn.since >= ms && now >= this.noRotationUntil) void this.rotate()
  }

  /** Call it when topics have changed. */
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
        // A TLS refusal from one broker explains more than the last broker being down.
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
