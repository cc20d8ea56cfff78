import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs'
import type { BrokerStats, Subscription } from '@waybill/core/transport'
import type { QueueAttributes } from './attributes.js'
import type { Aws } from './client.js'
import type { Directory } from './directory.js'
import { queuesOf } from './routes.js'

const VISIBLE = 'ApproximateNumberOfMessages'
const HIDDEN = 'ApproximateNumberOfMessagesNotVisible'
const DELAYED = 'ApproximateNumberOfMessagesDelayed'
const COUNTS = [VISIBLE, HIDDEN, DELAYED] as const

/** One request for each of the subscription's queues. SQS tells a message's age only to CloudWatch. */
export async function statsOf(aws: Aws, directory: Directory, subscription: Subscription): Promise<BrokerStats> {
  async function read(...names: (string | undefined)[]): Promise<QueueAttributes[]> {
    const countsOf = async (name: string): Promise<QueueAttributes> => {
      const QueueUrl = await directory.queueUrl(name)
      const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...COUNTS] })
      return (await aws.persistentRequest((options) => aws.sqs.send(command, options))).Attributes ?? {}
    }
    return Promise.all(names.filter((name) => name !== undefined).map(countsOf))
  }
  const names = queuesOf(subscription)
  const [live, wait, dead] = await Promise.all([read(names.foreign, names.own), read(names.wait), read(names.dead)])
  const figures = {
    backlog: sum(live, VISIBLE),
    inFlight: sum(live, HIDDEN),
    // What the wait queue hides is parked, and what a dead-letter queue hides is being listed: no worker holds either.
    delayed: sum(live, DELAYED) + sum(wait, ...COUNTS),
    deadLetters: dead.length === 0 ? NaN : sum(dead, ...COUNTS),
  }
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => !Number.isNaN(figure)))
}

/** `NaN` if an answer leaves a count out. */
function sum(queues: readonly QueueAttributes[], ...counts: (typeof COUNTS)[number][]): number {
  return queues.flatMap((queue) => counts.map((count) => Number(queue[count]))).reduce((a, b) => a + b, 0)
}
