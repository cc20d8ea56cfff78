import type { BrokerStats, Subscription } from 'waybill/transport'
import type { QueueClient } from './client/queue-client.js'
import type { Resolver } from './client/resolver.js'
import type { QueueAttributes } from './client/types.js'
import { oldestStoredAt } from './dead-letters/renewal-times.js'
import { unlessDenied, unlessMissing } from './errors.js'
import { queuesOf } from './topology/queues.js'

const VISIBLE = 'ApproximateNumberOfMessages'
const HIDDEN = 'ApproximateNumberOfMessagesNotVisible'
const DELAYED = 'ApproximateNumberOfMessagesDelayed'
const COUNTS = [VISIBLE, HIDDEN, DELAYED] as const
const OPTIONS = { retry: 'unless-throttled' } as const

/** There is no `oldestAgeMs`, since SQS tells a message's age only to CloudWatch. */
export async function statsOf(resolver: Resolver, subscription: Subscription): Promise<BrokerStats> {
  const attributesOf = async (name: string): Promise<QueueAttributes> =>
    (await resolver.queue(name)).attributes([...COUNTS, 'MessageRetentionPeriod', 'CreatedTimestamp'], OPTIONS)
  const read = (...names: (string | undefined)[]): Promise<QueueAttributes[]> =>
    Promise.all(names.filter((name) => name !== undefined).map(attributesOf))
  const names = queuesOf(subscription)
  const [live, wait, dead] = await Promise.all([read(names.foreign, names.own), read(names.wait), read(names.dead)])
  const deadLetters = dead.length === 0 ? NaN : sum(dead, ...COUNTS)
  const figures = {
    backlog: sum(live, VISIBLE),
    // No worker holds the hidden messages of a wait queue, or those that a scan hides in a dead-letter queue.
    inFlight: sum(live, HIDDEN),
    delayed: sum(live, DELAYED) + sum(wait, ...COUNTS),
    deadLetters,
    deadLettersExpireInMs: deadLetters > 0 ? await timeLeft(await resolver.queue(names.dead ?? ''), dead[0]) : NaN,
  }
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => !Number.isNaN(figure)))
}

/** Unlike `statsOf`, it reads no dead-letter queue, and takes a command on an existing queue that has had no handler. */
export async function unfinishedOf(resolver: Resolver, subscription: Subscription): Promise<number | undefined> {
  const { foreign, own, wait } = queuesOf(subscription)
  const madeByHandler = foreign !== undefined && subscription.channel.kind === 'command'
  const countsOf = (name: string): Promise<QueueAttributes | undefined> => {
    const counts = resolver.queue(name).then((queue) => queue.attributes([...COUNTS], OPTIONS))
    return madeByHandler && name !== foreign ? counts.catch(unlessMissing) : counts
  }
  const queues = await Promise.all([foreign, own, wait].filter((name) => name !== undefined).map(countsOf))
  const present = queues.filter((queue) => queue !== undefined)
  const total = sum(present, ...COUNTS)
  return Number.isNaN(total) ? undefined : total
}

/** The least retention that any dead letter has left. `NaN` without the right to read the queue's tags. */
async function timeLeft(queue: QueueClient, attributes: QueueAttributes = {}): Promise<number> {
  const tags = await queue.tags(OPTIONS).catch(unlessDenied)
  if (tags === undefined) return NaN
  const storedAt = oldestStoredAt(tags, Number(attributes.CreatedTimestamp) * 1000)
  return Math.max(0, storedAt + Number(attributes.MessageRetentionPeriod) * 1000 - queue.aws.serverTime())
}

/** `NaN` if a response leaves a count out. */
function sum(queues: readonly QueueAttributes[], ...counts: (typeof COUNTS)[number][]): number {
  return queues.flatMap((queue) => counts.map((count) => Number(queue[count]))).reduce((a, b) => a + b, 0)
}
