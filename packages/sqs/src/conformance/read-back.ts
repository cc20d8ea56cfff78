import type { SQS } from '@aws-sdk/client-sqs'
import type { Resource, ResourceFacts } from 'waybill/transport'

export async function readBack(sqs: SQS, { kind, name }: Resource): Promise<ResourceFacts> {
  // An SNS topic or subscription holds no messages.
  if (kind !== 'queue') return { count: 1, retentionMs: Infinity }
  const { QueueUrl } = await sqs.getQueueUrl({ QueueName: name })
  const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['MessageRetentionPeriod'] })
  const seconds = Attributes?.MessageRetentionPeriod
  if (seconds === undefined) throw new Error(`SQS does not show the MessageRetentionPeriod of the queue ${name}`)
  return { count: 1, retentionMs: Number(seconds) * 1000 }
}
