import { hasQueue, ignore, messageOf, WaybillError, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { isMissing, isPreconditionFailed } from '../errors.js'
import { dropsQueue, dueQueue } from '../topology/names.js'
import { existingQueueOf, needsDueQueue, sourceQueuesOf } from '../topology/queues.js'

/** The queues that feed a subscription's handlers, with any left from before its contract changed `existing` or a cap. */
export async function findSourceQueues(client: Client, subscription: Subscription): Promise<string[]> {
  const { name, channel } = subscription
  const queues = sourceQueuesOf(subscription)
  const existing = existingQueueOf(subscription)
  if (existing !== undefined && (await isStream(client, existing))) {
    const problem = `"${channel.contract}" cannot read the stream "${existing}", which keeps no consumer's position`
    const fix =
      'Bind a quorum queue to the exchange that feeds the stream, or give an event that exchange without `queues`.'
    throw new WaybillError('TOPOLOGY_CONFLICT', `${problem}, so each start would skip what came before. ${fix}`)
  }
  if (!hasQueue(subscription, 'retry')) return queues
  if (existing !== undefined && (await exists(client, name))) {
    if (channel.kind === 'event') {
      const problem = `"${channel.contract}" would get each event twice, in "${existing}" and in its own queue "${name}"`
      throw new WaybillError('TOPOLOGY_CONFLICT', `${problem}. Drain and delete that one first.`)
    }
    queues.push(name)
  }
  const due = dueQueue(subscription)
  return needsDueQueue(subscription) || (await exists(client, due)) ? [...queues, due] : queues
}

/** Only a broadcast or transient queue of Waybill's has a queue for its drops, and none that 0.1.0 created. */
export async function findDropsQueue(client: Client, subscription: Subscription): Promise<string | undefined> {
  if (subscription.channel.addressed === true) return undefined
  if (hasQueue(subscription, 'dead-letters') || existingQueueOf(subscription) !== undefined) return undefined
  return (await exists(client, dropsQueue(subscription))) ? dropsQueue(subscription) : undefined
}

/**
 * AMQP cannot read a queue's type. Every queue refuses this consumer, so no message is taken: a stream for its lack of a
 * prefetch, and any other queue for its offset.
 */
async function isStream(client: Client, queue: string): Promise<boolean> {
  try {
    await client.withChannel(async (channel) => {
      await channel.prefetch(0)
      await channel.consume(queue, ignore, { arguments: { 'x-stream-offset': 'next' } })
    })
    return false
  } catch (error) {
    if (!isPreconditionFailed(error)) throw error
    return messageOf(error).includes('prefetch count is not set')
  }
}

async function exists(client: Client, queue: string): Promise<boolean> {
  try {
    await client.withChannel((channel) => channel.checkQueue(queue))
    return true
  } catch (error) {
    if (isMissing(error)) return false
    throw error
  }
}
