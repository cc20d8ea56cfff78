/** Compares a position's anchors with what a partition holds now. */
import { addFingerprint, fingerprintOf, type BatchFingerprint } from '../../consuming/offsets/fingerprints.js'
import { furthestOf, type Checkpoint } from '../../consuming/offsets/checkpoint.js'
import type { Cluster } from '../cluster/cluster.js'
import { throwOnError, Code, errorFor } from '../errors.js'
import type { RequestSender } from '../cluster/broker-connection.js'
import { fetchOne } from './log-reader.js'
import type { FetchedPartition } from '../protocol/broker.js'
import { BATCH_HEADER, splitBatches } from '../protocol/batch-reader.js'

/** A partition, and the line to ask it on. Default: the shared one to its leader. */
interface Log {
  readonly topic: string
  readonly partition: number
  readonly connection?: RequestSender
}

/** The records between the two offsets may be ones that were read, or new ones. */
export interface Divergence {
  /** All before this offset is as it was read. */
  readonly sameBefore: number
  /** All from this offset on is new. */
  readonly newFrom: number
}

/** `undefined`: the log is the one that was read, as far as it can still show. Rejects if it cannot tell now. */
export async function divergenceOf(
  cluster: Cluster,
  log: Log,
  fingerprints: readonly BatchFingerprint[],
  furthest: number,
): Promise<Divergence | undefined> {
  const { topic, partition, connection } = log
  const newest = fingerprints.at(-1)
  if (
    newest !== undefined &&
    newest.next >= furthest &&
    startsWithBatch(await batchAt(cluster, log, newest.next - 1), newest)
  ) {
    return undefined
  }
  // A former leader still answers fetches, from a log that may be behind, and so does a new one. Both refuse these.
  const start = await cluster.offsetAt('beginning', topic, partition, connection)
  const end = await cluster.offsetAt('end', topic, partition, connection)
  // An open transaction holds `end` back, and another client may have committed an offset beyond it.
  const short = end < furthest && isOutOfRange(await batchAt(cluster, log, furthest))
  let [sameBefore, newFrom] = [start, short ? end : Infinity]
  for (const fingerprint of fingerprints.toReversed()) {
    if (fingerprint.next <= start) break
    if (fingerprint.next <= end && (await stillHolds(cluster, log, fingerprint))) {
      sameBefore = fingerprint.next
      break
    }
    newFrom = Math.min(fingerprint.first, end)
  }
  return newFrom === Infinity ? undefined : { sameBefore, newFrom: Math.max(sameBefore, newFrom) }
}

/** An anchor for a position that was not reached by reading. `undefined`: the log shows no sound batch there. */
export async function fingerprintBefore(
  cluster: Cluster,
  log: Log,
  offset: number,
): Promise<BatchFingerprint | undefined> {
  const response = await batchAt(cluster, log, offset - 1)
  if (isOutOfRange(response)) {
    const start = await cluster.offsetAt('beginning', log.topic, log.partition, log.connection)
    return start >= offset ? { first: offset, next: offset, hash: 0 } : undefined
  }
  try {
    const [batch] = splitBatches(response)
    return batch && fingerprintOf(batch.bytes)
  } catch {
    // The batch lies before the position, so its damage must not stop the reader.
    return undefined
  }
}

/** The positions in a topic's partitions, each with an anchor at its end. */
export function withFingerprints(
  cluster: Cluster,
  topic: string,
  checkpoints: readonly Checkpoint[],
): Promise<Checkpoint[]> {
  return Promise.all(
    checkpoints.map(async (checkpoint, partition) => {
      const [fingerprints, furthest] = [[...(checkpoint.fingerprints ?? [])], furthestOf(checkpoint)]
      if (fingerprints.length > 0 || furthest === 0) return checkpoint
      const fingerprint = await cluster.retry(() => fingerprintBefore(cluster, { topic, partition }, furthest))
      if (fingerprint !== undefined) addFingerprint(fingerprints, fingerprint)
      return { ...checkpoint, fingerprints }
    }),
  )
}

/** Whether the answer to a fetch of the anchor's last offset begins with that batch. */
export function startsWithBatch({ log }: FetchedPartition, fingerprint: BatchFingerprint): boolean {
  if (log.length < BATCH_HEADER.records) return false
  const found = fingerprintOf(log)
  return found.next === fingerprint.next && found.hash === fingerprint.hash
}

/** For an offset that the log is known to hold. Only a sound batch counts as another one. */
async function stillHolds(cluster: Cluster, log: Log, fingerprint: BatchFingerprint): Promise<boolean> {
  const response = await batchAt(cluster, log, fingerprint.next - 1)
  if (startsWithBatch(response, fingerprint)) return true
  if (splitBatches(response).length > 0) return false
  throw errorFor(Code.LEADER_NOT_AVAILABLE, `partition ${log.partition} of ${log.topic}`)
}

function isOutOfRange({ errorCode }: FetchedPartition): boolean {
  return errorCode === Code.OFFSET_OUT_OF_RANGE
}

/** Waits out a quota, since giving up would waste the fetch that this one vouches for, and spend the quota again. */
async function batchAt(
  cluster: Cluster,
  { topic, partition, connection }: Log,
  from: number,
): Promise<FetchedPartition> {
  const throttled = new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
  const request = { topic, partition, from, maxBytes: 1 }
  const attempt = async (): Promise<FetchedPartition> => {
    const response = await cluster.requestLeader(
      topic,
      partition,
      async (broker) => {
        const response = await fetchOne(broker, request)
        if (response !== undefined && !isOutOfRange(response))
          throwOnError(response.errorCode, `partition ${partition} of ${topic}`)
        return response
      },
      connection && ((): RequestSender => connection),
    )
    if (response === undefined) throw throttled
    return response
  }
  return cluster.retry(attempt, (error) => error === throttled)
}
