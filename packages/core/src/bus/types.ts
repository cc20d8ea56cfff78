import type { Contract, EventContract } from '../contracts/contract.js'
import type { DeadLetters } from '../operations/dead-letters.js'
import type { Stats } from '../operations/stats-types.js'
import type { GroupOptions, HandleMiddleware } from '../receiving/types.js'
import type { BusEvents } from '../runtime/events.js'
import type { Health } from '../runtime/health.js'
import type { Requests, SendMiddleware, Sends } from '../sending/types.js'
import type { Store } from '../storage/store.js'
import type { Logger } from '../support/logger.js'
import type { Transport } from '../transport/spi/transport.js'
import type { RoutingRule } from '../routing/router.js'
import type { Handles, HandlesInTransaction } from './handler-types.js'

/** Options of `createBus`. */
export interface BusOptions {
  /** This service's name: the source of what it sends, and the default group of what it subscribes to. */
  service: string
  /** The prefix of every broker resource, so that environments can share a broker. Default: none. */
  namespace?: string
  /** The broker of every contract that no route names. */
  transport: Transport
  /** Puts some contracts on other brokers. Every service must route a contract alike. Default: none. */
  routes?: readonly RoutingRule[]
  /** The inbox and outbox, for `effectively-once`, `park-key` and sends with `tx`. Default: none. */
  store?: Store
  /** Contracts to set up and check in `start()`. Default: each is set up at its first send. */
  sends?: readonly Contract[]
  /** `false`: the bus creates no resource and no table, and `start()` names what is missing. Default: `true`. */
  provision?: boolean
  /** How much may be waiting to be sent on one transport before a send rejects. Default: 100,000 messages and 256 MiB. */
  sendBuffer?: { messages?: number; bytes?: number }
  /** A pino logger, or anything of its shape. Default: warnings and errors go to stderr as JSON lines. */
  logger?: Logger
}

/** Code that runs around sends, handlers or both. The first one added is the outermost. */
export interface Middleware {
  send?: SendMiddleware
  handle?: HandleMiddleware
}

/** Options of `stop`. */
export interface StopOptions {
  /** How long handlers and sends get to finish. Leaving the broker may take one second more. Default: 10,000. */
  timeoutMs?: number
}

/** Options of `rewind`. */
export interface RewindOptions extends GroupOptions {
  /** The oldest event that the broker still has, or the first at or after a time in the past. */
  to: 'beginning' | Date
}

/** A service's connection to its messages. `send` and `publish` resolve only when the broker has stored the message. */
export interface Bus extends Sends, Requests, Handles {
  /** Adds middleware, before `start()`. */
  use(middleware: Middleware): void
  /** Listens to the bus. Returns a function that stops listening. */
  on<Name extends keyof BusEvents>(name: Name, listener: (event: BusEvents[Name]) => unknown): () => void
  /**
   * Connects, sets up the broker and starts the handlers. If it rejects, it holds nothing and may be called again. Of
   * several brokers it needs only one to be reachable, and sets up the others when they are.
   */
  start(): Promise<void>
  /** Lets running handlers and sends finish, gives back the rest and disconnects, for good. */
  stop(options?: StopOptions): Promise<void>
  /** Does no I/O, so it can be called as often as a probe likes. */
  health(): Health
  /** Asks the broker and the store. The bus must be running. What cannot be read is absent, and named in `problems`. */
  stats(): Promise<Stats>
  /** The dead letters of a command, or of one group of an event. The bus must be running, but need not handle it. */
  deadLetters(contract: Contract & { readonly channel?: never }, options?: GroupOptions): DeadLetters
  /** Makes a group with no running member get past events again. It never skips one. The bus must be running. */
  rewind(event: EventContract<unknown, unknown> & { readonly channel?: never }, options: RewindOptions): Promise<void>
}

/** A bus with a store, whose handlers can also be `effectively-once`. `Tx` is the type of `ctx.tx`. */
export type TransactionalBus<Tx> = Bus & HandlesInTransaction<Tx>

/** A bus with a stage more in its start and in its stop. In each of them it sends, and runs no handler. */
export interface HostedBus {
  readonly bus: Bus
  /** As `bus.start()`. Once the broker is set up, the handlers and the relay wait for `beforeHandlers`. */
  start(beforeHandlers: () => Promise<void>): Promise<void>
  /** Stops the handlers and the store's background work as `bus.stop()` does. Sends and requests go on until that is called. */
  drain(options?: StopOptions): Promise<void>
}
