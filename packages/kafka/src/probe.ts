import type { BrokerUrl, Probe } from '@waybill/core/transport'
import kafkajs, { type SASLOptions } from 'kafkajs'
import { topicOf } from './names.js'
import { addressOf, settingsFromUrl } from './options.js'

const { Kafka, logLevel, Partitioners } = kafkajs

const NATIVE = ['commands', 'events', 'stored', 'acknowledgement', 'order', 'leases', 'restart', 'failover']

const NOTES = {
  stored: 'acks=all, before the disk sync',
  order: 'Keyed partitions',
  'key-isolation': 'Until 10,000 of that key wait',
  retries: 'Delay topics',
  'dead-letters': 'A compacted topic',
  leases: "The group's session",
}

export function createProbe(url: BrokerUrl): Probe {
  const { brokers, tls, username, password, saslMechanism: mechanism, ...settings } = settingsFromUrl(url)
  const client = new Kafka({
    brokers: brokers.map(addressOf).map(({ host, port }) => `${host}:${port}`),
    ssl: tls,
    sasl: username === undefined ? undefined : ({ mechanism, username, password } as SASLOptions),
    connectionTimeout: settings.connectTimeoutMs,
    logLevel: logLevel.NOTHING,
  })
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: 'kafkajs',
    textOnly: false,
    // A batch of one bare record takes 72 bytes more than its value, and 74 once the two lengths need another byte.
    maxRawBytes: settings.maxMessageBytes - (settings.maxMessageBytes > 2 ** 20 ? 74 : 72),
    sendRaw: (channel, body) =>
      using(
        client.producer({ allowAutoTopicCreation: false, createPartitioner: Partitioners.DefaultPartitioner }),
        (producer) => producer.send({ topic: topicOf(channel), messages: [{ value: Buffer.from(body) }] }),
      ),
    expire: (channel) =>
      using(client.admin(), async (admin) => {
        const topic = topicOf(channel)
        await admin.deleteTopicRecords({ topic, partitions: await admin.fetchTopicOffsets(topic) })
      }),
  }
}

async function using<Client extends { connect(): Promise<void>; disconnect(): Promise<void> }>(
  client: Client,
  work: (client: Client) => Promise<unknown>,
): Promise<void> {
  try {
    await client.connect()
    await work(client)
  } finally {
    await client.disconnect()
  }
}
