import { knownTime, lifetime, messageOf, WaybillError } from '@waybill/core/transport'
import type { Cluster } from '../cluster/cluster.js'
import { check, Code, except } from '../errors.js'
import type { Line } from '../cluster/broker-connection.js'
import { COPY_ALLOWANCE_BYTES } from './decompression-budget.js'
import type { Broker, FetchedPartition } from '../protocol/broker.js'
import { AT, BatchReader, isCompressed, splitBatches, type Batch, type LogRecord } from '../protocol/batch-reader.js'

const FETCH_BYTES = 1024 * 1024
/** A broker answers at once if it has records. Before Kafka 3.9, this is also all the time that tiered storage gets. */
const FETCH_WAIT_MS = 500
/** How often a damaged or empty answer must come before it is believed. */
const TRIES = 3

/** The offsets of one partition from `from` to before `end`. */
interface Stretch {
  readonly topic: string
  readonly partition: number
  readonly from: number
  readonly end: number
}

/** The records of a stretch, over a socket of its own. It joins no group, so it leaves no trace. */
export async function* readLog(cluster: Cluster, stretch: Stretch): AsyncGenerator<LogRecord[]> {
  const life = lifetime(cluster.context.signal)
  const lines = new Map<number, Line>()
  const lineFor = (node: number): Line => {
    const line = lines.get(node) ?? cluster.lineTo(node, life.signal)
    lines.set(node, line)
    return line
  }
  try {
    for (let { from } = stretch; from < stretch.end;) {
      const batches = await fetchBatches(cluster, { ...stretch, from }, FETCH_BYTES, lineFor)
      let page: LogRecord[] = []
      for (const batch of batches.filter(({ first }) => first < stretch.end)) {
        for (const records of pagesOf(cluster, stretch, batch)) {
          page.push(...records.filter(({ offset }) => offset >= from && offset < stretch.end))
          // Records keep their batch alive, and only one is decompressed at a time.
          if (!isCompressed(batch)) continue
          yield page
          page = []
        }
      }
      yield page
      from = batches.at(-1)?.next ?? stretch.end
    }
  } finally {
    life.abort()
  }
}

/** When the first record of a stretch that is not empty was written. `undefined`: it does not say, is corrupt or has just expired. */
export async function firstTimeOf(cluster: Cluster, stretch: Stretch): Promise<number | undefined> {
  // However little is asked for, the broker returns one whole batch.
  const fetching = fetchBatches(cluster, stretch, 1).catch(except(Code.OFFSET_OUT_OF_RANGE))
  const [batch] =
    (await fetching.catch((error: unknown) => {
      if (!(error instanceof UnreadableBatch)) throw error
    })) ?? []
  if (batch === undefined) return undefined
  try {
    // A marker or an aborted record counts as lag until a consumer passes it, so its time counts too.
    for (const records of pagesOf(cluster, stretch, { ...batch, visible: true })) {
      const first = records.find(({ offset }) => offset >= stretch.from)
      if (first !== undefined) return knownTime(first.createdAt)
    }
    return undefined
  } catch {
    // No consumer gets past a batch that does not open, so an alert on its age must still fire.
    return knownTime(Number(batch.bytes.readBigInt64BE(AT.lastTime)))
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
  constructor({ topic, partition, from }: Stretch, cause: unknown) {
    super('BROKER_ERROR', `Cannot read partition ${partition} of ${topic} at offset ${from}: ${messageOf(cause)}`, {
      cause,
    })
  }
}

function* pagesOf({ settings }: Cluster, stretch: Stretch, batch: Batch): Generator<LogRecord[]> {
  try {
    const reader = new BatchReader(batch, settings.maxDecompressedBytes + COPY_ALLOWANCE_BYTES)
    while (reader.left > 0) yield reader.page()
  } catch (cause) {
    throw new UnreadableBatch({ ...stretch, from: batch.first }, cause)
  }
}

/** Empty if compaction has left nothing of the stretch, which it may before Kafka 4. */
function fetchBatches(
  cluster: Cluster,
  stretch: Stretch,
  maxBytes: number,
  lineFor?: (node: number) => Line,
): Promise<Batch[]> {
  const { topic, partition, from, end } = stretch
  const fetch = async (broker: Broker): Promise<FetchedPartition | undefined> => {
    const fetched = await fetchOne(broker, { topic, partition, from, maxBytes })
    check(fetched?.errorCode ?? 0, `topic ${topic}`)
    return fetched
  }
  let [damaged, empty] = [0, 0]
  return cluster.patiently(async () => {
    const fetched = await cluster.askLeader(topic, partition, fetch, lineFor)
    if (fetched?.log.length) {
      try {
        return splitBatches(fetched)
      } catch (cause) {
        throw ++damaged < TRIES ? cause : new UnreadableBatch(stretch, cause)
      }
    }
    // A broker that has only just become the leader answers with nothing too, and with an earlier end.
    if (fetched !== undefined && fetched.highWatermark >= end && ++empty === TRIES) return []
    throw new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
  })
}
