import kafkajs, { type Consumer, type ICustomPartitioner, type Kafka, type KafkaConfig } from 'kafkajs'
import type { Trial } from '../../trial/trial.js'

/** The default partition count of a contract. */
export const PARTITIONS = 6
export const ALL_REPLICAS = -1

/** A fetch returns at its first byte, so this only keeps a consumer from taking five seconds to disconnect. */
export const FETCH_WAIT = { maxWaitTimeInMs: 200 }

export function configOf({ url }: Trial): KafkaConfig & { brokers: string[] } {
  return { brokers: [new URL(url).host], logLevel: kafkajs.logLevel.NOTHING }
}

/** Creates the trial's topic. Its consumer group must be named `group`. */
export async function createTopic(trial: Trial, group = trial.name): Promise<Kafka> {
  const kafka = new kafkajs.Kafka(configOf(trial))
  const admin = kafka.admin()
  await admin.connect()
  trial.defer(() => admin.disconnect())
  // As Waybill creates its topics: with one replica, a durable topic syncs before it confirms.
  const { brokers } = await admin.describeCluster()
  const configEntries = [
    { name: 'message.timestamp.type', value: 'LogAppendTime' },
    ...(brokers.length < 3 ? [{ name: 'flush.messages', value: '1' }] : []),
  ]
  await admin.createTopics({ topics: [{ topic: trial.name, numPartitions: PARTITIONS, configEntries }] })
  trial.defer(() => admin.deleteTopics({ topics: [trial.name] }))
  trial.defer(() => admin.deleteGroups([group]))
  return kafka
}

export async function subscribe(trial: Trial, kafka: Kafka): Promise<Consumer> {
  const consumer = kafka.consumer({ groupId: trial.name, ...FETCH_WAIT })
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    if (!payload.restart) trial.fail(payload.error)
  })
  await consumer.connect()
  trial.defer(() => consumer.disconnect())
  await consumer.subscribe({ topic: trial.name, fromBeginning: true })
  return consumer
}

/** Obeys a message's `partition`, and does no other work. */
export const chosenPartition: ICustomPartitioner =
  () =>
  ({ message }) =>
    message.partition ?? 0

/** Puts each batch whole on the next partition, as the Java client does with records that have no key. */
export function stickyPartitions(): <T extends { partition?: number }>(batch: T[]) => T[] {
  let batches = 0
  return (batch) => {
    const partition = batches++ % PARTITIONS
    for (const message of batch) message.partition = partition
    return batch
  }
}
