import { GetQueueUrlCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs'
import amqp from 'amqplib'
import { Kafka, logLevel, Partitioners } from 'kafkajs'
import { connect, headers } from 'nats'
import type { Channel } from 'waybill/transport'
import { liveSubject } from '../../packages/nats/src/topology/names.js'
import type { BrokerName } from '../support/targets.js'

type Send = (url: URL, channel: Channel, body: string, traceparent: string) => Promise<void>

/** Sends an unordered command with the bare client, as another library's instrumentation would. */
export const sendTraced: Readonly<Record<BrokerName, Send>> = {
  async kafka({ host }, { name }, value, traceparent) {
    const kafka = new Kafka({ brokers: [host], logLevel: logLevel.NOTHING })
    const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
    await producer.connect()
    await producer.send({ topic: name, messages: [{ value, headers: { traceparent } }] })
    await producer.disconnect()
  },
  async rabbitmq({ href }, { name }, body, traceparent) {
    const connection = await amqp.connect(href)
    const channel = await connection.createConfirmChannel()
    channel.publish(name, '', Buffer.from(body), { headers: { traceparent } })
    await channel.waitForConfirms()
    await connection.close()
  },
  async nats({ host }, channel, body, traceparent) {
    const connection = await connect({ servers: host })
    const own = headers()
    // Go's client spells the header's name this way.
    own.set('Traceparent', traceparent)
    await connection.jetstream().publish(liveSubject(channel, ''), body, { headers: own })
    await connection.close()
  },
  async sqs({ hostname, searchParams }, { name }, MessageBody, traceparent) {
    const endpoint = searchParams.get('endpoint')
    if (endpoint === null) throw new Error('The URL names no emulator.')
    const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' }
    const client = new SQSClient({ region: hostname, endpoint, credentials })
    const { QueueUrl } = await client.send(new GetQueueUrlCommand({ QueueName: name }))
    const MessageAttributes = { traceparent: { DataType: 'String', StringValue: traceparent } }
    await client.send(new SendMessageCommand({ QueueUrl, MessageBody, MessageAttributes }))
    client.destroy()
  },
}
