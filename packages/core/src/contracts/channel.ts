import type { Contract, ContractKind } from './contract.js'
import { resourceName } from './names.js'

/** All that a broker needs to know of a contract. Plain data, from which alone the topology follows. */
export interface Channel {
  readonly kind: ContractKind
  /** The contract's name, for people. */
  readonly contract: string
  /** The stem of the channel's resources: at most 64 of `a-z 0-9 - _`. A journal's has 8 more, and is never ordered. */
  readonly name: string
  readonly ordered: boolean
  /** Absent: the adapter's default, which must never change. */
  readonly partitions: number | undefined
  /** The least time to keep a message. A broker that keeps it longer agrees with the contract. */
  readonly retentionMs: number
}

/** The one logical reader of a command, or one group of an event. */
export interface Subscription {
  readonly channel: Channel
  /** Absent for a command. */
  readonly group: string | undefined
  /** The stem of the subscription's resources, as for a channel. For a command it is the channel's own. */
  readonly name: string
}

export function channelOf(contract: Contract, namespace: string | undefined): Channel {
  return {
    kind: contract.kind,
    contract: contract.name,
    name: resourceName({ namespace, kind: contract.kind, contract: contract.name }),
    ordered: contract.orderBy !== undefined,
    partitions: contract.partitions,
    retentionMs: contract.retentionMs,
  }
}

/** `group` counts only for an event. */
export function subscriptionOf(contract: Contract, namespace: string | undefined, group: string): Subscription {
  const channel = channelOf(contract, namespace)
  if (contract.kind === 'command') return { channel, group: undefined, name: channel.name }
  return { channel, group, name: resourceName({ namespace, kind: contract.kind, contract: contract.name, group }) }
}

/** Where the runs of a subscription's suspect messages are noted. Only its dead-letter resources are ever created. */
export function journalOf({ name: stem, channel }: Subscription): Subscription {
  const name = `${stem}_journal`
  return {
    name,
    group: undefined,
    channel: { ...channel, kind: 'command', name, ordered: false, partitions: undefined },
  }
}

/** Equal for two channels exactly when they ask the broker for the same thing. */
export function signatureOf({ name, ordered, partitions, retentionMs }: Channel): string {
  return [name, ordered, partitions, retentionMs].join()
}

/** A subscription as messages to people name it. */
export function titleOf({ channel, group }: Subscription): string {
  return group === undefined ? `"${channel.contract}"` : `"${channel.contract}" (group "${group}")`
}
