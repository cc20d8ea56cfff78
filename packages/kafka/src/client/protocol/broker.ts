/** The types of the internal kafkajs objects that the client uses. They are written by hand, for the pinned version. */
import type { Address } from '../config.js'

export const READ_COMMITTED = 1

type ByTopic<Entry> = { topic: string; partitions: Entry[] }[]

interface Member {
  groupId: string
  memberId: string
}

export interface Metadata {
  brokers: (Address & { nodeId: number })[]
  controllerId: number
  topicMetadata: { topicErrorCode: number; topic: string; partitionMetadata: PartitionMetadata[] }[]
}

export interface PartitionMetadata {
  partitionId: number
  leader: number
  leaderEpoch: number
  replicas: number[]
}

export interface JoinResponse {
  errorCode: number
  generationId: number
  memberId: string
  members: { memberId: string; memberMetadata: Buffer }[]
}

export interface PartitionRequest {
  readonly topic: string
  readonly partition: number
  readonly from: number
  readonly maxBytes: number
}

export interface FetchRequest {
  readonly maxWaitTime: number
  readonly maxBytes: number
  readonly partitions: readonly PartitionRequest[]
}

export interface FetchResponse {
  readonly errorCode: number
  readonly clientSideThrottleTime: number
  readonly topics: ByTopic<FetchedPartition>
}

export interface FetchedPartition {
  readonly partition: number
  readonly errorCode: number
  readonly highWatermark: number
  readonly logStart: number
  readonly aborted: readonly { readonly producerId: bigint; readonly firstOffset: number }[]
  /** Record batches as the log holds them. The last may be cut short. */
  readonly log: Buffer
}

/**
 * One method for each request of Kafka's protocol. Where the result has an error code, the caller must check it. Other
 * methods reject.
 */
export interface Broker {
  readonly versions: Partial<Record<number, { minVersion: number; maxVersion: number }>>
  connect(): Promise<void>
  /** The cheapest request that needs credentials. */
  ping(): Promise<unknown>
  /** An empty list means every topic. */
  metadata(topics: [string] | []): Promise<Metadata>
  /** No id: the broker does not know the topic, or gives topics no ids. */
  topicId(topic: string): Promise<{ id?: string | undefined }>
  /** Without a transactional id, any broker answers. */
  initProducerId(request: {
    transactionalId: null
    transactionTimeout: number
  }): Promise<{ producerId: string; producerEpoch: number }>
  /** With one encoded batch for each partition. */
  produce(request: {
    topic: string
    acks: 'all' | 'leader'
    timeoutMs: number
    batches: { partition: number; batch: Buffer }[]
  }): Promise<{ topics: { partitions: { partition: number; errorCode: number }[] }[] }>
  /** As a `read_committed` reader. */
  fetch(request: FetchRequest): Promise<FetchResponse>
  listOffsets(request: {
    isolationLevel: number
    topics: ByTopic<{ partition: number; timestamp: number }>
  }): Promise<{ responses: ByTopic<{ partition: number; offset: string }> }>
  findGroupCoordinator(request: {
    groupId: string
    coordinatorType: 0
  }): Promise<{ errorCode: number; coordinator: Address }>
  joinGroup(
    request: Member & {
      sessionTimeout: number
      rebalanceTimeout: number
      groupProtocols: { name: string; metadata: Buffer }[]
    },
  ): Promise<JoinResponse>
  syncGroup(
    request: Member & { generationId: number; groupAssignment: { memberId: string; memberAssignment: Buffer }[] },
  ): Promise<{ memberAssignment: Buffer }>
  heartbeat(request: Member & { groupGenerationId: number }): Promise<unknown>
  leaveGroup(request: Member): Promise<unknown>
  offsetCommit(
    request: Member & {
      groupGenerationId: number
      topics: ByTopic<{ partition: number; offset: number; metadata: string | null }>
    },
  ): Promise<unknown>
  offsetFetch(request: {
    groupId: string
    topics: ByTopic<{ partition: number }>
  }): Promise<{ responses: ByTopic<{ partition: number; offset: string; metadata: string | null }> }>
  deleteRecords(request: { timeout: number; topics: ByTopic<{ partition: number; offset: number }> }): Promise<unknown>
  /** The groups that this broker coordinates, without those that the account may not describe. */
  listGroups(): Promise<{ groups: { groupId: string }[] }>
  deleteGroups(groupIds: string[]): Promise<{ results: { errorCode: number }[] }>
  createTopics(request: {
    timeout: number
    validateOnly: boolean
    topics: {
      topic: string
      numPartitions: number
      replicationFactor: number
      configEntries: { name: string; value: string }[]
    }[]
  }): Promise<{ topicErrors: { errorCode: number; errorMessage: string | null }[] }>
  createPartitions(request: { timeout: number; topicPartitions: { topic: string; count: number }[] }): Promise<unknown>
  deleteTopics(request: { timeout: number; topics: string[] }): Promise<unknown>
  describeConfigs(request: {
    resources: { type: number; name: string }[]
  }): Promise<{ resources: { configEntries: { configName: string; configValue: string | null }[] }[] }>
}

export interface Exchange {
  request: { apiName: string; apiKey: number; apiVersion: number; encode(): unknown }
  response: { decode(payload: Buffer): unknown; parse(decoded: unknown): unknown }
}

export interface KafkajsPool {
  pool: [KafkajsConnection, KafkajsConnection]
  send(exchange: Exchange): Promise<unknown>
}

export interface KafkajsConnection {
  /** The length of the SASL session, in milliseconds. 0 if it has no end. */
  readonly sessionLifetime: { toNumber(): number }
  send(exchange: Exchange): Promise<unknown>
  requestQueue: { pending: unknown[]; scheduleCheckPendingRequests(): void }
}
