/** What the tests of Kafka's delivery model share. Each file that imports it gets its own names, and clears them up. */
import { randomUUID } from 'node:crypto'
import { ignore, type Transport } from '@waybill/core/transport'
import kafkajs, { type Admin, type KafkaMessage, type Message } from 'kafkajs'
import { afterAll, describe, expect, onTestFinished, vi } from 'vitest'
import { createBus, transportFromUrl, type Bus } from 'waybill'
import { need } from '../../support/servers.js'

const urls = await need('kafka')
export const url = urls?.kafka ?? ''
export const suite = describe.runIf(urls)
export const namespace = `kafka-${randomUUID().slice(0, 8)}`
const client = new kafkajs.Kafka({
  brokers: [url.replace('kafka://', '')],
  connectionTimeout: 10_000,
  logLevel: kafkajs.logLevel.NOTHING,
})

const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
const isOurs = (name: string): boolean => name.startsWith(namespace)

afterAll(async () => {
  if (!urls) return
  await withAdmin(async (admin) => {
    await admin.deleteGroups(await groups()).catch(ignore)
    await admin.deleteTopics({ topics: (await admin.listTopics()).filter(isOurs), timeout: 30_000 })
  })
})

export async function started(register: (bus: Bus) => unknown = ignore, transport?: Transport): Promise<Bus> {
  const bus = createBus({ service: 'test', namespace, logger, transport: transport ?? (await transportFromUrl(url)) })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  register(bus)
  await bus.start()
  return bus
}

export async function withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = client.admin()
  await admin.connect()
  return work(admin).finally(() => admin.disconnect())
}

/** Sorted, since the broker's order changes as other tests add groups. */
export async function groups(): Promise<string[]> {
  const listed = await withAdmin((admin) => admin.listGroups())
  return listed.groups
    .map(({ groupId }) => groupId)
    .filter(isOurs)
    .sort()
}

/** A topic that someone else made. Returns its name. */
export async function foreignTopic(numPartitions: number, config: Record<string, string> = {}): Promise<string> {
  const topic = `${namespace}.foreign.${randomUUID().slice(0, 8)}`
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
  await withAdmin(async (admin) => {
    await admin.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false })
    await eventually(() => admin.fetchTopicOffsets(topic))
  })
  return topic
}

export async function configOf(name: string): Promise<Record<string, string>> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name }]
  const described = await withAdmin((admin) => admin.describeConfigs({ includeSynonyms: false, resources }))
  return Object.fromEntries(described.resources[0]?.configEntries.map((it) => [it.configName, it.configValue]) ?? [])
}

/** How many records were ever written to each partition. */
export async function endsOf(topic: string): Promise<number[]> {
  const offsets = await withAdmin((admin) => admin.fetchTopicOffsets(topic))
  return offsets.sort((a, b) => a.partition - b.partition).map(({ high }) => Number(high))
}

export async function produce(topic: string, messages: Message[]): Promise<void> {
  const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
  await producer.connect()
  await producer.send({ topic, messages }).finally(() => producer.disconnect())
}

/** A bare consumer, which has joined its group and commits what it has read. */
export async function legacyConsumer(
  topic: string,
  groupId: string,
): Promise<{ read: KafkaMessage[]; stop: () => Promise<void> }> {
  const read: KafkaMessage[] = []
  const consumer = client.consumer({ groupId, maxWaitTimeInMs: 50 })
  const stop = (): Promise<void> => consumer.disconnect()
  onTestFinished(stop)
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage: ({ message }) => Promise.resolve(void read.push(message)) })
  return { read, stop }
}

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 30_000, interval: 20 })
}

/** Waits until `seen` holds these numbers, in any order. */
export function sees(seen: readonly number[], expected: readonly number[]): Promise<void> {
  return eventually(() => expect(seen.toSorted((a, b) => a - b)).toEqual(expected))
}
