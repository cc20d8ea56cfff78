import type { Address, ClientConfig, ClientRuntime } from '../config.js'
import { Code, hasCode, ignoreCodes, isRetriable, noLeaderError, throwOnError } from '../errors.js'
import type { Broker, Metadata, PartitionMetadata } from '../protocol/broker.js'
import { BrokerConnection, type RequestSender } from './broker-connection.js'
import { Coordinators, type CoordinatorTraffic } from './coordinators.js'
import type { Dialer } from './dialer.js'
import { MetadataConnection } from './metadata-connection.js'

const LEADERS_MAX_AGE_MS = 60_000
/** A little less, so that the next broker has taken over by the time of a refresh. */
const METADATA_TURN_MS = 55_000
const RETRY_DELAY_MS = { min: 50, max: 1000 }
/** The controller confirms a topic at once, and a broker then sets up the logs of one topic after another. */
const TOPIC_SET_UP_MS = 250
const NOT_SET_UP = [Code.UNKNOWN_TOPIC_OR_PARTITION, Code.LEADER_NOT_AVAILABLE, Code.NOT_LEADER_OR_FOLLOWER]

/** The node that leads each partition of a topic, or -1 while there is none. */
type Leaders = readonly number[]

interface CachedTopic {
  readonly at: number
  readonly partitions: Promise<readonly PartitionMetadata[]>
  readonly leaders: Promise<Leaders>
}

/** Knows which brokers there are and what they lead, and makes lines to them. */
export class Cluster {
  readonly config: ClientConfig
  readonly runtime: ClientRuntime
  private readonly nodes = new Map<number, Address>()
  private readonly produceConnections = new Map<number, RequestSender>()
  private readonly lookUpConnections = new Map<number, RequestSender>()
  private readonly cached = new Map<string, CachedTopic>()
  private readonly metadataConnection: MetadataConnection
  private readonly coordinators: Coordinators
  /** Until then, the brokers may be working through the changes to topics that this client has asked for. */
  private settlingUntil = -Infinity

  constructor(private readonly dialer: Dialer) {
    this.config = dialer.config
    this.runtime = dialer.runtime
    this.metadataConnection = new MetadataConnection(dialer)
    this.coordinators = new Coordinators(this.metadataConnection, dialer)
  }

  /** Makes a request that any broker can answer, of the first one that can be reached. */
  requestAny<T>(request: (broker: Broker) => Promise<T>): Promise<T> {
    return this.metadataConnection.request(request)
  }

  /** Under KRaft any broker forwards such a request. Under ZooKeeper only the controller takes it. */
  async requestController<T>(topic: string, request: (broker: Broker) => Promise<T>): Promise<T> {
    const response = await this.lookUpConnectionTo((await this.metadata(topic)).controllerId).request(request)
    this.metadataConnection.postponeRotation()
    this.settlingUntil = Math.max(this.settlingUntil, this.runtime.clock.monotonic()) + TOPIC_SET_UP_MS
    return response
  }

  /** A line of the caller's own to a node. */
  connectionTo(node: number, signal: AbortSignal): BrokerConnection {
    const locate = (): Address => {
      const address = this.nodes.get(node)
      if (address === undefined) throw new Error(`Kafka's metadata name no broker ${node}`)
      return address
    }
    return new BrokerConnection(locate, this.dialer, signal)
  }

  /** Follows the group's coordinator, over sockets that other groups share. */
  coordinatorOf(groupId: string, signal: AbortSignal, traffic: CoordinatorTraffic = 'offsets'): RequestSender {
    return this.coordinators.of(groupId, traffic, signal)
  }

  /** The line to a node for requests that do not wait. */
  private lookUpConnectionTo(node: number): RequestSender {
    let connection = this.lookUpConnections.get(node)
    if (connection === undefined)
      this.lookUpConnections.set(node, (connection = this.connectionTo(node, this.runtime.signal)))
    return connection
  }

  /** The line to a node for sends. Nothing else uses it, so a quota on sends holds back nothing else. */
  produceConnectionTo(node: number): RequestSender {
    let connection = this.produceConnections.get(node)
    if (connection === undefined)
      this.produceConnections.set(node, (connection = this.connectionTo(node, this.runtime.signal)))
    return connection
  }

  /** Asks about one topic at a time, so that a deleted one harms no other. */
  async metadata(topic: string): Promise<Metadata> {
    const metadata = await this.requestAny((broker) => broker.metadata([topic]))
    if (metadata.brokers.length > 0) this.metadataConnection.nodes = metadata.brokers
    // No address is dropped, since a broker with old metadata may not know of a leader.
    for (const { nodeId, host, port } of metadata.brokers) this.nodes.set(nodeId, { host, port })
    return metadata
  }

  /** Asks afresh. Rejects if the topic does not exist. */
  async lookUp(topic: string): Promise<Leaders> {
    return (await this.describe(topic)).map(({ leader }) => leader)
  }

  /** Asks one broker afresh. */
  async exists(topic: string): Promise<boolean> {
    return (await this.lookUp(topic).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))) !== undefined
  }

  /** Whether a topic is missing, by the word of two brokers where there are two. One alone may be behind. */
  async isMissing(topic: string): Promise<boolean> {
    if (await this.exists(topic)) return false
    await this.metadataConnection.rotate()
    return !(await this.exists(topic))
  }

  /** Asks afresh, and makes `leadersOf` agree. */
  async countPartitions(topic: string): Promise<number> {
    this.expire(topic)
    return (await this.retry(() => this.leadersOf(topic))).length
  }

  /** As `lookUp`, but from memory until someone calls `forget`. */
  leadersOf(topic: string): Promise<Leaders> {
    const now = this.runtime.clock.monotonic()
    const cached = this.cached.get(topic)
    this.metadataConnection.rotateAfter(METADATA_TURN_MS)
    if (cached !== undefined && now - cached.at < LEADERS_MAX_AGE_MS) return cached.leaders
    const partitions = Promise.all([this.describe(topic), cached?.partitions]).then(([fresh, previous]) =>
      newest(fresh, previous),
    )
    const leaders = partitions.then((all) => all.map(({ leader }) => leader))
    leaders.catch(() => this.forget(topic))
    this.cached.set(topic, { at: now, partitions, leaders })
    return leaders
  }

  /** Makes the next `leadersOf` ask afresh. */
  expire(topic: string): void {
    this.cached.delete(topic)
  }

  /** Call when what `leadersOf` said has not worked out. Another broker is asked from then on. */
  forget(topic: string): void {
    if (this.cached.delete(topic)) this.metadataConnection.rotateSoon()
  }

  /** Makes a request of a partition's leader, on `lineFor` that node. */
  async requestLeader<T>(
    topic: string,
    partition: number,
    request: (broker: Broker) => Promise<T>,
    connectionFor = (node: number): RequestSender => this.lookUpConnectionTo(node),
  ): Promise<T> {
    try {
      const node = (await this.leadersOf(topic))[partition] ?? -1
      if (node < 0) throw noLeaderError(topic, partition)
      return await connectionFor(node).request(request)
    } catch (error) {
      this.forget(topic)
      throw error
    }
  }

  /**
   * Tries again for up to `requestTimeoutMs`, and longer after many changes to topics: news of a topic or a coordinator
   * takes a moment to reach every broker.
   */
  retry<T>(work: () => Promise<T>, when: (error: unknown) => boolean = isRetriable): Promise<T> {
    const startedAt = this.runtime.clock.monotonic()
    const extraMs = (error: unknown): number =>
      hasCode(error, ...NOT_SET_UP) ? Math.max(0, this.settlingUntil - startedAt) : 0
    return this.runtime.retry(work, {
      when,
      timeoutMs: (error) => this.config.requestTimeoutMs + extraMs(error),
      // Hundreds may be waiting for a broker that is busy, so the longer a wait lasts, the less often it asks.
      backoff: (_, elapsedMs) => Math.min(RETRY_DELAY_MS.max, Math.max(RETRY_DELAY_MS.min, elapsedMs / 10)),
    })
  }

  private async describe(topic: string): Promise<PartitionMetadata[]> {
    const partitions: PartitionMetadata[] = []
    for (const { topicErrorCode, partitionMetadata } of (await this.metadata(topic)).topicMetadata) {
      throwOnError(topicErrorCode, `topic ${topic}`)
      for (const partition of partitionMetadata) partitions[partition.partitionId] = partition
    }
    return partitions
  }
}

/**
 * A former leader that is cut off from its controller still names itself, and answers fetches with nothing. So a leader
 * that has given no error yields only to one of a later epoch. After an error any answer counts, because a topic that
 * is created again starts its epochs again.
 */
function newest(fresh: readonly PartitionMetadata[], previous: readonly PartitionMetadata[] = []): PartitionMetadata[] {
  return fresh.map((partition, index) => {
    const cached = previous[index]
    return cached !== undefined && cached.leaderEpoch > partition.leaderEpoch ? cached : partition
  })
}
