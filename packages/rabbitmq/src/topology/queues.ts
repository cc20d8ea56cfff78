import { hasQueue, type Channel, type Subscription } from 'waybill/transport'
import { DELAY_TIERS_MS } from '../delays/tiers.js'
import { existingOf } from './existing.js'
import { delayQueue, dueQueue, partitionQueue, routingKeyFor, routingKeysOf } from './names.js'

export function isCapped({ maxMessages, maxBytes }: Channel): boolean {
  return maxMessages !== undefined || maxBytes !== undefined
}

/** The queues in which a subscription's live messages arrive, by partition. A broadcast has one for all partitions. */
export function sourceQueuesOf(subscription: Subscription): string[] {
  const { name, channel, broadcast } = subscription
  if (!channel.ordered || broadcast !== undefined) return [existingQueueOf(subscription) ?? name]
  return routingKeysOf(channel).map((routingKey) => partitionQueue(subscription, routingKey))
}

/** Shortest wait first. */
export function delayQueuesOf(subscription: Subscription): string[] {
  return hasQueue(subscription, 'retry') ? DELAY_TIERS_MS.map((tierMs) => delayQueue(subscription, tierMs)) : []
}

/** The existing queue that a subscription reads in place of one of its own. */
export function existingQueueOf({ channel, group }: Subscription): string | undefined {
  const existing = existingOf(channel)
  if (channel.kind === 'command') return existing?.name
  return group === undefined ? undefined : existing?.queueOf(group)
}

/** Due and redriven messages need their own queue if the source could refuse them, or show them to other consumers. */
export function needsDueQueue(subscription: Subscription): boolean {
  return (
    hasQueue(subscription, 'retry') && (isCapped(subscription.channel) || existingQueueOf(subscription) !== undefined)
  )
}

/** The queue in which a due or redriven message joins the live ones. */
export function requeueTarget(subscription: Subscription, key: string | undefined): string {
  const { name, channel } = subscription
  if (channel.ordered) return partitionQueue(subscription, routingKeyFor(channel, key))
  return needsDueQueue(subscription) ? dueQueue(subscription) : name
}
