import { keepsCopies, partitionFor, type Channel, type Subscription } from '@waybill/core/transport'
import { DEFAULT_PARTITIONS } from '../limits.js'

export const TRANSPORT_NAME = 'RabbitMQ'

/** Routes to the queue that the routing key names. It needs no binding, so none can go missing. */
export const DEFAULT_EXCHANGE = ''

/** Only an ordered channel has more than one queue per subscription. */
export function partitionsOf({ ordered, partitions = DEFAULT_PARTITIONS }: Channel): number {
  return ordered ? partitions : 1
}

export function isCapped({ maxMessages, maxBytes }: Channel): boolean {
  return maxMessages !== undefined || maxBytes !== undefined
}

export function routingKeyFor(channel: Channel, key: string | undefined): string {
  if (!channel.ordered) return ''
  return String(key === undefined ? 0 : partitionFor(key, partitionsOf(channel)))
}

/** Every routing key of a channel's own exchange, by partition. */
export function routingKeysOf(channel: Channel): string[] {
  return channel.ordered ? Array.from({ length: partitionsOf(channel) }, (_, partition) => String(partition)) : ['']
}

export function dropsQueue({ name }: Subscription): string {
  return `${name}.drops`
}

export function dueQueue({ name }: Subscription): string {
  return `${name}.due`
}

export function hasWaits(subscription: Subscription): boolean {
  return keepsCopies(subscription) && !subscription.channel.ordered
}

/** Routes a delayed send to the waiting queues of every subscription. The routing key is the tier. */
export function delayExchange({ name }: Channel): string {
  return `${name}.wait`
}

/** Nothing passes through it. A user without the configure permission can read only names, so this one holds the count. */
export function partitionsMarker(channel: Channel): string {
  return `${channel.name}.partitions-${partitionsOf(channel)}`
}

export function delayQueue({ name }: Subscription, tierMs: number): string {
  return `${name}.wait-${tierMs}`
}

export function deadLetterQueue({ name }: Subscription): string {
  return `${name}.dead`
}

export function scanLockQueue({ name }: Subscription): string {
  return `${name}.scan`
}

export function partitionQueue({ name }: Subscription, routingKey: string): string {
  return `${name}.p${routingKey}`
}
