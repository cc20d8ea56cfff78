import { GetQueueAttributesCommand, ListQueueTagsCommand } from '@aws-sdk/client-sqs'
import type { BrokerStats, Subscription } from '@waybill/core/transport'
import type { QueueAttributes } from './topology/attributes.js'
import type { AwsClient } from './client/aws-client.js'
import type { Resolver } from './client/resolver.js'
import { unlessDenied } from './errors.js'
import { oldestStoredAt } from './dead-letters/renewal-times.js'
import { queuesOf } from './topology/queues.js'

const VISIBLE = 'ApproximateNumberOfMessages'
const HIDDEN = 'ApproximateNumberOfMessagesNotVisible'
const DELAYED = 'ApproximateNumberOfMessagesDelayed'
const COUNTS = [VISIBLE, HIDDEN, DELAYED] as const

/** One request for each of the subscription's queues, and one more if it has dead letters. SQS tells a message's age only to CloudWatch. */
export async function statsOf(aws: AwsClient, resolver: Resolver, subscription: Subscription): Promise<BrokerStats> {
  async function read(...names: (string | undefined)[]): Promise<QueueAttributes[]> {
    const countsOf = async (name: string): Promise<QueueAttributes> => {
      const QueueUrl = await resolver.queueUrl(name)
      const command = new GetQueueAttributesCommand({
        QueueUrl,
        AttributeNames: [...COUNTS, 'MessageRetentionPeriod', 'CreatedTimestamp'],
      })
      return (await aws.impatientRequest((options) => aws.sqs.send(command, options))).Attributes ?? {}
    }
    return Promise.all(names.filter((name) => name !== undefined).map(countsOf))
  }
  const names = queuesOf(subscription)
  const [live, wait, dead] = await Promise.all([read(names.foreign, names.own), read(names.wait), read(names.dead)])
  const deadLetters = dead.length === 0 ? NaN : sum(dead, ...COUNTS)
  const figures = {
    backlog: sum(live, VISIBLE),
    inFlight: sum(live, HIDDEN),
    // What the wait queue hides is parked, and what a dead-letter queue hides is being listed: no worker holds either.
    delayed: sum(live, DELAYED) + sum(wait, ...COUNTS),
    deadLetters,
    deadLettersExpireInMs: deadLetters > 0 ? await timeLeft(aws, resolver, names.dead ?? '', dead[0] ?? {}) : NaN,
  }
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => !Number.isNaN(figure)))
}

/** The least that any letter of a dead-letter queue has left. `NaN` without the right to read the queue's tags. */
async function timeLeft(
  aws: AwsClient,
  resolver: Resolver,
  name: string,
  attributes: QueueAttributes,
): Promise<number> {
  const command = new ListQueueTagsCommand({ QueueUrl: await resolver.queueUrl(name) })
  const answer = await aws.impatientRequest((options) => aws.sqs.send(command, options)).catch(unlessDenied)
  if (answer === undefined) return NaN
  const since = oldestStoredAt(answer.Tags ?? {}, { createdAt: Number(attributes.CreatedTimestamp) * 1000 })
  return Math.max(0, since + Number(attributes.MessageRetentionPeriod) * 1000 - aws.serverTime())
}

/** `NaN` if an answer leaves a count out. */
function sum(queues: readonly QueueAttributes[], ...counts: (typeof COUNTS)[number][]): number {
  return queues.flatMap((queue) => counts.map((count) => Number(queue[count]))).reduce((a, b) => a + b, 0)
}
