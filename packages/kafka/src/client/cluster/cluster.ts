import type { Address, ClientConfig, ClientRuntime } from '../config.js'
import { Code, hasCode, ignoreCodes, isRetriable, noLeaderError, throwOnError } from '../errors.js'
import type { Broker, Metadata, PartitionMetadata } from '../protocol/broker.js'
import { BrokerConnection, type RequestSender } from './broker-connection.js'
import { Coordinators, type CoordinatorTraffic } from './coordinators.js'
import type { Dialer } from './dialer.js'
import { MetadataConnection } from './metadata-connection.js'

const LEADERS_MAX_AGE_MS = 60_000
/** A little less than the leaders' maximum age, so that each refresh asks the next broker. */
const METADATA_TURN_MS = 55_000
const RETRY_DELAY_MS = { min: 50, max: 1000 }
/**
 * Time allowed for each changed topic. The controller confirms at once, but a broker sets up the logs one topic after
 * another.
 */
const TOPIC_SET_UP_MS = 250
/**
 * The least time allowed for a confirmed change to be applied. A broker syncs several files for each partition, so on a
 * slow disk the changes of other clients can hold it up for much longer than a request takes.
 */
const APPLY_MS = 60_000
const NOT_SET_UP = [Code.UNKNOWN_TOPIC_OR_PARTITION, Code.LEADER_NOT_AVAILABLE, Code.NOT_LEADER_OR_FOLLOWER]

/** The node that leads each partition of a topic, or -1 while there is none. */
type Leaders = readonly number[]

interface CachedTopic {
  readonly at: number
  readonly partitions: Promise<readonly PartitionMetadata[]>
  readonly leaders: Promise<Leaders>
}

/**
 * Caches the cluster's metadata, and sends each request to the right broker: a leader, a coordinator, the controller or
 * any.
 */
export class Cluster {
  readonly config: ClientConfig
  readonly runtime: ClientRuntime
  private readonly nodes = new Map<number, Address>()
  private readonly produceConnections = new Map<number, RequestSender>()
  private readonly lookUpConnections = new Map<number, RequestSender>()
  private readonly cached = new Map<string, CachedTopic>()
  private readonly metadataConnection: MetadataConnection
  private readonly coordinators: Coordinators
  /** Until this time, the brokers may still be applying the changes to topics that this client has asked for. */
  private settlingUntil = -Infinity

  constructor(private readonly dialer: Dialer) {
    this.config = dialer.config
    this.runtime = dialer.runtime
    this.metadataConnection = new MetadataConnection(dialer)
    this.coordinators = new Coordinators(this.metadataConnection, dialer)
  }

  /** Sends a request that any broker can answer to the first one that can be reached. */
  requestAny<T>(request: (broker: Broker) => Promise<T>): Promise<T> {
    return this.metadataConnection.request(request)
  }

  /** Under KRaft any broker forwards a controller's request, but under ZooKeeper only the controller accepts it. */
  async requestController<T>(topic: string, request: (broker: Broker) => Promise<T>): Promise<T> {
    const response = await this.lookUpConnectionTo((await this.metadata(topic)).controllerId).request(request)
    this.metadataConnection.postponeRotation()
    this.settlingUntil = Math.max(this.settlingUntil, this.runtime.clock.monotonic()) + TOPIC_SET_UP_MS
    return response
  }

  /** A new connection that the caller has to itself. */
  connectionTo(node: number, signal: AbortSignal): BrokerConnection {
    const locate = (): Address => {
      const address = this.nodes.get(node)
      if (address === undefined) throw new Error(`Kafka's metadata name no broker ${node}`)
      return address
    }
    return new BrokerConnection(locate, this.dialer, signal)
  }

  /** Sends to whichever broker coordinates the group, over sockets that other groups share. */
  coordinatorOf(groupId: string, signal: AbortSignal, traffic: CoordinatorTraffic = 'offsets'): RequestSender {
    return this.coordinators.of(groupId, traffic, signal)
  }

  /** The connection for requests that the broker answers at once. */
  lookUpConnectionTo(node: number): RequestSender {
    let connection = this.lookUpConnections.get(node)
    if (connection === undefined)
      this.lookUpConnections.set(node, (connection = this.connectionTo(node, this.runtime.signal)))
    return connection
  }

  /** The connection for Produce requests. Nothing else uses it, so a quota on sends holds back nothing else. */
  produceConnectionTo(node: number): RequestSender {
    let connection = this.produceConnections.get(node)
    if (connection === undefined)
      this.produceConnections.set(node, (connection = this.connectionTo(node, this.runtime.signal)))
    return connection
  }

  /** Asks about one topic at a time, so that the error of a deleted topic does not affect the others. */
  async metadata(topic: string): Promise<Metadata> {
    const metadata = await this.requestAny((broker) => broker.metadata([topic]))
    if (metadata.brokers.length > 0) this.metadataConnection.nodes = metadata.brokers
    // Old addresses are kept, since a broker with old metadata may leave out a node that is a leader.
    for (const { nodeId, host, port } of metadata.brokers) this.nodes.set(nodeId, { host, port })
    return metadata
  }

  /** Asks a broker, and not the cache. Rejects if the topic does not exist. */
  async lookUp(topic: string): Promise<Leaders> {
    return (await this.describe(topic)).map(({ leader }) => leader)
  }

  /** Asks one broker afresh. */
  async exists(topic: string): Promise<boolean> {
    return (await this.lookUp(topic).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))) !== undefined
  }

  /** Whether two brokers, or the only one, say that the topic does not exist. One alone may have old metadata. */
  async isMissing(topic: string): Promise<boolean> {
    if (await this.exists(topic)) return false
    await this.metadataConnection.rotate()
    return !(await this.exists(topic))
  }

  /** Asks a broker, and refreshes the cache that `leadersOf` uses. */
  async countPartitions(topic: string): Promise<number> {
    this.expire(topic)
    return (await this.retry(() => this.leadersOf(topic))).length
  }

  /** As `lookUp`, but cached for a minute or until `forget`. */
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

  /** Call it when a request to a cached leader has failed. It drops the cache entry, and soon asks another broker. */
  forget(topic: string): void {
    if (this.cached.delete(topic)) this.metadataConnection.rotateSoon()
  }

  /** Sends a request to a partition's leader, over the connection that `connectionFor` gives for that node. */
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
   * Retries for up to `requestTimeoutMs`, because a new topic or coordinator takes a moment to become known to every
   * broker. After many changes to topics it waits longer for those to be set up.
   */
  retry<T>(work: () => Promise<T>, when = isRetriable, timeoutMs = this.config.requestTimeoutMs): Promise<T> {
    const startedAt = this.runtime.clock.monotonic()
    const extraMs = (error: unknown): number =>
      hasCode(error, ...NOT_SET_UP) ? Math.max(0, this.settlingUntil - startedAt) : 0
    return this.runtime.retry(work, {
      when,
      timeoutMs: (error) => timeoutMs + extraMs(error),
      // Hundreds of callers may be waiting for a busy broker, so the pause grows with the time already waited.
      backoff: (_, elapsedMs) => Math.min(RETRY_DELAY_MS.max, Math.max(RETRY_DELAY_MS.min, elapsedMs / 10)),
    })
  }

  /** After the controller has confirmed a change to a topic: retries `check` until the brokers have applied it. */
  untilApplied(check: () => Promise<void>): Promise<void> {
    return this.retry(check, isRetriable, Math.max(APPLY_MS, this.config.requestTimeoutMs))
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
 * Merges fresh metadata with the cached. A former leader that is cut off from its controller still names itself, and
 * answers fetches with nothing, so a cached leader is never replaced by one of an earlier epoch. After an error the
 * cache is empty and any epoch counts, because a topic that is created again starts its epochs again.
 */
function newest(fresh: readonly PartitionMetadata[], previous: readonly PartitionMetadata[] = []): PartitionMetadata[] {
  return fresh.map((partition, index) => {
    const cached = previous[index]
    return cached !== undefined && cached.leaderEpoch > partition.leaderEpoch ? cached : partition
  })
}
