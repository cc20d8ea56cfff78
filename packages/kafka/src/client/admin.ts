import type { Cluster } from './cluster/cluster.js'
import { Code, errorFor, hasCode, ignoreCodes, isRetriable, noLeaderError, throwOnError } from './errors.js'
import { startsWithBatch, type BatchFingerprint } from './fetching/divergence.js'
import { fetchOne } from './fetching/log-reader.js'
import { commitOffsets, fetchOffsets, OFFSETS_TOPIC, type CommittedOffset } from './group/offsets.js'
import type { Broker } from './protocol/broker.js'

const TOPIC_RESOURCE = 2
const DELETE_RECORDS_API = 21
/** How a commit says that it comes from outside the group. */
const NO_MEMBER = { memberId: '', groupGenerationId: -1 }

interface NewTopic {
  readonly name: string
  readonly partitions: number
  readonly replicas: number
  readonly config: Readonly<Record<string, string>>
  /** Makes the request a dry run. */
  readonly validateOnly: boolean
}

export interface CreateTopicResult {
  readonly errorCode: number
  readonly errorMessage?: string | null
}

export interface TopicLayout {
  readonly partitions: number
  /** The replica count of the partition that has the fewest. */
  readonly replicas: number
  /** How many brokers are up. */
  readonly brokers: number
}

/** Creates, describes and deletes topics, and reads and moves the offsets of groups. */
export class Admin {
  constructor(private readonly cluster: Cluster) {}

  /** Rejects if the topic does not exist. */
  async describeTopic(name: string): Promise<TopicLayout> {
    const { brokers, topicMetadata } = await this.cluster.metadata(name)
    for (const { topicErrorCode } of topicMetadata) throwOnError(topicErrorCode, `topic ${name}`)
    const partitions = topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata)
    const replicas = Math.min(...partitions.map((partition) => partition.replicas.length))
    return { partitions: partitions.length, replicas, brokers: brokers.length }
  }

  /** Leaves out the settings whose value Kafka does not show. */
  async topicConfig(name: string): Promise<ReadonlyMap<string, string>> {
    const { resources } = await this.cluster.requestAny((broker) =>
      broker.describeConfigs({ resources: [{ type: TOPIC_RESOURCE, name }] }),
    )
    const entries = resources[0]?.configEntries ?? []
    return new Map(
      entries.flatMap(({ configName, configValue }) => (configValue === null ? [] : [[configName, configValue]])),
    )
  }

  /** Also counts brokers that are down. Metadata list only those that are up, but a topic's replicas name the others. */
  async countBrokers(): Promise<number> {
    const { cluster } = this
    let metadata = await cluster.metadata(OFFSETS_TOPIC)
    if (metadata.topicMetadata[0]?.topicErrorCode !== 0) {
      metadata = await cluster.requestAny((broker) => broker.metadata([]))
    }
    const partitions = metadata.topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata)
    const ids = [...metadata.brokers.map(({ nodeId }) => nodeId), ...partitions.flatMap(({ replicas }) => replicas)]
    return Math.max(1, new Set(ids).size)
  }

  /** Resolves with the controller's result, also when that is a refusal. Retriable errors are retried. */
  createTopic({ name, partitions, replicas, config, validateOnly }: NewTopic): Promise<CreateTopicResult> {
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
    const topics = [{ topic: name, numPartitions: partitions, replicationFactor: replicas, configEntries }]
    return this.cluster.retry(async () => {
      const { topicErrors } = await this.cluster.requestController(name, (broker) =>
        broker.createTopics({ topics, timeout: this.controllerTimeoutMs, validateOnly }),
      )
      const [result = { errorCode: 0 }] = topicErrors
      const error = result.errorCode === 0 ? undefined : errorFor(result.errorCode, `topic ${name}`)
      if (error !== undefined && isRetriable(error)) throw error
      return result
    })
  }

  /** Grows a topic to `count` partitions. Resolves also if it has that many already. */
  async createPartitions(topic: string, count: number): Promise<void> {
    const request = { topicPartitions: [{ topic, count }], timeout: this.controllerTimeoutMs }
    await this.cluster.retry(() =>
      this.cluster
        .requestController(topic, (broker) => broker.createPartitions(request))
        .catch(ignoreCodes(Code.INVALID_PARTITIONS)),
    )
  }

  /** Resolves when the metadata no longer list the topic. */
  async deleteTopic(name: string): Promise<void> {
    const { cluster } = this
    const request = { topics: [name], timeout: this.controllerTimeoutMs }
    await cluster.retry(() =>
      cluster
        .requestController(name, (broker) => broker.deleteTopics(request))
        .catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION)),
    )
    cluster.forget(name)
    await cluster.untilApplied(async () => {
      if (await cluster.exists(name)) throw new Error(`Kafka still lists the deleted topic ${name}`)
    })
  }

  /**
   * Deletes a partition's records before `offset`, but only if its log still holds the batch of `fingerprint`. In a log
   * that has diverged, the same offsets belong to other records.
   */
  deleteRecords(
    topic: string,
    partition: number,
    offset: number,
    fingerprint: BatchFingerprint,
  ): Promise<'deleted' | 'unverified' | 'forbidden'> {
    // The check and the deletion share one socket, so that the broker cannot restart between them.
    return this.cluster.requestLeader(topic, partition, async (broker) => {
      const fetched = await fetchOne(broker, { topic, partition, from: fingerprint.next - 1, maxBytes: 1 })
      if (fetched === undefined || !startsWithBatch(fetched, fingerprint)) return 'unverified'
      return (await deleteBefore(broker, topic, partition, offset)) ? 'deleted' : 'forbidden'
    })
  }

  /** Whether this account may delete records of the topic. It deletes nothing. */
  mayDeleteRecords(topic: string): Promise<boolean> {
    const { cluster } = this
    return cluster.retry(() => cluster.requestLeader(topic, 0, (broker) => deleteBefore(broker, topic, 0, 0)))
  }

  /** The names of all topics that the account may describe. The response is large on a large cluster. */
  async listTopics(): Promise<string[]> {
    const { cluster } = this
    const { topicMetadata } = await cluster.retry(() => cluster.requestAny((broker) => broker.metadata([])))
    return topicMetadata.map(({ topic }) => topic)
  }

  /**
   * The groups that the account may describe, and the brokers that named them. Each broker knows only the groups that it
   * coordinates, so this rejects if one does not answer, or if some groups are seen to have no coordinator.
   */
  listGroups(): Promise<{ groups: string[]; brokers: number[] }> {
    const { cluster } = this
    return cluster.retry(async () => {
      const metadata = await cluster.metadata(OFFSETS_TOPIC)
      const brokers = metadata.brokers.map(({ nodeId }) => nodeId).sort((a, b) => a - b)
      if (brokers.length === 0) throw errorFor(Code.BROKER_NOT_AVAILABLE, 'the metadata name no broker')
      const partitions = metadata.topicMetadata.flatMap(({ partitionMetadata }) => partitionMetadata)
      const leaderless = partitions.find(({ leader }) => !brokers.includes(leader))
      if (leaderless !== undefined) throw noLeaderError(OFFSETS_TOPIC, leaderless.partitionId)
      const lists = await Promise.all(
        brokers.map((node) => cluster.lookUpConnectionTo(node).request((broker) => broker.listGroups())),
      )
      return { groups: lists.flatMap(({ groups }) => groups.map(({ groupId }) => groupId)), brokers }
    })
  }

  /** All that a group has committed. */
  async groupOffsets(groupId: string): Promise<CommittedOffset[]> {
    const offsets = await this.requestCoordinator(groupId, (broker) => fetchOffsets(broker, groupId, []))
    return offsets.filter(({ offset }) => offset >= 0)
  }

  /** Commits for a group from outside. `active`: the group has members, so Kafka has refused the commit. */
  async setGroupOffsets(groupId: string, offsets: readonly CommittedOffset[]): Promise<'done' | 'active'> {
    try {
      await this.requestCoordinator(groupId, (broker) => commitOffsets(broker, { groupId, ...NO_MEMBER }, offsets))
      return 'done'
    } catch (error) {
      if (hasCode(error, Code.UNKNOWN_MEMBER_ID)) return 'active'
      throw error
    }
  }

  /** Waits a while for the group's last members to leave. Resolves also if there is no such group. */
  async deleteGroup(groupId: string): Promise<void> {
    const remove = async (broker: Broker): Promise<void> => {
      const { results } = await broker.deleteGroups([groupId])
      for (const { errorCode } of results) throwOnError(errorCode, `group ${groupId}`)
    }
    await this.cluster
      .retry(
        () => this.requestCoordinator(groupId, remove),
        (error) => hasCode(error, Code.NON_EMPTY_GROUP),
      )
      .catch(ignoreCodes(Code.GROUP_ID_NOT_FOUND))
  }

  /** Half of a request's time limit, so that there is time for another attempt after the controller has given up. */
  private get controllerTimeoutMs(): number {
    return Math.ceil(this.cluster.config.requestTimeoutMs / 2)
  }

  /** Retries, because a new cluster sets up its coordinators only when the first group asks for one. */
  private async requestCoordinator<T>(groupId: string, request: (broker: Broker) => Promise<T>): Promise<T> {
    const { runtime } = this.cluster
    const life = runtime.lifetime(runtime.signal)
    const coordinator = this.cluster.coordinatorOf(groupId, life.signal)
    try {
      return await this.cluster.retry(() => coordinator.request(request))
    } finally {
      life.abort()
    }
  }
}

/** Returns false if the broker forbids the deletion. */
async function deleteBefore(broker: Broker, topic: string, partition: number, offset: number): Promise<boolean> {
  if (broker.versions[DELETE_RECORDS_API] === undefined) return false
  try {
    // The leader deletes at once. Waiting for its followers would hold up the socket's other requests.
    await broker
      .deleteRecords({ topics: [{ topic, partitions: [{ partition, offset }] }], timeout: 0 })
      .catch((error: unknown) => {
        throw (error as { partitions?: { error: unknown }[] }).partitions?.[0]?.error ?? error
      })
      .catch(ignoreCodes(Code.REQUEST_TIMED_OUT))
    return true
  } catch (error) {
    if (hasCode(error, Code.TOPIC_AUTHORIZATION_FAILED, Code.POLICY_VIOLATION)) return false
    throw error
  }
}
