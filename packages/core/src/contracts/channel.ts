import type { Contract, ContractKind } from './contract.js'
import type { ExistingResource } from './existing.js'
import { broadcastName, resourceName } from './names.js'
import { isQuery } from './query.js'
import { isChannel, wholeOf } from './shared-channel.js'

const MARKER_RETENTION_MS = 86_400_000
const MARKER_CONTRACT = 'waybill.outbox-marker'
const MIGRATION_RETENTION_MS = 14 * 86_400_000
const CRASH_LOG_SUFFIX = '_journal'

/** For how many leases a broadcast subscriber may be away before the broker deletes its queue. */
export const LINGER_LEASES = 10

/** All that a broker needs to know of a contract. Plain data, from which alone the topology follows. */
export interface Channel {
  readonly kind: ContractKind
  /** The contract's name, for people. Several types of message can share a channel, and then it is the channel's. */
  readonly contract: string
  /**
   * The stem of the channel's resource names: at most 64 of `a-z 0-9 - _`. A crash log's has 8 more, and is never
   * ordered.
   */
  readonly name: string
  readonly ordered: boolean
  /** Absent: the adapter's default, which must never change. */
  readonly partitions: number | undefined
  /** The least time to keep a message. A broker that keeps it longer agrees with the contract. */
  readonly retentionMs: number
  /** Set only if the transport's `caps` lists it. Delayed messages and retries need not count against it. */
  readonly maxMessages?: number | undefined
  readonly maxBytes?: number | undefined
  /**
   * A transient channel need not store messages, and is never ordered, capped, delayed, deferred or dead-lettered. A
   * message may be lost, also when there is no consumer, but must never be delivered again after its `ack`. The
   * channel's name differs from that of a durable channel of the same contract.
   */
  readonly transient?: boolean | undefined
  /** Read it with `existingOn`. Such a channel is never capped or sent to with a delay. */
  readonly existing?: readonly ExistingResource[] | undefined
  /** Set if several types of message share the channel. Its other readers must see `header` as one of the broker's own. */
  readonly types?: { readonly header?: string | undefined } | undefined
  /** Set for a query's channel. An adapter treats it as any command's. */
  readonly query?: boolean | undefined
  /**
   * Set for the event channel that carries replies. All its subscriptions are broadcasts, and each message is for the one
   * whose `name` is its `onlyGroup`. An adapter should bring the message to that one alone, and answers `stored` if it is
   * gone. The core ignores a message in any other subscription. Such a channel is never ordered, capped or delayed,
   * and its bodies can be as large as a command's.
   */
  readonly addressed?: boolean | undefined
}

/**
 * A queue that an adapter keeps for a subscription, as whatever resources its broker has for that.
 * - `source`: where the live messages are read.
 * - `retry`: where `Connection.defer` stores retries and delayed messages until they are due.
 * - `dead-letters`: behind `Connection.deadLetters`, with a way back to this subscription alone for a redrive.
 */
export type QueueRole = 'source' | 'retry' | 'dead-letters'

/** The one logical reader of a command, one group of an event, or one process's own copy of an event. */
export interface Subscription {
  readonly channel: Channel
  /** Absent for a command and for a broadcast. */
  readonly group: string | undefined
  /** The stem of the subscription's resources, as for a channel. For a command it is the channel's own. */
  readonly name: string
  /**
   * All the queues that it needs, to be read with `hasQueue`. An ordered subscription retries in place, and a transient
   * or broadcast one stores no copies. One without a `source` is never consumed, and its dead-letter queue holds only
   * the core's own records. The core always gives the list. Default: the queues of a command on this channel.
   */
  readonly queues?: readonly QueueRole[]
  /** Where the group starts if it is new: at the oldest event, or at a time. Only with the `replay` capability. */
  readonly from?: Position | undefined
  /**
   * Set for a broadcast, which is one process's own copy of an event. It has one consumer at a time, and its resources
   * are destroyed when the bus stops. If the process dies, they must expire, or another process must delete them.
   */
  readonly broadcast?: Broadcast | undefined
}

/** A place in a log: its oldest message, or the first at or after a time in milliseconds since the epoch. */
export type Position = 'beginning' | number

/** What an adapter needs to delete the resources of a broadcast subscriber that has died. */
export interface Broadcast {
  /** The start of the name of each broadcast subscription to this event, in any process, and of nothing else. */
  readonly prefix: string
  /** For at least this long without a consumer, its resources stay and gather events. */
  readonly lingerMs: number
}

export function channelOf(contract: Contract, namespace: string | undefined): Channel {
  const whole = wholeOf(contract)
  return {
    kind: contract.kind,
    contract: whole.name,
    name: nameOf(contract, namespace),
    ordered: contract.orderBy !== undefined,
    partitions: contract.partitions,
    retentionMs: contract.retentionMs,
    maxMessages: contract.maxMessages,
    maxBytes: contract.maxBytes,
    transient: contract.durability === 'transient',
    existing: contract.existing,
    types: isChannel(whole) ? { header: whole.typeHeader } : undefined,
    query: isQuery(contract) || undefined,
  }
}

/** `group` counts only for an event. */
export function subscriptionOf(contract: Contract, namespace: string | undefined, group: string): Subscription {
  const channel = channelOf(contract, namespace)
  if (contract.kind === 'command') return commandSubscription(channel)
  return { channel, group, name: nameOf(contract, namespace, group), queues: queuesOf(channel) }
}

/** The one subscription of a command's channel, whose queues must exist before the first send. */
export function commandSubscription(channel: Channel): Subscription {
  return { channel, group: undefined, name: channel.name, queues: queuesOf(channel) }
}

function queuesOf({ transient, ordered }: Channel): QueueRole[] {
  if (transient) return ['source']
  return ordered ? ['source', 'dead-letters'] : ['source', 'retry', 'dead-letters']
}

/** Gives the subscription a new name at each call. */
export function broadcastOf(contract: Contract, namespace: string | undefined, lingerMs: number): Subscription {
  const { prefix, name } = broadcastName(namespace, contract.name)
  const channel = channelOf(contract, namespace)
  return { channel, group: undefined, name, queues: ['source'], broadcast: { prefix, lingerMs } }
}

/** Each sort of contract has names of its own, so that a transient one never passes for the durable one of the same name. */
function nameOf(contract: Contract, namespace: string | undefined, group?: string): string {
  const whole = wholeOf(contract)
  const sort = isQuery(whole) ? 'query' : isChannel(whole) ? `${whole.kind} channel` : whole.kind
  const kind = whole.durability === 'transient' ? `transient ${sort}` : sort
  return resourceName({ namespace, kind, contract: whole.name, group })
}

/** Whether the subscription needs this queue. */
export function hasQueue({ channel, queues = queuesOf(channel) }: Subscription, role: QueueRole): boolean {
  return queues.includes(role)
}

/** Whether the subscription has a dead-letter queue. */
export function keepsCopies(subscription: Subscription): boolean {
  return hasQueue(subscription, 'dead-letters')
}

/** Whether a message that fails for good becomes a dead letter. A failed request goes back to its asker. */
export function keepsDeadLetters(subscription: Subscription): boolean {
  return keepsCopies(subscription) && !subscription.channel.query
}

/** The queue that holds a subscription's crash log. Only its dead-letter resources are ever created. */
export function crashLogOf({ name, channel }: Subscription): Subscription {
  return deadLettersOnly(name + CRASH_LOG_SUFFIX, channel.contract, channel.retentionMs)
}

/** The outbox recognises a broker by this marker: an empty dead-letter queue, since every broker has those. */
export function markerOf(namespace: string | undefined, marker: string): Subscription {
  const contract = MARKER_CONTRACT
  return deadLettersOnly(resourceName({ namespace, kind: `marker ${marker}`, contract }), contract, MARKER_RETENTION_MS)
}

/** The two queues of records that a migration keeps on each of its brokers. */
export function migrationRecordsOf(namespace: string | undefined): Record<'journal' | 'answers', Subscription> {
  const queue = (contract: string): Subscription =>
    deadLettersOnly(resourceName({ namespace, kind: 'records', contract }), contract, MIGRATION_RETENTION_MS)
  return { journal: queue('waybill.migration'), answers: queue('waybill.migration-answers') }
}

function deadLettersOnly(name: string, contract: string, retentionMs: number): Subscription {
  return {
    name,
    group: undefined,
    queues: ['dead-letters'],
    channel: { kind: 'command', contract, name, ordered: false, partitions: undefined, retentionMs },
  }
}

/** Equal for two channels exactly when they ask the broker for the same thing. */
export function signatureOf(channel: Channel): string {
  const { name, ordered, partitions, retentionMs, maxMessages, maxBytes, existing, types } = channel
  const foreign = [existing && JSON.stringify(existing), types?.header]
  return [name, ordered, partitions, retentionMs, maxMessages, maxBytes, ...foreign].join()
}

/** How errors and logs name a subscription. */
export function titleOf({ channel, group, broadcast }: Subscription): string {
  if (broadcast !== undefined) return `"${channel.contract}" (broadcast)`
  return group === undefined ? `"${channel.contract}"` : `"${channel.contract}" (group "${group}")`
}
