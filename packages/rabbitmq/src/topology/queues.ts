import { keepsCopies, type Subscription } from '@waybill/core/transport'
import { existingOf } from './existing.js'
import { dropsQueue, dueQueue, hasWaits, isCapped, partitionQueue, routingKeyFor, routingKeysOf } from './names.js'

/** The queues in which a subscription's live messages arrive, by partition. A broadcast has one for all of them. */
export function sourceQueuesOf(subscription: Subscription): string[] {
  const { name, channel, broadcast } = subscription
  if (!channel.ordered || broadcast !== undefined) return [existingQueueOf(subscription) ?? name]
  return routingKeysOf(channel).map((routingKey) => partitionQueue(subscription, routingKey))
}

/** The existing queue that a subscription reads in place of one of its own. */
export function existingQueueOf({ channel, group }: Subscription): string | undefined {
  const adopted = existingOf(channel)
  if (channel.kind === 'command') return adopted?.name
  return group === undefined ? undefined : adopted?.queueOf(group)
}

/** Whether due and redriven copies need a second queue: the source could refuse them, or show them to others. */
export function needsDueQueue(subscription: Subscription): boolean {
  return hasWaits(subscription) && (isCapped(subscription.channel) || existingQueueOf(subscription) !== undefined)
}

/** A broadcast or transient queue drops its oldest at a limit: a refusal would fail the sends of every publisher. */
export function dropsQueueOf(subscription: Subscription): string | undefined {
  return keepsCopies(subscription) || existingQueueOf(subscription) !== undefined ? undefined : dropsQueue(subscription)
}

/** Where a due or redriven copy joins the live messages. */
export function requeueTarget(subscription: Subscription, key: string | undefined): string {
  const { name, channel } = subscription
  if (channel.ordered) return partitionQueue(subscription, routingKeyFor(channel, key))
  return needsDueQueue(subscription) ? dueQueue(subscription) : name
}
