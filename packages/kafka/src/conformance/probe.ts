import { loadTls, type BrokerUrl, type Channel, type ForeignResource, type Probe } from '@waybill/core/transport'
import kafkajs, { type Kafka as Client } from 'kafkajs'
import { setTimeout } from 'node:timers/promises'
import { saslOf } from '../client/cluster/kafkajs-broker.js'
import { kafkaTopic } from '../topology/existing.js'
import { topicOf } from '../topology/names.js'
import { addressOf, settingsFromUrl, type Settings } from '../options.js'

const { Kafka, logLevel, Partitioners } = kafkajs

const FOREIGN_PARTITIONS = 3
const POLL_MS = 100

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'order',
  'leases',
  'restart',
  'failover',
  'replay',
  'caps',
  'existing',
]

const NOTES = {
  stored: 'acks=all: on two brokers, or synced to the disk of one',
  order: 'Keyed partitions',
  'key-isolation': 'Until 10,000 of that key wait',
  retries: 'Delay topics',
  'dead-letters': 'A compacted topic',
  leases: "The group's session",
  delay: 'Delay topics',
  replay: "The group's offsets",
  caps: '`maxBytes` on events, in whole segments',
  transient: 'acks=1, and no commits',
  broadcast: 'A reader with no group',
  existing: 'A topic, and its consumer group',
}

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: 'kafkajs',
    textOnly: false,
    // A broker applies retention every five minutes by default.
    trimsLater: true,
    // A batch of one bare record takes 72 bytes more than its value, and 74 once the two lengths need another byte.
    maxRawBytes: settings.maxMessageBytes - (settings.maxMessageBytes > 2 ** 20 ? 74 : 72),
    sendRaw: async (channel, body) => send(await clientFor(settings), topicOf(channel), body),
    existing: async (kind, name) => foreignTopic(await clientFor(settings), kind, name),
    expire: async (channel) =>
      using((await clientFor(settings)).admin(), async (admin) => {
        const topic = topicOf(channel)
        await admin.deleteTopicRecords({ topic, partitions: await admin.fetchTopicOffsets(topic) })
      }),
  }
}

async function clientFor(settings: Settings): Promise<Client> {
  return new Kafka({
    brokers: settings.hosts.map(addressOf).map(({ host, port }) => `${host}:${port}`),
    ssl: await loadTls(settings.tls),
    sasl: saslOf(settings),
    connectionTimeout: settings.connectTimeoutMs,
    // With the default, kafkajs renews a short SASL session more often than a broker allows.
    reauthenticationThreshold: 1000,
    logLevel: logLevel.NOTHING,
  })
}

function send(client: Client, topic: string, body: Uint8Array): Promise<void> {
  return using(
    client.producer({ allowAutoTopicCreation: false, createPartitioner: Partitioners.DefaultPartitioner }),
    (producer) => producer.send({ topic, messages: [{ value: Buffer.from(body) }] }),
  )
}

async function foreignTopic(client: Client, kind: Channel['kind'], topic: string): Promise<ForeignResource> {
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

async function using<Part extends { connect(): Promise<void>; disconnect(): Promise<void> }>(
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
