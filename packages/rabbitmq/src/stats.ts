import { keepsCopies, type BrokerStats, type Subscription } from '@waybill/core/transport'
import type { Channel } from 'amqplib'
import type { Client } from './client/client.js'
import { count, type Count } from './client/count.js'
import { deadLetterQueue, hasWaits, delayQueue } from './topology/names.js'
import type { Sources } from './consuming/sources.js'
import { DELAY_TIERS_MS } from './delays/tiers.js'

/** All comes from passive declarations. AMQP tells no more. */
export function rabbitmqStats(client: Client, sources: Sources): (subscription: Subscription) => Promise<BrokerStats> {
  /** Looking for a queue that is not there puts an error in the broker's log, so that is done once. */
  const known = new Map<string, readonly string[]>()
  return async (subscription) => {
    const queues = known.get(subscription.name) ?? (await sources.find(subscription))
    known.set(subscription.name, queues)
    try {
      return await client.withChannel((channel) =>
        read(subscription, queues, (queue) => countIfLeader(client, channel, queue)),
      )
    } catch (error) {
      known.delete(subscription.name)
      throw error
    }
  }
}

/** For a queue without a leader the broker makes up zeros at once. Only a consumer that they leave out gives them away. */
async function countIfLeader({ consumers, clock }: Client, channel: Channel, queue: string): Promise<Count> {
  const own = [...consumers.keys()].filter((tag) => consumers.get(tag) === queue)
  const reply = await count(channel, queue, clock)
  return reply?.consumerCount === 0 && own.some((tag) => consumers.has(tag)) ? undefined : reply
}

async function read(
  subscription: Subscription,
  queues: readonly string[],
  countOf: (queue: string) => Promise<Count>,
): Promise<BrokerStats> {
  const countAll = async (names: readonly string[]): Promise<Count[]> => {
    const counts: Count[] = []
    for (const name of names) counts.push(await countOf(name))
    return counts
  }
  const live = readyIn(await countAll(queues))
  const partitioned = subscription.channel.ordered && subscription.broadcast === undefined
  const waits = DELAY_TIERS_MS.map((tierMs) => delayQueue(subscription, tierMs))
  const delayed = hasWaits(subscription) ? allIn(await countAll(waits)) : undefined
  const dead = keepsCopies(subscription) ? allIn(await countAll([deadLetterQueue(subscription)])) : undefined
  return {
    ...(live && { backlog: sum(live) }),
    ...(live && partitioned && { partitions: live }),
    ...(delayed && { delayed: sum(delayed) }),
    ...(dead && { deadLetters: sum(dead) }),
  }
}

function readyIn(counts: readonly Count[]): number[] | undefined {
  return counts.every((each) => each !== undefined) ? counts.map(({ messageCount }) => messageCount) : undefined
}

/** A worker holds the head of each waiting queue, and a scan holds dead letters. Nobody else can tell how many. */
function allIn(counts: readonly Count[]): number[] | undefined {
  return counts.every((each) => each?.consumerCount === 0) ? readyIn(counts) : undefined
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0)
}
