import type { Channel } from 'amqplib'
import type { Client } from './client.js'
import { ACCESS_REFUSED, hasReplyCode } from './errors.js'
import type { Queue, RabbitmqResource } from './resources.js'

export async function bind(channel: Channel, { name, settings }: Queue): Promise<void> {
  for (const { exchange, routingKey } of settings.bindings) await channel.bindQueue(name, exchange, routingKey)
}

/**
 * AMQP cannot read a binding, and a group that lacks one misses its events unheard. But making one again changes
 * nothing if it is there, and takes no configure permission. Resolves to the queues that this user may not bind.
 */
export async function restoreBindings(client: Client, plan: readonly RabbitmqResource[]): Promise<string[]> {
  const refused: string[] = []
  const restore = async (resource: RabbitmqResource): Promise<void> => {
    if (resource.existing === true || resource.kind !== 'queue' || resource.settings.bindings.length === 0) return
    try {
      await client.attempt((channel) => bind(channel, resource))
    } catch (error) {
      if (!hasReplyCode(error, ACCESS_REFUSED)) throw error
      refused.push(resource.name)
    }
  }
  await Promise.all(plan.map(restore))
  return refused.sort()
}
