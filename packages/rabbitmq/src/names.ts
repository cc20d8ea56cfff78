import { partitionFor, type Channel, type Subscription } from '@waybill/core/transport'
import { DEFAULT_PARTITIONS } from './limits.js'

/** Routes to the queue that the routing key names. It needs no binding, so none can go missing. */
export const DEFAULT_EXCHANGE = ''

/** A queue from which a subscription's handlers are fed, and the key that binds it to the channel's exchange. */
export interface Source {
  readonly queue: string
  readonly routingKey: string
}

/** Only an ordered channel has more than one queue per subscription. */
export function partitionsOf({ ordered, partitions = DEFAULT_PARTITIONS }: Channel): number {
  return ordered ? partitions : 1
}

export function routingKeyFor(channel: Channel, key: string | undefined): string {
  if (!channel.ordered) return ''
  return String(key === undefined ? 0 : partitionFor(key, partitionsOf(channel)))
}

export function sourcesOf({ name, channel }: Subscription): Source[] {
  return Array.from({ length: partitionsOf(channel) }, (_, partition) => {
    const routingKey = channel.ordered ? String(partition) : ''
    return { queue: sourceQueue(name, routingKey), routingKey }
  })
}

export function sourceQueueFor({ name, channel }: Subscription, key: string | undefined): string {
  return sourceQueue(name, routingKeyFor(channel, key))
}

function sourceQueue(stem: string, routingKey: string): string {
  return routingKey === '' ? stem : `${stem}.p${routingKey}`
}

export function waitQueue({ name }: Subscription, tierMs: number): string {
  return `${name}.wait-${tierMs}`
}

export function deadLetterQueue({ name }: Subscription): string {
  return `${name}.dead`
}

export function scanLockQueue({ name }: Subscription): string {
  return `${name}.scan`
}
