import { existingOn, partitionFor, type Channel, type Subscription } from 'waybill/transport'
import type { DelayTier } from '../delays/tiers.js'

// Users' messages are stored under these names, so nothing in this file can ever change.

export const TRANSPORT_NAME = 'NATS'

const DEFAULT_PARTITIONS = 64

/** A durable pull consumer. Without a filter it reads its whole stream. */
export interface Durable {
  readonly stream: string
  readonly name: string
  readonly filter?: string
}

/** The key of `natsSubject`'s settings that holds a group's existing consumer. */
export function groupSetting(group: string): string {
  return `group:${group}`
}

/** `undefined`: the channel has subjects of its own. */
export function existingSubject(channel: Channel): string | undefined {
  return existingOn(channel, TRANSPORT_NAME)?.name
}

/** `undefined`: the stream is whichever captures the subject. */
export function existingStream(channel: Channel): string | undefined {
  return existingOn(channel, TRANSPORT_NAME)?.settings?.stream
}

/** The name of someone else's consumer or queue group that this subscription reads from. */
export function existingConsumer({ channel, group }: Pick<Subscription, 'channel' | 'group'>): string | undefined {
  const settings = existingOn(channel, TRANSPORT_NAME)?.settings
  if (channel.kind === 'command') return settings?.consumer
  return group === undefined ? undefined : settings?.[groupSetting(group)]
}

export function partitionCount(channel: Channel): number {
  return channel.partitions ?? DEFAULT_PARTITIONS
}

/** Where a message with this key is sent. */
export function liveSubject(channel: Channel, key: string): string {
  return channelSubject(channel, channel.ordered ? partitionFor(key, partitionCount(channel)) : '*')
}

/**
 * One partition's subject, or with `*` all that the channel's stream takes. The partition count is part of the subject,
 * so a sender whose contract disagrees with the stream reaches nothing, and two such contracts cannot both create the
 * stream.
 */
export function channelSubject(channel: Channel, partition: number | '*'): string {
  if (channel.addressed) return addressSubject(channel, '*')
  if (!channel.ordered) return existingSubject(channel) ?? `waybill.${channel.name}.unordered`
  return `waybill.${channel.name}.${partitionCount(channel)}.${partition}`
}

/** The subject of the messages for one subscription of an addressed channel. */
export function addressSubject(channel: Channel, subscription: string): string {
  return `waybill.${channel.name}.to.${subscription}`
}

/** The reverse of `channelSubject` with `*`. `undefined`: the subject is not one of an ordered channel. */
export function partitionCountIn(subject: string): number | undefined {
  const count = /^waybill\.[^.]+\.(\d+)\.\*$/.exec(subject)?.[1]
  return count === undefined ? undefined : Number(count)
}

/** What reads a subscription's live messages from `stream`: one durable, or one for each partition. */
export function liveDurables(subscription: Subscription, stream: string): Durable[] {
  const { channel, name } = subscription
  if (channel.addressed) return [{ stream, name, filter: addressSubject(channel, name) }]
  if (!channel.ordered)
    return [{ stream, name: existingConsumer(subscription) ?? name, filter: existingSubject(channel) }]
  return Array.from({ length: partitionCount(channel) }, (_, partition) => ({
    stream,
    name: `${name}_${partition}`,
    filter: channelSubject(channel, partition),
  }))
}

/** Keeps a durable's next position while a rewind replaces it. Nothing reads from it. */
export function bookmarkOf(durable: Durable): Durable {
  return { ...durable, name: `${durable.name}_bookmark` }
}

/** Where the running workers of a subscription answer presence checks. */
export function presenceSubject({ name }: Subscription): string {
  return `waybill.${name}.members`
}

/** A subscription, or a command's channel, which has the name of its one subscription. */
type Owner = Pick<Subscription, 'name'>

/** Where an unordered subscription's retries, delayed messages and redriven messages wait. */
export function delayStreamNames({ name }: Owner): { readonly stream: string; readonly subjects: string } {
  return { stream: `${name}_wait`, subjects: `waybill.${name}.wait.*` }
}

export function tierDurable(owner: Owner, tier: DelayTier): Required<Durable> {
  const { stream } = delayStreamNames(owner)
  return { stream, name: tier.name, filter: `waybill.${owner.name}.wait.${tier.name}` }
}

export interface DeadLetterNames {
  readonly stream: string
  readonly letters: string
  /** The subject of bodies that left no room for their dead letter's metadata. */
  readonly bodies: string
}

export function deadLetterNames({ name }: Subscription): DeadLetterNames {
  return { stream: `${name}_dead`, letters: `waybill.${name}.dead`, bodies: `waybill.${name}.dead-body` }
}
