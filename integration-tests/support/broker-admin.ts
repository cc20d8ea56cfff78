/** What an operator changes on a broker with its own client, while Waybill runs. */
import { GetQueueUrlCommand, SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs'
import { parseBrokerUrl, type Channel } from '@waybill/core/internal'
import type { Server } from '@waybill/lab'
import kafkajs from 'kafkajs'
import { connect, type JetStreamManager } from 'nats'
import { expect, vi } from 'vitest'
import { liveName } from '../../packages/sqs/src/topology/names.js'
import type { BrokerName } from './targets.js'

function kafkaAt(url: string): kafkajs.Kafka {
  const brokers = [...parseBrokerUrl(url).hosts]
  return new kafkajs.Kafka({ brokers, connectionTimeout: 10_000, logLevel: kafkajs.logLevel.NOTHING })
}

export async function withKafka<T>(url: string, work: (admin: kafkajs.Admin) => Promise<T>): Promise<T> {
  const admin = kafkaAt(url).admin()
  await admin.connect()
  return work(admin).finally(() => admin.disconnect())
}

export async function withNats<T>(url: string, work: (manager: JetStreamManager) => Promise<T>): Promise<T> {
  const { hosts, username: user, password: pass } = parseBrokerUrl(url)
  const connection = await connect({ servers: [...hosts], user, pass })
  return work(await connection.jetstreamManager()).finally(() => connection.close())
}

/** Keeps the topic's other settings, which Kafka's AlterConfigs would reset. */
export function alterTopic(url: string, name: string, changes: Record<string, string>): Promise<void> {
  const topic = { type: kafkajs.ConfigResourceTypes.TOPIC, name }
  return withKafka(url, async (admin) => {
    const { resources } = await admin.describeConfigs({ includeSynonyms: false, resources: [topic] })
    const own = resources[0]?.configEntries.filter((it) => it.configSource === kafkajs.ConfigSource.TOPIC_CONFIG) ?? []
    const config = { ...Object.fromEntries(own.map((it) => [it.configName, it.configValue])), ...changes }
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
    await admin.alterConfigs({ validateOnly: false, resources: [{ ...topic, configEntries }] })
  })
}

export async function alterQueue(url: string, QueueName: string, Attributes: Record<string, string>): Promise<void> {
  const endpoint = String(parseBrokerUrl(url).query.endpoint)
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' }
  const client = new SQSClient({ region: 'us-east-1', endpoint, credentials, useQueueUrlAsEndpoint: false })
  try {
    const { QueueUrl } = await client.send(new GetQueueUrlCommand({ QueueName }))
    await client.send(new SetQueueAttributesCommand({ QueueUrl, Attributes }))
  } finally {
    client.destroy()
  }
}

/** RabbitMQ needs `admin`, and so a private server. */
export type Reachable = Pick<Server, 'url'> & Partial<Pick<Server, 'admin'>>

/** Sets the largest message that a command's channel takes. On RabbitMQ that is the limit of the whole server. */
export async function limitSize(name: BrokerName, server: Reachable, channel: Channel, bytes: number): Promise<void> {
  const { url } = server
  if (name === 'rabbitmq') await server.admin?.('eval', `persistent_term:put(max_message_size, ${bytes}).`)
  if (name === 'nats') await withNats(url, ({ streams }) => streams.update(channel.name, { max_msg_size: bytes }))
  if (name === 'sqs') await alterQueue(url, liveName(channel.name, channel.ordered), { MaximumMessageSize: `${bytes}` })
  if (name === 'kafka') {
    await alterTopic(url, channel.name, { 'max.message.bytes': String(bytes) })
    await untilKafkaRefuses(url, channel.name, bytes)
  }
}

/** A partition applies a new setting some time after the admin call returns. Until then, it refuses this record for its timestamp, so the record is never stored. */
async function untilKafkaRefuses(url: string, topic: string, bytes: number): Promise<void> {
  const producer = kafkaAt(url).producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
  const messages = [{ value: Buffer.alloc(bytes), timestamp: String(Date.now() + 365 * 86_400_000) }]
  await producer.connect()
  await vi
    .waitFor(() => expect(producer.send({ topic, messages })).rejects.toMatchObject({ type: 'MESSAGE_TOO_LARGE' }), {
      timeout: 60_000,
    })
    .finally(() => producer.disconnect())
}
