import type { BrokerUrl, Probe } from '@waybill/core/transport'
import kafkajs, { type SASLOptions } from 'kafkajs'
import { topicOf } from './names.js'
import { addressOf, settingsFromUrl } from './options.js'

const { Kafka, logLevel, Partitioners } = kafkajs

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
