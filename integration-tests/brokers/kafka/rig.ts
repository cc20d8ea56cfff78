/** What the Kafka tests share. Each file that imports it gets its own names, and clears them up. */
import { randomUUID } from 'node:crypto'
import { channelOf, ignore, subscriptionOf, type Transport } from '@waybill/core/internal'
import kafkajs, {
  type Admin,
  type FetchOffsetsPartition,
  type KafkaMessage,
  type Message,
  type Producer,
} from 'kafkajs'
import { afterAll, describe, expect, type TestContext } from 'vitest'
import {
  command,
  createBus,
  transportFromUrl,
  type Bus,
  type CommandContract,
  type Contract,
  type DeadLetter,
} from 'waybill'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { z } from 'zod'
import { silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'

const urls = await need('kafka')
export const url = urls?.kafka ?? ''
export const suite = describe.runIf(urls)
export const namespace = `kafka-${randomUUID().slice(0, 8)}`
/** Connected only while it is needed, because its timers would spoil the tests that count timers. */
export const kafkajsClient = new kafkajs.Kafka({
  brokers: [url.replace('kafka://', '')],
  connectionTimeout: 10_000,
  logLevel: kafkajs.logLevel.NOTHING,
})

export const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })

type TestCommand = CommandContract<z.input<typeof schema>, z.output<typeof schema>>

const isOurs = (name: string): boolean => name.startsWith(namespace)

// Load the adapter now. Otherwise the first `start()` would import it within its time limit for connecting.
if (urls) await transportFromUrl(url)

afterAll(async () => {
  if (!urls) return
  await withAdmin(async (admin) => {
    await admin.deleteGroups(await groups()).catch(ignore)
    await admin.deleteTopics({ topics: (await admin.listTopics()).filter(isOurs), timeout: 30_000 })
  })
})

/** A name that no other test has. */
export function fresh(): string {
  return randomUUID().slice(0, 8)
}

export function unorderedCommand(): TestCommand {
  return command(fresh(), { schema, partitions: 1 })
}

export function orderedCommand(partitions = 1): TestCommand {
  return command(fresh(), { schema, orderBy: ({ key }) => key, partitions })
}

export function topicOf(contract: Contract): string {
  return channelOf(contract, namespace).name
}

export function groupOf(contract: Contract): string {
  return subscriptionOf(contract, namespace, 'test').name
}

/** `range(3)` is 0, 1, 2, and `range(1, 3)` is 1, 2. */
export function range(first: number, second?: number): number[] {
  const [from, to] = second === undefined ? [0, first] : [first, second]
  return Array.from({ length: to - from }, (_, n) => from + n)
}

/** A record as another client would write it. */
export function raw(n: number): Message {
  return { value: JSON.stringify({ n }) }
}

export interface BusSetup {
  /** Default: the lab's shared broker. */
  readonly transport?: Transport | Promise<Transport>
  readonly sends?: Contract[]
  readonly provision?: boolean
}

interface ObservedBus {
  readonly bus: Bus
  readonly gaps: string[]
  /** What it has logged as a warning or an error. */
  readonly warnings: string[]
}

/** A bus that is not started yet, and stops with the test. */
export async function busOf({ onTestFinished }: TestContext, setup: BusSetup): Promise<ObservedBus> {
  const [gaps, warnings]: [string[], string[]] = [[], []]
  const warn = (_: object, message: string): void => void warnings.push(message)
  const logger = { ...silentLogger, warn, error: warn }
  const transport = await (setup.transport ?? transportFromUrl(url))
  const bus = createBus({ service: 'test', namespace, logger, ...setup, transport })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  bus.on('gap', ({ detail }) => void gaps.push(detail))
  return { bus, gaps, warnings }
}

export async function started(
  t: TestContext,
  register: (bus: Bus) => unknown = ignore,
  transport?: BusSetup['transport'],
): Promise<Bus> {
  const { bus } = await busOf(t, { transport })
  register(bus)
  await bus.start()
  return bus
}

/** Returns a function that starts buses on the broker at `brokerUrl`. */
export function workers(t: TestContext, brokerUrl: string) {
  return async (
    register: (bus: Bus) => unknown = ignore,
    options: Partial<KafkaOptions> = {},
  ): Promise<ObservedBus> => {
    const observed = await busOf(t, { transport: kafka({ hosts: [new URL(brokerUrl).host], ...options }) })
    register(observed.bus)
    await observed.bus.start()
    return observed
  }
}

export async function deadLettersOf(bus: Bus, contract: Contract): Promise<DeadLetter[]> {
  const letters = []
  for await (const letter of bus.deadLetters(contract).list()) letters.push(letter)
  return letters
}

/** The group's commit in partition 0 of the contract's topic. */
export async function commitOf(contract: Contract): Promise<FetchOffsetsPartition | undefined> {
  const [topic] = await withAdmin((admin) =>
    admin.fetchOffsets({ groupId: groupOf(contract), topics: [topicOf(contract)] }),
  )
  return topic?.partitions[0]
}

export async function withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafkajsClient.admin()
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

/** Creates a topic as an operator would, and returns its name. */
export async function createTopic(
  topic: string,
  numPartitions: number,
  config: Record<string, string> = {},
): Promise<string> {
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
  await withAdmin(async (admin) => {
    await admin.createTopics({
      topics: [{ topic, numPartitions, configEntries }],
      waitForLeaders: false,
      timeout: 30_000,
    })
    await eventually(() => admin.fetchTopicOffsets(topic))
  })
  return topic
}

/** A topic whose name is not Waybill's. */
export function foreignTopic(numPartitions: number, config: Record<string, string> = {}): Promise<string> {
  return createTopic(`${namespace}.foreign.${fresh()}`, numPartitions, config)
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

export async function withProducer(
  work: (producer: Producer) => Promise<unknown>,
  transactionalId?: string,
): Promise<void> {
  const producer = kafkajsClient.producer({
    transactionalId,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  })
  await producer.connect()
  await work(producer).finally(() => producer.disconnect())
}

export function produce(topic: string, messages: Message[]): Promise<void> {
  return withProducer((producer) => producer.send({ topic, messages }))
}

/** A bare consumer, which has joined its group and commits what it has read. */
export async function legacyConsumer(
  { onTestFinished }: TestContext,
  topic: string,
  groupId: string,
): Promise<{ read: KafkaMessage[]; stop: () => Promise<void> }> {
  const read: KafkaMessage[] = []
  const consumer = kafkajsClient.consumer({ groupId, maxWaitTimeInMs: 50 })
  const stop = (): Promise<void> => consumer.disconnect()
  onTestFinished(stop)
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage: ({ message }) => Promise.resolve(void read.push(message)) })
  return { read, stop }
}

/** Waits until `seen` holds these numbers, in any order. */
export function sees(seen: readonly number[], expected: readonly number[]): Promise<void> {
  return eventually(() => expect(seen.toSorted((a, b) => a - b)).toEqual(expected))
}
