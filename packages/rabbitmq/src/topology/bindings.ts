import type { ResourceWatch } from '@waybill/core/transport'
import type { Channel } from 'amqplib'
import type { Client } from '../client/client.js'
import { ACCESS_REFUSED, hasReplyCode, isMissing } from '../errors.js'
import { BINDING_CHECKS } from '../limits.js'
import { isBound, type Queue, type RabbitmqResource } from './resources.js'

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
    if (!isBound(resource)) return
    try {
      await client.withChannel((channel) => bind(channel, resource))
    } catch (error) {
      if (!hasReplyCode(error, ACCESS_REFUSED)) throw error
      refused.push(resource.name)
    }
  }
  await Promise.all(plan.map(restore))
  return refused.sort()
}

/** Checks a queue by binding it again. That restores a deleted binding, though the broker does not tell that it did. */
export function bindingWatch(client: Client): ResourceWatch<RabbitmqResource> {
  /** The queues that this user may not bind. Each refusal is an error in the broker's log, so they are asked for once. */
  const refused = new Set<string>()
  return {
    ...BINDING_CHECKS,
    async check(resource) {
      if (!isBound(resource)) return 'present'
      try {
        await client.withChannel((channel) => (refused.has(resource.name) ? findExchanges : bind)(channel, resource))
        return 'present'
      } catch (error) {
        if (isMissing(error)) return 'missing'
        if (hasReplyCode(error, ACCESS_REFUSED)) refused.add(resource.name)
        throw error
      }
    },
  }
}

async function findExchanges(channel: Channel, { settings }: Queue): Promise<void> {
  for (const exchange of new Set(settings.bindings.map(({ exchange }) => exchange)))
    await channel.checkExchange(exchange)
}
