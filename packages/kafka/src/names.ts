import type { Channel, Subscription } from '@waybill/core/transport'

// A stem has no ".", and ends in a hash, so a suffixed name collides with no other even where Kafka reads "." as "_".

/** Can never change: it decides where each key's messages lie. */
const DEFAULT_PARTITIONS = 6

export function partitionsOf(channel: Channel): number {
  return channel.partitions ?? DEFAULT_PARTITIONS
}

export function topicOf(channel: Channel): string {
  return channel.name
}

export function groupOf(subscription: Subscription): string {
  return subscription.name
}

export function waitTopicOf(subscription: Subscription): string {
  return `${subscription.name}-wait`
}

export function deadTopicOf(subscription: Subscription): string {
  return `${subscription.name}-dead`
}
