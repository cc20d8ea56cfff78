/** Another service's queue on each broker, written and read with that broker's bare client. */
import { once } from 'node:events'
import { connect as connectSocket } from 'node:net'
import { SQS, type MessageAttributeValue } from '@aws-sdk/client-sqs'
import { connect as connectAmqp, type Options } from 'amqplib'
import kafkajs from 'kafkajs'
import { connect as connectNats, RetentionPolicy } from 'nats'
import { expect, onTestFinished } from 'vitest'
import type { ExistingResource } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { natsSubject } from 'waybill/nats'
import { rabbitmqQueue } from 'waybill/rabbitmq'
import { sqsQueue } from 'waybill/sqs'
import { uniqueName } from '../../support/fixture.js'
import { eventually } from '../../support/wait.js'

/** A message in no broker's terms. A header's value may also be of any type that the broker's client takes. */
export interface Raw {
  readonly headers?: Readonly<Record<string, unknown>>
  readonly contentType?: string
  readonly contentEncoding?: string
  readonly body: string | Buffer | null
  /** On RabbitMQ. */
  readonly properties?: Options.Publish
  /** On Kafka. */
  readonly key?: string
}

export interface Taken {
  /** On RabbitMQ, the properties too. */
  readonly headers: Readonly<Record<string, string | Buffer>>
  readonly body: Buffer
}

export interface ForeignQueue {
  readonly existing: ExistingResource
  /** What the broker's CloudEvents binding puts before an attribute's name. */
  readonly prefix: string
  send(...messages: Raw[]): Promise<void>
  /** The first message, as the other service's consumer gets it. */
  take(): Promise<Taken>
}

/** Each creates the queue, and deletes it after the test. */
export const foreignQueueOn = { kafka, rabbitmq, nats, sqs }

function headersOf({ headers, contentType, contentEncoding }: Raw, typeHeader: string): Record<string, unknown> {
  const type = contentType === undefined ? {} : { [typeHeader]: contentType }
  return { ...headers, ...type, ...(contentEncoding !== undefined && { 'Content-Encoding': contentEncoding }) }
}

async function kafka(url: string): Promise<ForeignQueue> {
  const topic = uniqueName()
  const client = new kafkajs.Kafka({ brokers: [new URL(url).host], logLevel: kafkajs.logLevel.NOTHING })
  const admin = client.admin()
  const producer = client.producer({
    allowAutoTopicCreation: false,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  })
  await Promise.all([admin.connect(), producer.connect()])
  await admin.createTopics({ topics: [{ topic, numPartitions: 1 }], waitForLeaders: false })
  onTestFinished(async () => {
    await admin.deleteTopics({ topics: [topic] })
    await Promise.all([admin.disconnect(), producer.disconnect()])
  })
  await eventually(() => admin.fetchTopicOffsets(topic))
  return {
    existing: kafkaTopic(topic, { consumerGroup: false }),
    prefix: 'ce_',
    async send(...all) {
      const messages = all.map((raw) => ({
        key: raw.key,
        value: raw.body,
        headers: headersOf(raw, 'content-type') as kafkajs.IHeaders,
      }))
      await producer.send({ topic, messages })
    },
    async take() {
      const consumer = client.consumer({ groupId: topic, maxWaitTimeInMs: 100 })
      const taken: Taken[] = []
      try {
        await consumer.subscribe({ topic, fromBeginning: true })
        await consumer.run({
          eachMessage({ message: { headers, value } }) {
            taken.push({ headers: headers as Taken['headers'], body: value ?? Buffer.of() })
            return Promise.resolve()
          },
        })
        return await eventually(() => taken[0] ?? expect.unreachable())
      } finally {
        await consumer.disconnect()
      }
    },
  }
}

async function rabbitmq(url: string): Promise<ForeignQueue> {
  const queue = uniqueName()
  const connection = await connectAmqp(url)
  const channel = await connection.createConfirmChannel()
  await channel.assertQueue(queue, { arguments: { 'x-queue-type': 'quorum' } })
  onTestFinished(async () => {
    await channel.deleteQueue(queue)
    await connection.close()
  })
  return {
    existing: rabbitmqQueue(queue),
    prefix: 'cloudEvents_',
    async send(...all) {
      for (const { body, properties, headers, contentType, contentEncoding } of all) {
        channel.sendToQueue(queue, Buffer.from(body ?? ''), { ...properties, headers, contentType, contentEncoding })
      }
      await channel.waitForConfirms()
    },
    async take() {
      const { properties, content } = await eventually(
        async () => (await channel.get(queue, { noAck: true })) || expect.unreachable(),
      )
      const { headers, ...others } = properties
      return { headers: { ...others, ...(headers as Taken['headers']) }, body: content }
    },
  }
}

async function nats(url: string): Promise<ForeignQueue> {
  const name = uniqueName()
  const connection = await connectNats({ servers: url })
  const { streams } = await connection.jetstreamManager()
  await streams.add({ name, subjects: [name], retention: RetentionPolicy.Workqueue })
  onTestFinished(async () => {
    await streams.delete(name)
    await connection.close()
  })
  const count = async (): Promise<number> => (await streams.info(name)).state.last_seq
  /** The client's headers hold only text. */
  async function publish(raw: Raw): Promise<void> {
    const lines = Object.entries(headersOf(raw, 'Content-Type')).flatMap(([header, values]) =>
      [values].flat().flatMap((value) => [`${header}: `, value as string | Buffer, '\r\n']),
    )
    const bytesOf = (parts: (string | Buffer)[]): Buffer => Buffer.concat(parts.map((part) => Buffer.from(part)))
    const [head, body] = [bytesOf(['NATS/1.0\r\n', ...lines, '\r\n']), Buffer.from(raw.body ?? '')]
    const size = lines.length === 0 ? 0 : head.length
    const command = size === 0 ? `PUB ${name} ${body.length}` : `HPUB ${name} ${size} ${size + body.length}`
    const socket = connectSocket(Number(new URL(url).port), '127.0.0.1').resume()
    socket.write(bytesOf([`CONNECT {"headers":true,"verbose":false}\r\n${command}\r\n`, head.subarray(0, size), body]))
    await once(socket.end('\r\n'), 'close')
  }
  return {
    existing: natsSubject(name),
    prefix: 'ce-',
    async send(...all) {
      for (const raw of all) {
        const before = await count()
        // A message with an id is sent until the stream has forgotten that id, which takes 100 ms at the least.
        const isRepeatable = raw.headers?.['Nats-Msg-Id'] !== undefined
        if (isRepeatable) await streams.update(name, { duplicate_window: 100e6 })
        else await publish(raw)
        await eventually(async () => {
          if (isRepeatable && (await count()) === before) await publish(raw)
          expect(await count()).toBeGreaterThan(before)
        })
        if (isRepeatable) await streams.update(name, { duplicate_window: 120e9 })
      }
    },
    async take() {
      const { header, data } = await eventually(() => streams.getMessage(name, { seq: 1 }))
      return {
        headers: Object.fromEntries(header.keys().map((key) => [key, header.get(key)])),
        body: Buffer.from(data),
      }
    },
  }
}

async function sqs(url: string): Promise<ForeignQueue> {
  const name = uniqueName()
  const endpoint = new URL(url).searchParams.get('endpoint') ?? expect.unreachable()
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' }
  const client = new SQS({ region: 'us-east-1', endpoint, credentials, useQueueUrlAsEndpoint: false })
  const { QueueUrl } = await client.createQueue({ QueueName: name, Attributes: { MessageRetentionPeriod: '1209600' } })
  onTestFinished(async () => {
    await client.deleteQueue({ QueueUrl })
    client.destroy()
  })
  const attributeOf = (value: unknown): MessageAttributeValue => {
    if (typeof value === 'string') return { DataType: 'String', StringValue: value }
    return Buffer.isBuffer(value) ? { DataType: 'Binary', BinaryValue: value } : (value as MessageAttributeValue)
  }
  return {
    existing: sqsQueue(name),
    prefix: 'ce-',
    async send(...all) {
      for (const raw of all) {
        const attributes = Object.entries(headersOf(raw, 'content-type')).map(
          ([key, value]) => [key, attributeOf(value)] as const,
        )
        const MessageBody = Buffer.from(raw.body ?? '').toString(raw.contentEncoding === undefined ? 'utf8' : 'base64')
        await client.sendMessage({ QueueUrl, MessageBody, MessageAttributes: Object.fromEntries(attributes) })
      }
    },
    async take() {
      const { Body = '', MessageAttributes = {} } = await eventually(async () => {
        const { Messages = [] } = await client.receiveMessage({ QueueUrl, MessageAttributeNames: ['All'] })
        return Messages[0] ?? expect.unreachable()
      })
      const headers = JSON.parse(MessageAttributes.waybill?.StringValue ?? '') as Taken['headers']
      return { headers, body: Buffer.from(Body) }
    },
  }
}
