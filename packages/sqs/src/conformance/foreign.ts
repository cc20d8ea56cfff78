import { SNS, type SNSClientConfig } from '@aws-sdk/client-sns'
import { SQS } from '@aws-sdk/client-sqs'
import type { Channel, ForeignResource } from 'waybill/transport'
import { MAX_BATCH_ENTRIES, MAX_RETENTION_SECONDS } from '../limits.js'
import { queueAttributes } from '../topology/attributes.js'
import { snsTopic, sqsQueue } from '../topology/existing.js'
import { siblingArn } from '../topology/names.js'

type Config = Pick<SNSClientConfig, 'region' | 'credentials' | 'requestHandler' | 'maxAttempts'> & { endpoint?: string }

/** Runs `work` with plain SDK clients, and closes their sockets afterwards. */
export function withClients<T>(config: Config, work: (sqs: SQS, sns: SNS) => Promise<T>): Promise<T> {
  const [sqs, sns] = [new SQS({ ...config, useQueueUrlAsEndpoint: false }), new SNS(config)]
  return work(sqs, sns).finally(() => [sqs, sns].forEach((client) => client.destroy()))
}

/** Creates a queue as another service would, and for an event the topic that delivers to it. */
export async function foreignResource(config: Config, kind: Channel['kind'], name: string): Promise<ForeignResource> {
  const { QueueUrl, TopicArn } = await withClients(config, async (sqs, sns) => {
    const { TopicArn } = kind === 'event' ? await sns.createTopic({ Name: name }) : {}
    const plan = { kind: 'queue', name, role: 'source', fifo: false, retentionSeconds: MAX_RETENTION_SECONDS } as const
    const Attributes = queueAttributes(plan, { topic: TopicArn })
    const { QueueUrl } = await sqs.createQueue({ QueueName: name, Attributes })
    if (TopicArn !== undefined) {
      const Endpoint = siblingArn(TopicArn, 'sqs', name)
      await sns.subscribe({ TopicArn, Protocol: 'sqs', Endpoint, Attributes: { RawMessageDelivery: 'true' } })
    }
    return { QueueUrl, TopicArn }
  })
  return {
    resource: kind === 'command' ? sqsQueue(name) : snsTopic(name),
    stableIds: true,
    send: (body) =>
      withClients(config, async (sqs, sns) => {
        const text = Buffer.from(body).toString()
        if (TopicArn === undefined) await sqs.sendMessage({ QueueUrl, MessageBody: text })
        else await sns.publish({ TopicArn, Message: text })
      }),
    take: () => withClients(config, (sqs) => drain(sqs, QueueUrl)),
    destroy: () =>
      withClients(config, async (sqs, sns) => {
        if (TopicArn !== undefined) await sns.deleteTopic({ TopicArn })
        await sqs.deleteQueue({ QueueUrl })
      }),
  }
}

async function drain(sqs: SQS, QueueUrl: string | undefined): Promise<Uint8Array[]> {
  const bodies: Uint8Array[] = []
  for (;;) {
    const request = { QueueUrl, MaxNumberOfMessages: MAX_BATCH_ENTRIES, WaitTimeSeconds: bodies.length === 0 ? 1 : 0 }
    const { Messages = [] } = await sqs.receiveMessage(request)
    if (Messages.length === 0) return bodies
    const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }))
    await sqs.deleteMessageBatch({ QueueUrl, Entries })
    bodies.push(...Messages.map(({ Body = '' }) => Buffer.from(Body)))
  }
}
