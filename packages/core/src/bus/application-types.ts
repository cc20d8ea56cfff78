import type { DeadLetters } from './dead-letters.js'
import type { Stats } from './stats-types.js'
import type { Channel, Subscription } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import type { Registration } from '../receiving/registration.js'
import type { GroupOptions } from '../receiving/types.js'
import type { Sends } from '../sending/types.js'
import type { Logger } from '../support/logger.js'
import type { Inspection, Resource } from '../transport/topology.js'
import type { Transport } from '../transport/transport.js'

/** A registered handler, without the means to run it. */
export type HandlerInfo = Omit<Registration, 'handler' | 'valve'>

/** Something that an application asks for, and that a transport will not give. */
export interface Refusal {
  readonly contract: string
  readonly group?: string
  readonly message: string
}

/** One resource that an application needs, and how the broker compares with it. */
export type Finding = Inspection & {
  readonly resource: Resource
  /** The first of the contracts and groups that need it. */
  readonly contract: string
  readonly group?: string
  /** The bus would create it when it first needs it, so that its absence is no fault. */
  readonly onFirstUse: boolean
}

/** All that an application needs of a broker, in the order of creation. */
export interface Survey {
  readonly findings: readonly Finding[]
  /** What is refused has no findings. */
  readonly refusals: readonly Refusal[]
  /** The store's tables. Absent without a store, or if it was left out. */
  readonly store?: 'current' | 'outdated'
}

/** A connection to an application's broker and store. It runs no handler, relay or clean-up. */
export interface Operator extends Sends {
  /** Creates nothing. `held` is absent, and so are broadcasts, which belong to one process each. */
  stats(): Promise<Stats>
  /** Creates nothing: what is not there is `TOPOLOGY_MISSING` or `UNKNOWN_GROUP`. */
  deadLetters(contract: Contract, options?: GroupOptions): DeadLetters
  /** Changes nothing. */
  survey(): Promise<Survey>
  /**
   * Creates what is missing, and migrates the store, whatever `provision` says. It rejects before it creates anything
   * if there is a refusal, a conflict or a missing resource of someone else's. `created` is told of each resource.
   */
  apply(created: (finding: Finding) => void): Promise<void>
  /** Waits for sends under way, and disconnects. */
  close(): Promise<void>
}

/** Options of `Application.connect`. */
export interface OperatorOptions {
  /** Another broker than the application's. The store is then left out. */
  readonly transport?: Transport
  readonly logger?: Logger
}

/** What the `waybill` command sees of a user's bus. */
export interface Application {
  readonly service: string
  readonly namespace: string | undefined
  readonly transport: Transport
  readonly provision: boolean
  readonly hasStore: boolean
  /** Whether `start()` has been called, so that handlers may be running. */
  readonly started: boolean
  readonly sends: readonly { readonly contract: Contract; readonly channel: Channel }[]
  readonly handlers: readonly (HandlerInfo & { readonly subscription: Subscription })[]
  /** The refusals that are known without a connection. */
  refusals(transport: Transport): Refusal[]
  /** Sends go through the application's middleware, and create what they need unless `provision` is false. */
  connect(options?: OperatorOptions): Promise<Operator>
}
