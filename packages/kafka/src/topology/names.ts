import { existingOn, hasQueue, partitionFor, takesDelays, type Channel, type Subscription } from 'waybill/transport'

export const TRANSPORT_NAME = 'Kafka'

// A resource name has no "." and ends in a hash. So a name with a suffix collides with no other, even where Kafka reads
// "." as "_".

/** This can never change, because it decides which partition each key's messages are in. */
const DEFAULT_PARTITIONS = 6

/**
 * The keys under which an existing topic's `settings` hold consumer groups. A command's value is empty for
 * `consumerGroup: false`.
 */
export const COMMAND_GROUP_KEY = 'consumerGroup'
export const EVENT_GROUP_KEY_PREFIX = 'consumerGroup.'

export function isForeign(channel: Channel): boolean {
  return existingOn(channel, TRANSPORT_NAME) !== undefined
}

/** The consumer group that a subscription takes over. `false`: the user has said that there is none. */
export function legacyGroupOf({ channel, group }: Subscription): string | false | undefined {
  const id = existingOn(channel, TRANSPORT_NAME)?.settings?.[
    group === undefined ? COMMAND_GROUP_KEY : EVENT_GROUP_KEY_PREFIX + group
  ]
  return id === '' ? false : id
}

/** `undefined`: the topic is an existing one, and has however many it has. */
export function partitionsOf(channel: Channel): number | undefined {
  return channel.partitions ?? (isForeign(channel) ? undefined : DEFAULT_PARTITIONS)
}

/** The partition of an addressed channel that has the messages for this subscription, among those for others. */
export function addressPartitionOf(subscription: string): number {
  return partitionFor(subscription, DEFAULT_PARTITIONS)
}

export function topicOf(channel: Channel): string {
  return existingOn(channel, TRANSPORT_NAME)?.name ?? channel.name
}

export function groupOf(subscription: Subscription): string {
  return legacyGroupOf(subscription) || subscription.name
}

/** It also takes a command's channel, which has the same name as the command's one subscription. */
export function waitTopicOf({ name }: Subscription | Channel): string {
  return `${name}-wait`
}

export function orderMarkerOf(channel: Channel): string {
  return `${channel.name}-order`
}

export function redriveTopicOf(subscription: Subscription): string {
  return `${subscription.name}-redrive`
}

export function deadTopicOf(subscription: Subscription): string {
  return `${subscription.name}-dead`
}

export function hasWaitTopic(subscription: Subscription): boolean {
  return hasQueue(subscription, 'retry')
}

export function hasDeadTopic(subscription: Subscription): boolean {
  return hasQueue(subscription, 'dead-letters')
}

/**
 * Whether a delayed send goes straight to the wait topic. An event cannot, because its sender does not know its groups.
 */
export function sendsToWaitTopic(channel: Channel): boolean {
  return channel.kind === 'command' && takesDelays(channel, TRANSPORT_NAME)
}

/** An ordered redrive cannot go back to a topic where other readers would see it, or where a cap could remove it. */
export function hasRedriveTopic(subscription: Subscription): boolean {
  const { channel } = subscription
  return hasDeadTopic(subscription) && channel.ordered && (isForeign(channel) || channel.maxBytes !== undefined)
}
