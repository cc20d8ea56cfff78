import type { Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import type { DeadLetters } from '../operations/dead-letters.js'
import type { Stats } from '../operations/stats-types.js'
import type { HandlerTable } from '../receiving/subscription/dispatch.js'
import type { Registration } from '../receiving/subscription/registration.js'
import type { GroupOptions } from '../receiving/types.js'
import type { ResourceDiff, Refusal } from '../routing/provisioning/diff.js'
import type { SendOptions, Sends } from '../sending/types.js'
import type { OutboxAdmin } from '../storage/outbox.js'
import type { TableState } from '../storage/store.js'
import type { Logger } from '../support/logger.js'
import type { Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import type { MigrationAdmin } from '../migration/admin-types.js'

/** A registered handler, without the means to run it. */
export type HandlerInfo = Omit<Registration, keyof HandlerTable | 'pauseController'> & {
  /** For a channel, the whole of it. */
  readonly contract: Contract
  /** The types of a channel that it has no handler for. */
  readonly ignored: readonly Contract[]
}

/** With several brokers, it says which one it is about. */
export type OnBroker<T> = T & { readonly broker?: Pick<Transport, 'name' | 'address'> | undefined }

/** How each broker compares with all that an application needs of it, in the order of creation. */
export interface TopologyDiff {
  readonly resourceDiffs: readonly OnBroker<ResourceDiff>[]
  /** A refused contract or subscription has no entry in `resourceDiffs`. */
  readonly refusals: readonly OnBroker<Refusal>[]
  /** The store's tables. Absent without a store, or if it was left out. */
  readonly store?: TableState
}

/** The outbox of an application, whose rows may be for several brokers. */
export interface OperatorOutbox extends Omit<OutboxAdmin, 'handOver'> {
  /** Makes the rows go to this broker of the application. */
  handOver(positions: readonly string[], broker: Transport): Promise<number>
}

/** A connection to an application's brokers and store. It runs no handler, relay or clean-up. */
export interface Operator extends Sends {
  /** Creates nothing. `held` is absent, and so are broadcasts, which belong to one process each. Each broker and the store get `limitMs`. */
  stats(limitMs?: number): Promise<Stats>
  /** Creates nothing: what is not there is `TOPOLOGY_MISSING` or `UNKNOWN_GROUP`. */
  deadLetters(contract: Contract, options?: GroupOptions): DeadLetters
  /** Changes nothing. It needs every broker. */
  diff(): Promise<TopologyDiff>
  /**
   * Creates what is missing, and migrates the store unless its `migrate` is false, whatever `provision` says. It
   * rejects before it creates anything if there is a refusal, a conflict or a missing `existing` resource. `created` is
   * called for each new resource.
   */
  apply(created: (resourceDiff: OnBroker<ResourceDiff>) => void): Promise<void>
  /** Absent without a store. */
  readonly outbox: OperatorOutbox | undefined
  /** Throws `BROKER_UNREACHABLE` unless this broker of the application is connected. */
  checkReachable(broker: Transport): void
  /** Rejects unless this broker of the application answers within `limitMs`. */
  ping(broker: Transport, limitMs: number): Promise<void>
  /** One for each `migrating` transport of the application. */
  readonly migrations: readonly MigrationAdmin[]
  /** Waits for sends under way, and disconnects. */
  close(): Promise<void>
}

/** Options of `Application.connect`. */
export interface OperatorOptions {
  /** One broker for all contracts, in place of the application's. */
  readonly transport?: Transport
  /** Whether to use the application's store. Default: only with its own broker. */
  readonly store?: boolean
  /** `false`: do not connect to the broker, for work on the store alone. Default: `true`. */
  readonly broker?: boolean
  /** Connect to these of its brokers only. Default: all. Either way it is enough that one can be reached. */
  readonly only?: readonly Transport[]
  /** Resolve though no broker can be reached, and keep trying. Default: `false`. */
  readonly allowUnreachable?: boolean
  readonly logger?: Logger
}

/** What the `waybill` command sees of a user's bus. */
export interface Application {
  readonly service: string
  readonly namespace: string | undefined
  /** The default one. */
  readonly transport: Transport
  /** The default and those of its routes, each once. `brokersOf` gives the two brokers of one that is migrating. */
  readonly transports: readonly Transport[]
  /** The contracts that its `routes` name. */
  readonly routed: readonly Contract[]
  transportOf(contract: Contract): Transport
  /** The transport itself, or of a migration the old broker until the cut has passed by every process's clock. */
  brokerInUse(transport: Transport): Transport
  /** The same application with other transports for its brokers. `replace` is called once for each. */
  withBrokers(replace: (broker: Transport) => Transport): Application
  readonly provision: boolean
  readonly hasStore: boolean
  /** Whether `start()` has been called, so that handlers may be running. */
  readonly started: boolean
  readonly sends: readonly { readonly contract: Contract; readonly channel: Channel }[]
  readonly handlers: readonly HandlerInfo[]
  /** The refusals that are known without a connection: on its own brokers, or with all contracts on `transport`. */
  refusals(transport?: Transport): OnBroker<Refusal>[]
  /** Rejects as a send would before middleware and the broker. It needs no connection. */
  prepare(contract: Contract, payload: unknown, options?: SendOptions): Promise<Pick<Message, 'id' | 'key'>>
  /** Sends go through the application's middleware, and create what they need unless `provision` is false. */
  connect(options?: OperatorOptions): Promise<Operator>
}
