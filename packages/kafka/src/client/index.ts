/**
 * A Kafka client on top of kafkajs's protocol layer. This file is its only entry, and the client imports nothing from
 * outside its folder. docs/contributing/kafka.md says why kafkajs's own producer and consumer are not used.
 */
export { KafkaClient } from './kafka-client.js'
export type { ClientConfig, ClientRuntime, KafkajsConfig } from './config.js'
export {
  ClientError,
  Code,
  errorFor,
  hasCode,
  ignoreCodes,
  isRebalance,
  isRetriable,
  noLeaderError,
  SocketError,
  throwOnError,
} from './errors.js'

export type { CreateTopicResult, TopicLayout } from './admin.js'

export { notStored, unconfirmed, type ProduceResult } from './producer/produce-results.js'
export type { ProducerRecord } from './producer/topic-producer.js'
export { sizeOf, type OutgoingRecord } from './protocol/batch-writer.js'

export type { BrokerFetcher } from './fetching/broker-fetcher.js'
export { DecompressionBudget } from './fetching/decompression-budget.js'
export {
  divergenceOf,
  fingerprintBefore,
  fingerprintOf,
  type BatchFingerprint,
  type Divergence,
} from './fetching/divergence.js'
export type { LogReader } from './fetching/log-reader.js'
export { RecordBuffer } from './fetching/record-buffer.js'
export { splitBatches, type Batch, type FetchedLog, type LogRecord } from './protocol/batch-reader.js'
export type { FetchedPartition } from './protocol/broker.js'

export type { Assignment, MemberSubscription, TopicPartitions } from './group/assignor.js'
export type { GroupMember } from './group/group-member.js'
export { OFFSETS_TOPIC, type CommittedOffset } from './group/offsets.js'
