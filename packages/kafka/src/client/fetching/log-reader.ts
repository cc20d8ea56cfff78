import type { RequestSender } from '../cluster/broker-connection.js'
import type { Cluster } from '../cluster/cluster.js'
import { ClientError, Code, ignoreCodes, throwOnError } from '../errors.js'
import {
  BatchReader,
  BATCH_HEADER,
  isCompressed,
  splitBatches,
  type Batch,
  type LogRecord,
} from '../protocol/batch-reader.js'
import { READ_COMMITTED, type Broker, type FetchedPartition, type PartitionRequest } from '../protocol/broker.js'

/** A broker answers at once if it has records. Before Kafka 3.9, this is also all the time that tiered storage gets. */
const FETCH_WAIT_MS = 500
const FETCH_BYTES = 1024 * 1024
/** How often a corrupt or empty response must come before it is believed. */
const ATTEMPTS = 3
/** How ListOffsets spells the two ends of a log. */
const TIMESTAMPS = { beginning: -2, end: -1 }

/** An end of a log, or a time in milliseconds since the epoch. */
type LogPosition = 'beginning' | 'end' | number

export interface TopicPartition {
  readonly topic: string
  readonly partition: number
}

/** The offsets of one partition from `from` to before `end`. */
interface OffsetRange extends TopicPartition {
  readonly from: number
  readonly end: number
}

/** Looks up offsets and reads records. It joins no group, so it leaves nothing on the broker. */
export class LogReader {
  /** With a `sender`, requests about one partition go to that broker, and not to the leader that the metadata name. */
  constructor(
    private readonly cluster: Cluster,
    private readonly sender?: RequestSender,
  ) {}

  /**
   * The first offset that a partition still holds, the one after the last that can be read, or the first at or after a
   * time, which is -1 if there is none. Only a leader answers, and this does not retry.
   */
  async offsetAt(position: LogPosition, topic: string, partition: number): Promise<number> {
    const topics = [{ topic, partitions: [{ partition, timestamp: timestampOf(position) }] }]
    const { responses } = await this.request({ topic, partition }, (broker) =>
      broker.listOffsets({ isolationLevel: READ_COMMITTED, topics }),
    )
    return Number(responses[0]?.partitions[0]?.offset)
  }

  /** `undefined`: the broker does not know the topic, or gives topics no ids. Any broker answers, and this does not retry. */
  async topicId(topic: string): Promise<string | undefined> {
    const request = (broker: Broker): ReturnType<Broker['topicId']> => broker.topicId(topic)
    return (await (this.sender?.request(request) ?? this.cluster.requestAny(request))).id
  }

  /** For each partition, the offset from which a reader gets all that is at or after `position`. It retries. */
  async offsetsAt(position: LogPosition, topic: string): Promise<number[]> {
    this.cluster.expire(topic)
    if (typeof position !== 'number') return this.listOffsets(position, topic)
    // The ends come first, so that a record which is written between the two requests is not skipped.
    const ends = await this.listOffsets('end', topic)
    const found = await this.listOffsets(position, topic)
    return ends.map((end, partition) => ((found[partition] ?? -1) < 0 ? end : (found[partition] as number)))
  }

  /** Yields the records of a range in pages, over a socket of its own. */
  async *read(range: OffsetRange): AsyncGenerator<LogRecord[]> {
    const { cluster } = this
    const life = cluster.runtime.lifetime(cluster.runtime.signal)
    const connections = new Map<number, RequestSender>()
    const connectionFor = (node: number): RequestSender => {
      const connection = connections.get(node) ?? cluster.connectionTo(node, life.signal)
      connections.set(node, connection)
      return connection
    }
    try {
      for (let { from } = range; from < range.end;) {
        const batches = await this.fetchBatches({ ...range, from }, FETCH_BYTES, connectionFor)
        let page: LogRecord[] = []
        for (const batch of batches.filter(({ first }) => first < range.end)) {
          for (const records of this.pagesOf(range, batch)) {
            page.push(...records.filter(({ offset }) => offset >= from && offset < range.end))
            // Records keep their decompressed batch in memory, so they go out before the next batch is decompressed.
            if (!isCompressed(batch)) continue
            yield page
            page = []
          }
        }
        yield page
        from = batches.at(-1)?.next ?? range.end
      }
    } finally {
      life.abort()
    }
  }

  /** The timestamp of the first record of a range that is not empty. `undefined`: it is corrupt or has just expired. */
  async firstTimestamp(range: OffsetRange): Promise<number | undefined> {
    // However few bytes are asked for, the broker returns one whole batch.
    const fetching = this.fetchBatches(range, 1).catch(ignoreCodes(Code.OFFSET_OUT_OF_RANGE))
    const [batch] =
      (await fetching.catch((error: unknown) => {
        if (!(error instanceof ClientError && error.kind === 'unreadable-batch')) throw error
      })) ?? []
    if (batch === undefined) return undefined
    try {
      // A transaction's marker or an aborted record counts as lag until a consumer passes it, so its time counts too.
      for (const records of this.pagesOf(range, { ...batch, visible: true })) {
        const first = records.find(({ offset }) => offset >= range.from)
        if (first !== undefined) return first.createdAt
      }
      return undefined
    } catch {
      // No consumer gets past a batch that cannot be decoded, so an alert on its age must still fire.
      return Number(batch.bytes.readBigInt64BE(BATCH_HEADER.lastTime))
    }
  }

  private request<T>({ topic, partition }: TopicPartition, request: (broker: Broker) => Promise<T>): Promise<T> {
    const { sender } = this
    return this.cluster.requestLeader(topic, partition, request, sender && ((): RequestSender => sender))
  }

  /** As `offsetAt` for every partition, with one request to each leader. */
  private listOffsets(position: LogPosition, topic: string): Promise<number[]> {
    const { cluster } = this
    const timestamp = timestampOf(position)
    return cluster.retry(async () => {
      const leaders = await cluster.leadersOf(topic)
      const offsets: number[] = []
      const listAt = async (node: number): Promise<void> => {
        const partitions = leaders.flatMap((leader, partition) => (leader === node ? { partition, timestamp } : []))
        const { responses } = await cluster.requestLeader(topic, leaders.indexOf(node), (broker) =>
          broker.listOffsets({ isolationLevel: READ_COMMITTED, topics: [{ topic, partitions }] }),
        )
        for (const { partition, offset } of responses[0]?.partitions ?? []) offsets[partition] = Number(offset)
      }
      await Promise.all([...new Set(leaders)].map(listAt))
      return offsets
    })
  }

  /**
   * Fetches the batch that holds the offset `from`, and rejects for any error code but OFFSET_OUT_OF_RANGE. It waits out
   * a quota: giving up would discard the fetch that is being verified, and repeating that costs more quota.
   */
  batchAt(log: TopicPartition, from: number): Promise<FetchedPartition> {
    const { topic, partition } = log
    const throttled = new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
    const attempt = async (): Promise<FetchedPartition> => {
      const fetched = await this.request(log, async (broker) => {
        const response = await fetchOne(broker, { topic, partition, from, maxBytes: 1 })
        if (response && !isOutOfRange(response)) throwOnError(response.errorCode, `partition ${partition} of ${topic}`)
        return response
      })
      if (fetched === undefined) throw throttled
      return fetched
    }
    return this.cluster.retry(attempt, (error) => error === throttled)
  }

  /** Returns no batch if compaction has left nothing of the range, which it may before Kafka 4. */
  private fetchBatches(
    range: OffsetRange,
    maxBytes: number,
    connectionFor?: (node: number) => RequestSender,
  ): Promise<Batch[]> {
    const { topic, partition, from, end } = range
    const fetch = async (broker: Broker): Promise<FetchedPartition | undefined> => {
      const fetched = await fetchOne(broker, { topic, partition, from, maxBytes })
      throwOnError(fetched?.errorCode ?? 0, `topic ${topic}`)
      return fetched
    }
    let [corrupt, empty] = [0, 0]
    return this.cluster.retry(async () => {
      const fetched = await this.cluster.requestLeader(topic, partition, fetch, connectionFor)
      if (fetched?.log.length) {
        try {
          return splitBatches(fetched)
        } catch (cause) {
          throw ++corrupt < ATTEMPTS ? cause : unreadableBatch(range, cause)
        }
      }
      // A broker that has only just become the leader also returns nothing, but with a lower high watermark.
      if (fetched !== undefined && fetched.highWatermark >= end && ++empty === ATTEMPTS) return []
      throw new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
    })
  }

  private *pagesOf(range: OffsetRange, batch: Batch): Generator<LogRecord[]> {
    try {
      const reader = new BatchReader(batch, this.cluster.config.maxDecompressedBytes)
      while (reader.left > 0) yield reader.page()
    } catch (cause) {
      throw unreadableBatch({ ...range, from: batch.first }, cause)
    }
  }
}

function timestampOf(position: LogPosition): number {
  return typeof position === 'number' ? Math.max(0, Math.floor(position)) : TIMESTAMPS[position]
}

function unreadableBatch({ topic, partition, from }: OffsetRange, cause: unknown): ClientError {
  const message = `Cannot read partition ${partition} of ${topic} at offset ${from}: ${(cause as Error).message}`
  return new ClientError('unreadable-batch', message, { cause })
}

export function isOutOfRange({ errorCode }: FetchedPartition): boolean {
  return errorCode === Code.OFFSET_OUT_OF_RANGE
}

/** Fetches from one partition. `undefined`: the broker has dropped the response because of a quota. */
export async function fetchOne(broker: Broker, wanted: PartitionRequest): Promise<FetchedPartition | undefined> {
  const { topics } = await broker.fetch({ maxWaitTime: FETCH_WAIT_MS, maxBytes: wanted.maxBytes, partitions: [wanted] })
  return topics[0]?.partitions[0]
}
