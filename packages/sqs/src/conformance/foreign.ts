import {
  CreateTopicCommand,
  DeleteTopicCommand,
  PublishCommand,
  SNSClient,
  SubscribeCommand,
  type SNSClientConfig,
} from '@aws-sdk/client-sns'
import {
  CreateQueueCommand,
  DeleteMessageBatchCommand,
  DeleteQueueCommand,
  ReceiveMessageCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs'
import type { Channel, ForeignResource } from '@waybill/core/transport'
import { queueAttributes } from '../topology/attributes.js'
import { snsTopic, sqsQueue } from '../topology/existing.js'
import { MAX_BATCH_ENTRIES, MAX_RETENTION_SECONDS } from '../limits.js'
import { siblingArn } from '../topology/names.js'

type Config = Pick<SNSClientConfig, 'region' | 'credentials' | 'requestHandler' | 'maxAttempts'> & { endpoint?: string }

interface Clients {
  readonly sqs: SQSClient
  readonly sns: SNSClient
}

/** Lends the probe bare clients, and closes their sockets afterwards. */
export async function withClients<T>(config: Config, work: (clients: Clients) => Promise<T>): Promise<T> {
  const [sqs, sns] = [new SQSClient({ ...config, useQueueUrlAsEndpoint: false }), new SNSClient(config)]
  try {
    return await work({ sqs, sns })
  } finally {
    sqs.destroy()
    sns.destroy()
  }
}

/** Another service's queue, and for an event the topic that feeds it. */
export async function foreignResource(config: Config, kind: Channel['kind'], name: string): Promise<ForeignResource> {
  const { QueueUrl, TopicArn } = await withClients(config, (clients) => create(clients, kind, name))
  return {
    resource: kind === 'command' ? sqsQueue(name) : snsTopic(name),
    stableIds: true,
    send: (body) =>
      withClients(config, async ({ sqs, sns }) => {
        const text = Buffer.from(body).toString()
        if (TopicArn === undefined) await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: text }))
        else await sns.send(new PublishCommand({ TopicArn, Message: text }))
      }),
    take: () => withClients(config, ({ sqs }) => drain(sqs, QueueUrl)),
    destroy: () =>
      withClients(config, async ({ sqs, sns }) => {
        if (TopicArn !== undefined) await sns.send(new DeleteTopicCommand({ TopicArn }))
        await sqs.send(new DeleteQueueCommand({ QueueUrl }))
      }),
  }
}

async function create(
  { sqs, sns }: Clients,
  kind: Channel['kind'],
  name: string,
): Promise<{ QueueUrl?: string; TopicArn?: string }> {
  const { TopicArn } = kind === 'event' ? await sns.send(new CreateTopicCommand({ Name: name })) : {}
  const plan = { kind: 'queue', name, role: 'source', fifo: false, retentionSeconds: MAX_RETENTION_SECONDS } as const
  const Attributes = queueAttributes(plan, { topic: TopicArn })
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: name, Attributes }))
  if (TopicArn !== undefined) {
    const feed = { TopicArn, Protocol: 'sqs', Endpoint: siblingArn(TopicArn, 'sqs', name) }
    await sns.send(new SubscribeCommand({ ...feed, Attributes: { RawMessageDelivery: 'true' } }))
  }
  return { QueueUrl, TopicArn }
}

async function drain(sqs: SQSClient, QueueUrl: string | undefined): Promise<Uint8Array[]> {
  const bodies: Uint8Array[] = []
  for (;;) {
    const WaitTimeSeconds = bodies.length === 0 ? 1 : 0
    const receive = new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: MAX_BATCH_ENTRIES, WaitTimeSeconds })
    const { Messages = [] } = await sqs.send(receive)
    if (Messages.length === 0) return bodies
    const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }))
    await sqs.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }))
    bodies.push(...Messages.map(({ Body = '' }) => Buffer.from(Body)))
  }
}
