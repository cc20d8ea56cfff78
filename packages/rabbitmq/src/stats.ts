import { hasQueue, type BrokerStats, type Subscription } from 'waybill/transport'
import type { AmqpChannel } from './client/amqplib.js'
import type { Client } from './client/client.js'
import { count, type Count } from './client/count.js'
import { findSourceQueues } from './consuming/sources.js'
import { deadLetterQueue } from './topology/names.js'
import { delayQueuesOf } from './topology/queues.js'

/** Every figure comes from passive queue declarations, because AMQP offers nothing else. */
export function rabbitmqStats(client: Client): (subscription: Subscription) => Promise<BrokerStats> {
  // Looking for a queue that is not there puts an error in the broker's log, so each subscription's queues are cached.
  const cache = new Map<string, readonly string[]>()
  return async (subscription) => {
    const sources = cache.get(subscription.name) ?? (await findSourceQueues(client, subscription))
    cache.set(subscription.name, sources)
    try {
      return await client.withChannel((channel) => read(client, channel, subscription, sources))
    } catch (error) {
      cache.delete(subscription.name)
      throw error
    }
  }
}

async function read(
  client: Client,
  channel: AmqpChannel,
  subscription: Subscription,
  sources: readonly string[],
): Promise<BrokerStats> {
  const countAll = async (names: readonly string[]): Promise<Count[]> => {
    const counts: Count[] = []
    for (const name of names) counts.push(await countIfLeader(client, channel, name))
    return counts
  }
  const live = readyIn(await countAll(sources))
  const partitioned = subscription.channel.ordered && subscription.broadcast === undefined
  const delayed = hasQueue(subscription, 'retry') ? allIn(await countAll(delayQueuesOf(subscription))) : undefined
  const dead = hasQueue(subscription, 'dead-letters')
    ? allIn(await countAll([deadLetterQueue(subscription)]))
    : undefined
  return {
    ...(live && { backlog: sum(live) }),
    ...(live && partitioned && { partitions: live }),
    ...(delayed && { delayed: sum(delayed) }),
    ...(dead && { deadLetters: sum(dead) }),
  }
}

/** The broker reports zeros for a queue without a leader. Discard a reply of no consumers while this client is one. */
async function countIfLeader({ consumers, clock }: Client, channel: AmqpChannel, queue: string): Promise<Count> {
  const ownTags = [...consumers.keys()].filter((tag) => consumers.get(tag) === queue)
  const reply = await count(channel, queue, clock)
  return reply?.consumerCount === 0 && ownTags.some((tag) => consumers.has(tag)) ? undefined : reply
}

function readyIn(counts: readonly Count[]): number[] | undefined {
  return counts.every((each) => each !== undefined) ? counts.map(({ messageCount }) => messageCount) : undefined
}

/** The broker does not count the messages that a consumer holds, so a queue with a consumer has no known total. */
function allIn(counts: readonly Count[]): number[] | undefined {
  return counts.every((each) => each?.consumerCount === 0) ? readyIn(counts) : undefined
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0)
}
