import type { ResourceWatch } from 'waybill/transport'
import type { AmqpChannel } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { isAccessRefused, isMissing } from '../errors.js'
import { isBound, type Queue, type RabbitmqResource } from './resources.js'

export async function bind(channel: AmqpChannel, { name, settings }: Queue): Promise<void> {
  for (const { exchange, routingKey, arguments: given } of settings.bindings) {
    await channel.bindQueue(name, exchange, routingKey, given)
  }
}

/**
 * AMQP cannot read a binding, and a group that lacks one misses its events silently. But binding again changes nothing
 * if the binding is there, and takes no configure permission. Resolves to the queues that this user may not bind.
 */
export async function restoreBindings(client: Client, plan: readonly RabbitmqResource[]): Promise<string[]> {
  const refused: string[] = []
  const restore = (queue: Queue): Promise<void> =>
    client
      .withChannel((channel) => bind(channel, queue))
      .catch((error: unknown) => {
        if (!isAccessRefused(error)) throw error
        refused.push(queue.name)
      })
  await Promise.all(plan.filter(isBound).map(restore))
  return refused.sort()
}

/** Checks a queue by binding it again. That restores a deleted binding, though the broker does not tell that it did. */
export function bindingWatch(client: Client): ResourceWatch<RabbitmqResource> {
  // Each refusal is an error in the broker's log, so a queue that this user may not bind is tried only once.
  const refused = new Set<string>()
  return {
    // Checks are rare, because each binding is a write to the broker's metadata store, on every node.
    intervalMs: 30_000,
    spacingMs: 200,
    async check(resource) {
      if (!isBound(resource)) return 'present'
      try {
        await client.withChannel((channel) => (refused.has(resource.name) ? checkExchanges : bind)(channel, resource))
        return 'present'
      } catch (error) {
        if (isMissing(error)) return 'missing'
        if (isAccessRefused(error)) refused.add(resource.name)
        throw error
      }
    },
  }
}

async function checkExchanges(channel: AmqpChannel, { settings }: Queue): Promise<void> {
  for (const name of new Set(settings.bindings.map(({ exchange }) => exchange))) await channel.checkExchange(name)
}
