import { hasQueue, WaybillError, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { isMissing } from '../errors.js'
import { dropsQueue, dueQueue } from '../topology/names.js'
import { existingQueueOf, needsDueQueue, sourceQueuesOf } from '../topology/queues.js'

/** The queues that feed a subscription's handlers, with any left from before its contract changed `existing` or a cap. */
export async function findSourceQueues(client: Client, subscription: Subscription): Promise<string[]> {
  const { name, channel } = subscription
  const queues = sourceQueuesOf(subscription)
  const existing = existingQueueOf(subscription)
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

async function exists(client: Client, queue: string): Promise<boolean> {
  try {
    await client.withChannel((channel) => channel.checkQueue(queue))
    return true
  } catch (error) {
    if (isMissing(error)) return false
    throw error
  }
}
