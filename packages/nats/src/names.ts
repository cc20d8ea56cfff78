import { partitionFor, type Channel, type Subscription } from '@waybill/core/transport'

// Users' messages are stored under these names, so nothing in this file can ever change.

const DEFAULT_PARTITIONS = 64

/** A durable pull consumer. Without a filter it reads its whole stream. */
export interface Durable {
  readonly stream: string
  readonly name: string
  readonly filter?: string
}

export function partitionCount(channel: Channel): number {
  return channel.partitions ?? DEFAULT_PARTITIONS
}

/** Where a message with this key is sent. */
export function liveSubject(channel: Channel, key: string): string {
  return channelSubject(channel, channel.ordered ? partitionFor(key, partitionCount(channel)) : '*')
}

/**
 * One partition's subject, or with `*` all that the channel's stream takes. The layout is part of the subject, so a
 * sender whose contract disagrees with the stream reaches nothing, and two such contracts cannot both create it.
 */
export function channelSubject(channel: Channel, partition: number | '*'): string {
  if (!channel.ordered) return `waybill.${channel.name}.unordered`
  return `waybill.${channel.name}.${partitionCount(channel)}.${partition}`
}

/** The reverse of `channelSubject` with `*`. `undefined`: the subject is not one of an ordered channel. */
export function partitionCountIn(subject: string): number | undefined {
  const count = /^waybill\.[^.]+\.(\d+)\.\*$/.exec(subject)?.[1]
  return count === undefined ? undefined : Number(count)
}

/** What reads a subscription's live messages: one durable, or one for each partition. */
export function liveDurables({ channel, name }: Subscription): Durable[] {
  if (!channel.ordered) return [{ stream: channel.name, name }]
  return Array.from({ length: partitionCount(channel) }, (_, partition) => ({
    stream: channel.name,
    name: `${name}_${partition}`,
    filter: channelSubject(channel, partition),
  }))
}

/** Where an unordered subscription's retries and redriven messages wait. */
export function waitingRoom({ name }: Subscription): Durable & { readonly subject: string } {
  return { stream: `${name}_wait`, name: `${name}_wait`, subject: `waybill.${name}.wait` }
}

export interface DeadLetterNames {
  readonly stream: string
  readonly letters: string
  /** The subject of bodies that left no room for their letter's metadata. */
  readonly bodies: string
}

export function deadLetterNames({ name }: Subscription): DeadLetterNames {
  return { stream: `${name}_dead`, letters: `waybill.${name}.dead`, bodies: `waybill.${name}.dead-body` }
}
