import { ListTopicsCommand, PublishCommand, SNSClient } from '@aws-sdk/client-sns'
import { GetQueueUrlCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs'
import amqp from 'amqplib'
import { Kafka, logLevel, Partitioners } from 'kafkajs'
import { connect } from 'nats'
import type { BrokerName } from '../support/targets.js'

/** All that an AsyncAPI document says of where to send. */
export interface Destination {
  readonly host: string
  readonly protocol: string
  readonly address: string
  readonly exchange: string | undefined
}

type Send = (to: Destination, body: string, url: string) => Promise<void>

/** Each sends one message as another team would, with the broker's own client. */
export const BARE_SENDERS: Record<BrokerName, Send> = {
  async kafka({ host, address }, body) {
    const kafka = new Kafka({ brokers: [host], logLevel: logLevel.NOTHING })
    const producer = kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: Partitioners.DefaultPartitioner,
    })
    await producer.connect()
    await producer.send({ topic: address, messages: [{ value: body }] }).finally(() => producer.disconnect())
  },
  async rabbitmq({ address, exchange = '' }, body, url) {
    const connection = await amqp.connect(url)
    const channel = await connection.createConfirmChannel()
    channel.publish(exchange, address, Buffer.from(body))
    await channel.waitForConfirms().finally(() => connection.close())
  },
  async nats({ host, address }, body) {
    const connection = await connect({ servers: host })
    await connection
      .jetstream()
      .publish(address, body)
      .finally(() => connection.close())
  },
  async sqs({ host, protocol, address }, body) {
    const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' }
    const settings = { endpoint: `http://${host}`, region: 'us-east-1', credentials }
    const fifo = address.endsWith('.fifo') ? { MessageGroupId: 'a', MessageDeduplicationId: 'a' } : {}
    if (protocol === 'sqs') {
      const sqs = new SQSClient(settings)
      const { QueueUrl } = await sqs.send(new GetQueueUrlCommand({ QueueName: address }))
      await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: body, ...fifo }))
      sqs.destroy()
      return
    }
    const sns = new SNSClient(settings)
    await sns.send(new PublishCommand({ TopicArn: await topicArn(sns, address), Message: body, ...fifo }))
    sns.destroy()
  },
}

async function topicArn(sns: SNSClient, name: string, NextToken?: string): Promise<string | undefined> {
  const page = await sns.send(new ListTopicsCommand({ NextToken }))
  const found = page.Topics?.find(({ TopicArn }) => TopicArn?.endsWith(`:${name}`))?.TopicArn
  return found ?? (page.NextToken ? topicArn(sns, name, page.NextToken) : undefined)
}
