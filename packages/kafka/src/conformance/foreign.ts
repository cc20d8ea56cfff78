/** Plays another application on the cluster, with kafkajs's own producer, consumer and admin client. */
import { setTimeout } from 'node:timers/promises'
import kafkajs, { type Kafka } from 'kafkajs'
import type { Channel, ForeignResource } from 'waybill/transport'
import { clientConfigOf } from '../context.js'
import type { Settings } from '../options.js'
import { kafkaTopic } from '../topology/existing.js'

const FOREIGN_PARTITIONS = 3
const POLL_MS = 100

export async function clientFor(settings: Settings): Promise<Kafka> {
  const { seeds, loadTls, sasl } = clientConfigOf(settings, 'probe')
  return new kafkajs.Kafka({
    brokers: seeds.map(({ host, port }) => `${host}:${port}`),
    ssl: await loadTls(),
    sasl: sasl && { ...sasl },
    connectionTimeout: settings.connectTimeoutMs,
    // With the default, kafkajs renews a short SASL session more often than a broker allows.
    reauthenticationThreshold: 1000,
    logLevel: kafkajs.logLevel.NOTHING,
  })
}

export function send(client: Kafka, topic: string, body: Uint8Array): Promise<void> {
  return using(
    client.producer({ allowAutoTopicCreation: false, createPartitioner: kafkajs.Partitioners.DefaultPartitioner }),
    (producer) => producer.send({ topic, messages: [{ value: Buffer.from(body) }] }),
  )
}

export async function foreignTopic(client: Kafka, kind: Channel['kind'], topic: string): Promise<ForeignResource> {
  const groupId = `${topic}-reader`
  await using(client.admin(), async (admin) => {
    await admin.createTopics({ topics: [{ topic, numPartitions: FOREIGN_PARTITIONS }], waitForLeaders: false })
    // kafkajs's own wait gives up when a broker has not heard of the topic yet.
    for (let tries = 1; ; tries++) {
      try {
        return await admin.fetchTopicOffsets(topic)
      } catch (error) {
        if (tries === 100) throw error
        await setTimeout(POLL_MS)
      }
    }
  })
  const bodies: Uint8Array[] = []
  const consumer = client.consumer({ groupId, maxWaitTimeInMs: POLL_MS, allowAutoTopicCreation: false })
  const listen = async (): Promise<void> => {
    await consumer.connect()
    await consumer.subscribe({ topic, fromBeginning: true })
    await consumer.run({
      eachMessage: ({ message }) => Promise.resolve(void bodies.push(message.value ?? Buffer.of())),
    })
  }
  let listening: Promise<void> | undefined
  return {
    resource: kafkaTopic(topic, kind === 'command' ? { consumerGroup: false } : {}),
    stableIds: true,
    send: (body) => send(client, topic, body),
    async take() {
      await (listening ??= listen())
      await setTimeout(2 * POLL_MS)
      return bodies.splice(0)
    },
    async destroy() {
      await consumer.disconnect()
      await using(client.admin(), async (admin) => {
        if (listening !== undefined) await admin.deleteGroups([groupId])
        if ((await admin.listTopics()).includes(topic)) await admin.deleteTopics({ topics: [topic] })
      })
    },
  }
}

export async function using<Part extends { connect(): Promise<void>; disconnect(): Promise<void> }>(
  client: Part,
  work: (client: Part) => Promise<unknown>,
): Promise<void> {
  try {
    await client.connect()
    await work(client)
  } finally {
    await client.disconnect()
  }
}
