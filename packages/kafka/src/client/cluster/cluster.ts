import { sleep, type ConnectionContext, type Position } from '@waybill/core/transport'
import { MetadataConnection } from './metadata-connection.js'
import { Coordinators, type CoordinatorTraffic } from './coordinators.js'
import { Dialer } from './dialer.js'
import { throwOnError, Code, errorFor, ignoreCodes, hasCode, isRetriable } from '../errors.js'
import { BrokerFetcher, FetchConnections } from '../fetching/broker-fetcher.js'
import { BrokerConnection, type RequestSender } from './broker-connection.js'
import type { Address, Settings } from '../../options.js'
import { READ_COMMITTED, type Broker, type Metadata, type PartitionMetadata } from '../protocol/broker.js'

const LEADERS_MAX_AGE_MS = 60_000
/** A little less, so that the next broker has taken over by the time of a refresh. */
const METADATA_TURN_MS = 55_000
const MIN_RETRY_DELAY_MS = 50
/** The controller confirms a topic at once, and a broker then sets up the logs of one topic after another. */
const TOPIC_SET_UP_MS = 250
const NOT_SET_UP = [Code.UNKNOWN_TOPIC_OR_PARTITION, Code.LEADER_NOT_AVAILABLE, Code.NOT_LEADER_OR_FOLLOWER]
const TIMESTAMPS = { beginning: -2, end: -1 }

/** The node that leads each partition of a topic, or -1 while there is none. */
export type Leaders = readonly number[]

interface CachedTopic {
  readonly at: number
  readonly partitions: Promise<readonly PartitionMetadata[]>
  readonly leaders: Promise<Leaders>
}

/** Knows which brokers there are and what they lead, and makes lines to them. */
export class Cluster {
  private readonly nodes = new Map<number, Address>()
  private readonly produceConnections = new Map<number, RequestSender>()
  private readonly lookUpConnections = new Map<number, RequestSender>()
  private readonly fetches = new Map<number, FetchConnections>()
  private readonly cached = new Map<string, CachedTopic>()
  private readonly metadataConnection: MetadataConnection
  private readonly coordinators: Coordinators
  /** Until then, the brokers may be working through the changes to topics that this client has asked for. */
  private settlingUntil = -Infinity

  constructor(
    readonly settings: Settings,
    readonly context: ConnectionContext,
    readonly dialer = new Dialer(settings, context),
  ) {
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
    this.settlingUntil = Math.max(this.settlingUntil, this.context.clock.monotonic()) + TOPIC_SET_UP_MS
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

  /** For one feed's fetches from a node, over sockets that other feeds share. */
  fetcherAt(node: number, signal: AbortSignal): BrokerFetcher {
    const { context } = this
    const sockets =
      this.fetches.get(node) ?? new FetchConnections(() => this.connectionTo(node, context.signal), context)
    this.fetches.set(node, sockets)
    return new BrokerFetcher(sockets, signal)
  }

  /** The line to a node for requests that do not wait. */
  private lookUpConnectionTo(node: number): RequestSender {
    let connection = this.lookUpConnections.get(node)
    if (connection === undefined)
      this.lookUpConnections.set(node, (connection = this.connectionTo(node, this.context.signal)))
    return connection
  }

  /** The line to a node for sends. Nothing else uses it, so a quota on sends holds back nothing else. */
  produceConnectionTo(node: number): RequestSender {
    let connection = this.produceConnections.get(node)
    if (connection === undefined)
      this.produceConnections.set(node, (connection = this.connectionTo(node, this.context.signal)))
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

  /** Whether a topic is missing, by the word of two brokers where there are two. One alone may be behind. */
  async isMissing(topic: string): Promise<boolean> {
    const isUnknown = async (): Promise<boolean> =>
      (await this.lookUp(topic).catch(ignoreCodes(Code.UNKNOWN_TOPIC_OR_PARTITION))) === undefined
    if (!(await isUnknown())) return false
    await this.metadataConnection.rotate()
    return isUnknown()
  }

  /** Asks afresh, and makes `leadersOf` agree. */
  async countPartitions(topic: string): Promise<number> {
    this.cached.delete(topic)
    return (await this.retry(() => this.leadersOf(topic))).length
  }

  /** As `lookUp`, but from memory until someone calls `forget`. */
  leadersOf(topic: string): Promise<Leaders> {
    const now = this.context.clock.monotonic()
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
   * The first offset that a partition still holds, the one after the last that can be read, or the first at or after a
   * time, which is -1 if there is none. Only a leader answers.
   */
  async offsetAt(
    position: Position | 'end',
    topic: string,
    partition: number,
    connection?: RequestSender,
  ): Promise<number> {
    const topics = [{ topic, partitions: [{ partition, timestamp: timestampOf(position) }] }]
    const { responses } = await this.requestLeader(
      topic,
      partition,
      (broker) => broker.listOffsets({ isolationLevel: READ_COMMITTED, topics }),
      connection && ((): RequestSender => connection),
    )
    return Number(responses[0]?.partitions[0]?.offset)
  }

  /** For each partition, the offset from which a reader gets all that is at or after `place`. */
  async offsetsAt(position: Position | 'end', topic: string): Promise<number[]> {
    this.cached.delete(topic)
    if (typeof position !== 'number') return this.listOffsets(position, topic)
    // The ends come first, so that a record which is written in between is not skipped.
    const ends = await this.listOffsets('end', topic)
    const found = await this.listOffsets(position, topic)
    return ends.map((end, partition) => ((found[partition] ?? -1) < 0 ? end : (found[partition] as number)))
  }

  /**
   * Tries again for up to `requestTimeoutMs`, and longer after many changes to topics: news of a topic or a coordinator
   * takes a moment to reach every broker.
   */
  async retry<T>(work: () => Promise<T>, when: (error: unknown) => boolean = isRetriable): Promise<T> {
    const { clock, signal } = this.context
    const since = clock.monotonic()
    for (;;) {
      try {
        return await work()
      } catch (error) {
        const deadline =
          Math.max(since, hasCode(error, ...NOT_SET_UP) ? this.settlingUntil : since) + this.settings.requestTimeoutMs
        if (!when(error) || signal.aborted || clock.monotonic() > deadline) throw error
        // Hundreds may be waiting for a broker that is busy, so the longer a wait lasts, the less often it asks.
        await sleep(clock, Math.min(1000, Math.max(MIN_RETRY_DELAY_MS, (clock.monotonic() - since) / 10)), signal)
      }
    }
  }

  /** As `offsetAt` for every partition, with one request to each leader. */
  private listOffsets(position: Position | 'end', topic: string): Promise<number[]> {
    const timestamp = timestampOf(position)
    return this.retry(async () => {
      const leaders = await this.leadersOf(topic)
      const offsets: number[] = []
      const askNode = async (node: number): Promise<void> => {
        const partitions = leaders.flatMap((leader, partition) => (leader === node ? { partition, timestamp } : []))
        const { responses } = await this.requestLeader(topic, leaders.indexOf(node), (broker) =>
          broker.listOffsets({ isolationLevel: READ_COMMITTED, topics: [{ topic, partitions }] }),
        )
        for (const { partition, offset } of responses[0]?.partitions ?? []) offsets[partition] = Number(offset)
      }
      await Promise.all([...new Set(leaders)].map(askNode))
      return offsets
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

function timestampOf(position: Position | 'end'): number {
  return typeof position === 'number' ? Math.max(0, Math.floor(position)) : TIMESTAMPS[position]
}

export function noLeaderError(topic: string, partition: number): Error {
  return errorFor(Code.LEADER_NOT_AVAILABLE, `partition ${partition} of ${topic}`)
}
