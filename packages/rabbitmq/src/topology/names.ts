import { partitionFor, type Channel, type Subscription } from 'waybill/transport'
import { DEFAULT_PARTITIONS } from '../limits.js'

export const TRANSPORT_NAME = 'RabbitMQ'

/** Routes to the queue that the routing key names. It needs no binding, so none can go missing. */
export const DEFAULT_EXCHANGE = ''

/** Only an ordered channel has more than one queue per subscription. */
export function partitionsOf({ ordered, partitions = DEFAULT_PARTITIONS }: Channel): number {
  return ordered ? partitions : 1
}

export function routingKeyFor(channel: Channel, key: string | undefined): string {
  if (!channel.ordered) return ''
  return String(key === undefined ? 0 : partitionFor(key, partitionsOf(channel)))
}

/** Every routing key of a channel's own exchange, by partition. */
export function routingKeysOf(channel: Channel): string[] {
  return channel.ordered ? Array.from({ length: partitionsOf(channel) }, (_, partition) => String(partition)) : ['']
}

/** Routes a delayed send to the delay queues of every subscription. The routing key is the tier. */
export const delayExchange = ({ name }: Channel): string => `${name}.wait`

/** An unused exchange whose name holds the partition count, for users who may read only names. */
export const partitionsMarker = (channel: Channel): string => `${channel.name}.partitions-${partitionsOf(channel)}`

export const partitionQueue = ({ name }: Subscription, routingKey: string): string => `${name}.p${routingKey}`
export const delayQueue = ({ name }: Subscription, tierMs: number): string => `${name}.wait-${tierMs}`
export const dueQueue = ({ name }: Subscription): string => `${name}.due`
export const dropsQueue = ({ name }: Subscription): string => `${name}.drops`
export const deadLetterQueue = ({ name }: Subscription): string => `${name}.dead`
export const scanLockQueue = ({ name }: Subscription): string => `${name}.scan`
