import { existingOn, takesDelays, type Channel, type Subscription } from 'waybill/transport'

export const TRANSPORT_NAME = 'Kafka'

// A stem has no ".", and ends in a hash, so a suffixed name collides with no other even where Kafka reads "." as "_".

/** Can never change: it decides where each key's messages lie. */
const DEFAULT_PARTITIONS = 6

/** Keys of an existing topic's `settings`, which name consumer groups. The command's is empty for `false`. */
export const COMMAND_GROUP_KEY = 'consumerGroup'
export const EVENT_GROUP_KEY_PREFIX = 'consumerGroup.'

export function isForeign(channel: Channel): boolean {
  return existingOn(channel, TRANSPORT_NAME) !== undefined
}

/** The consumer group that a subscription takes over. `false`: there is said to be none. */
export function legacyGroupOf({ channel, group }: Subscription): string | false | undefined {
  const id = existingOn(channel, TRANSPORT_NAME)?.settings?.[
    group === undefined ? COMMAND_GROUP_KEY : EVENT_GROUP_KEY_PREFIX + group
  ]
  return id === '' ? false : id
}

/** `undefined`: as many as someone else's topic has. */
export function partitionsOf(channel: Channel): number | undefined {
  return channel.partitions ?? (isForeign(channel) ? undefined : DEFAULT_PARTITIONS)
}

export function topicOf(channel: Channel): string {
  return existingOn(channel, TRANSPORT_NAME)?.name ?? channel.name
}

export function groupOf(subscription: Subscription): string {
  return legacyGroupOf(subscription) || subscription.name
}

/** A command's channel has the name of its one subscription. */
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

export function hasWaitTopic({ queues }: Subscription): boolean {
  return queues.includes('retry')
}

export function hasDeadTopic({ queues }: Subscription): boolean {
  return queues.includes('dead-letters')
}

/** Whether a delayed send goes straight to the wait topic. An event's sender does not know its groups. */
export function sendsToWaitTopic(channel: Channel): boolean {
  return channel.kind === 'command' && takesDelays(channel, TRANSPORT_NAME)
}

/** An ordered redrive cannot go back to a topic where other readers would see it, or where a cap could remove it. */
export function hasRedriveTopic(subscription: Subscription): boolean {
  const { channel } = subscription
  return hasDeadTopic(subscription) && channel.ordered && (isForeign(channel) || channel.maxBytes !== undefined)
}
