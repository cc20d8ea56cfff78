import { knownTime, lifetime, messageOf, WaybillError } from '@waybill/core/transport'
import type { Cluster } from '../cluster/cluster.js'
import { throwOnError, Code, ignoreCodes } from '../errors.js'
import type { RequestSender } from '../cluster/broker-connection.js'
import { COPY_ALLOWANCE_BYTES } from './decompression-budget.js'
import type { Broker, FetchedPartition } from '../protocol/broker.js'
import {
  BATCH_HEADER,
  BatchReader,
  isCompressed,
  splitBatches,
  type Batch,
  type LogRecord,
} from '../protocol/batch-reader.js'

const FETCH_BYTES = 1024 * 1024
/** A broker answers at once if it has records. Before Kafka 3.9, this is also all the time that tiered storage gets. */
const FETCH_WAIT_MS = 500
/** How often a damaged or empty answer must come before it is believed. */
const TRIES = 3

/** The offsets of one partition from `from` to before `end`. */
interface OffsetRange {
  readonly topic: string
  readonly partition: number
  readonly from: number
  readonly end: number
}

/** The records of a stretch, over a socket of its own. It joins no group, so it leaves no trace. */
export async function* readLog(cluster: Cluster, range: OffsetRange): AsyncGenerator<LogRecord[]> {
  const life = lifetime(cluster.context.signal)
  const connections = new Map<number, RequestSender>()
  const connectionFor = (node: number): RequestSender => {
    const connection = connections.get(node) ?? cluster.connectionTo(node, life.signal)
    connections.set(node, connection)
    return connection
  }
  try {
    for (let { from } = range; from < range.end;) {
      const batches = await fetchBatches(cluster, { ...range, from }, FETCH_BYTES, connectionFor)
      let page: LogRecord[] = []
      for (const batch of batches.filter(({ first }) => first < range.end)) {
        for (const records of pagesOf(cluster, range, batch)) {
          page.push(...records.filter(({ offset }) => offset >= from && offset < range.end))
          // Records keep their batch alive, and only one is decompressed at a time.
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

/** When the first record of a stretch that is not empty was written. `undefined`: it does not say, is corrupt or has just expired. */
export async function firstTimeOf(cluster: Cluster, range: OffsetRange): Promise<number | undefined> {
  // However little is asked for, the broker returns one whole batch.
  const fetching = fetchBatches(cluster, range, 1).catch(ignoreCodes(Code.OFFSET_OUT_OF_RANGE))
  const [batch] =
    (await fetching.catch((error: unknown) => {
      if (!(error instanceof UnreadableBatch)) throw error
    })) ?? []
  if (batch === undefined) return undefined
  try {
    // A marker or an aborted record counts as lag until a consumer passes it, so its time counts too.
    for (const records of pagesOf(cluster, range, { ...batch, visible: true })) {
      const first = records.find(({ offset }) => offset >= range.from)
      if (first !== undefined) return knownTime(first.createdAt)
    }
    return undefined
  } catch {
    // No consumer gets past a batch that does not open, so an alert on its age must still fire.
    return knownTime(Number(batch.bytes.readBigInt64BE(BATCH_HEADER.lastTime)))
  }
}

/** `undefined`: a quota holds the answer back. */
export async function fetchOne(
  broker: Broker,
  wanted: Parameters<Broker['fetch']>[0]['partitions'][number],
): Promise<FetchedPartition | undefined> {
  const { topics } = await broker.fetch({ maxWaitTime: FETCH_WAIT_MS, maxBytes: wanted.maxBytes, partitions: [wanted] })
  return topics[0]?.partitions[0]
}

class UnreadableBatch extends WaybillError {
  constructor({ topic, partition, from }: OffsetRange, cause: unknown) {
    super('BROKER_ERROR', `Cannot read partition ${partition} of ${topic} at offset ${from}: ${messageOf(cause)}`, {
      cause,
    })
  }
}

function* pagesOf({ settings }: Cluster, range: OffsetRange, batch: Batch): Generator<LogRecord[]> {
  try {
    const reader = new BatchReader(batch, settings.maxDecompressedBytes + COPY_ALLOWANCE_BYTES)
    while (reader.left > 0) yield reader.page()
  } catch (cause) {
    throw new UnreadableBatch({ ...range, from: batch.first }, cause)
  }
}

/** Empty if compaction has left nothing of the stretch, which it may before Kafka 4. */
function fetchBatches(
  cluster: Cluster,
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
  let [damaged, empty] = [0, 0]
  return cluster.retry(async () => {
    const fetched = await cluster.requestLeader(topic, partition, fetch, connectionFor)
    if (fetched?.log.length) {
      try {
        return splitBatches(fetched)
      } catch (cause) {
        throw ++damaged < TRIES ? cause : new UnreadableBatch(range, cause)
      }
    }
    // A broker that has only just become the leader answers with nothing too, and with an earlier end.
    if (fetched !== undefined && fetched.highWatermark >= end && ++empty === TRIES) return []
    throw new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
  })
}
