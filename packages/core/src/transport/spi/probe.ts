import type { Channel } from '../../contracts/channel.js'
import type { ContractKind } from '../../contracts/contract.js'
import type { ExistingResource } from '../../contracts/existing.js'
import type { Resource } from './topology.js'

/** What the broker itself says of one resource of a plan. */
export interface ResourceFacts {
  /** How many the broker lists for it, as where one resource of the plan is a consumer for each partition. */
  readonly count: number
  /** On a topic: how many partitions it has. */
  readonly partitions?: number
  /** The age at which the broker removes a message from it unread. `Infinity` if it never does, or holds none. */
  readonly retentionMs: number
}

/** A resource made with the bare client, as a service that knows nothing of Waybill would have it. */
export interface ForeignResource {
  /** What a contract's `existing` takes. */
  readonly resource: ExistingResource
  /** Whether the broker names a message that came without an id, the same in each delivery. */
  readonly stableIds: boolean
  /** Sends these bytes, with no id or metadata. */
  send(body: Uint8Array): Promise<void>
  /** The bodies that have reached the other service's consumer since the last call. It may wait a moment for some. */
  take(): Promise<Uint8Array[]>
  /** Deletes all that was made. */
  destroy(): Promise<void>
}

/** What the conformance suite does to a broker behind Waybill's back, with the bare client. The channel exists already. */
export interface Probe {
  /** Set for a broker inside the process, which worker processes cannot share. */
  readonly inProcess?: boolean
  /** Whether the broker carries only text that is not empty, so that some bad bodies cannot occur. */
  readonly textOnly: boolean
  /** Sends these bytes as a producer would that knows nothing of Waybill, with only what the broker itself demands. */
  sendRaw(channel: Channel, body: Uint8Array): Promise<void>
  /** The largest body that `sendRaw` can send on a command's channel. */
  readonly maxRawBytes: number
  /** On a log: drops all that the channel holds now, as retention would. */
  readonly expire?: (channel: Channel) => Promise<void>
  /**
   * Where the broker keeps its readers' positions: by how many messages the furthest is past the channel's end, as it can
   * be after a power cut. The suite counts that many skipped messages as the broker's own loss. Default: none may be skipped.
   */
  readonly pastEnd?: (channel: Channel) => Promise<number>
  /** Set if the broker applies an event's cap only minutes later, so that the suite cannot see it. */
  readonly trimsLater?: boolean
  /** Makes a resource of this name for a contract to adopt. Absent if the adapter adopts none. */
  readonly existing?: (kind: ContractKind, name: string) => Promise<ForeignResource>
  /**
   * Asks the broker about a resource that exists. It must not answer from the plan's `settings`. Absent: each resource
   * counts as one, and retention is not measured.
   */
  readonly readBack?: (resource: Resource) => Promise<ResourceFacts>
  /** For the report: asks the server for its version. Absent where the protocol does not tell it. */
  readonly serverVersion?: () => Promise<string | undefined>
  /** For the report: the npm package through which the adapter talks to the broker. Default: none is named. */
  readonly clientPackage?: string
  /** For the report: set if an emulator stands in for the broker. */
  readonly emulator?: boolean
  /**
   * For the report: the guarantees, by their keys, that the broker's own mechanism gives. The others count as
   * Waybill's. It says only who gets the credit; whether a guarantee holds is for the cases to show. Default: none.
   */
  readonly native?: readonly string[]
  /** For the report: a few words on how a guarantee is given or where it ends, by its key. Default: none. */
  readonly notes?: Readonly<Record<string, string>>
}
