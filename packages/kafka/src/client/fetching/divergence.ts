/**
 * Detects that a log no longer holds what was read from it. A topic that is created again, or a log that loses its
 * tail, gives the same offsets to other records, and can do so under the same leader epoch. So a reader keeps
 * fingerprints of some batches. While the log holds such a batch, it is unchanged up to that batch's end.
 */
import { Code, noLeaderError } from '../errors.js'
import { BATCH_HEADER, offsetsOf, splitBatches } from '../protocol/batch-reader.js'
import type { Broker, FetchedPartition, PartitionRequest } from '../protocol/broker.js'

/** A broker answers at once if it has records. Before Kafka 3.9, this is also all the time that tiered storage gets. */
const FETCH_WAIT_MS = 500

/** Identifies a batch that was read. One without offsets says only that retention had removed everything before it. */
export interface BatchFingerprint {
  readonly first: number
  /** The offset after the batch. */
  readonly next: number
  readonly hash: number
}

/** The records between the two offsets may be ones that were read, or new ones. */
export interface Divergence {
  /** The records before this offset are the ones that were read. */
  readonly sameBefore: number
  /** The records from this offset on are new. */
  readonly newFrom: number
}

/** The requests that a comparison makes of one partition. */
export interface PartitionLog {
  readonly topic: string
  readonly partition: number
  offsetAt(position: 'beginning' | 'end'): Promise<number>
  /** Fetches the batch that holds `offset`. Rejects for any error code but OFFSET_OUT_OF_RANGE. */
  batchAt(offset: number): Promise<FetchedPartition>
}

/** Needs only the batch's header. Its CRC covers the records, times and producer, but not the leader epoch. */
export function fingerprintOf(batch: Buffer): BatchFingerprint {
  const hash = (batch.readInt32BE(BATCH_HEADER.crc) ^ batch.readInt32BE(BATCH_HEADER.epoch)) >>> 0
  return { ...offsetsOf(batch), hash }
}

export async function divergenceOf(
  log: PartitionLog,
  fingerprints: readonly BatchFingerprint[],
  furthest: number,
): Promise<Divergence | undefined> {
  const newest = fingerprints.at(-1)
  if (newest !== undefined && newest.next >= furthest && startsWithBatch(await log.batchAt(newest.next - 1), newest)) {
    return undefined
  }
  // A former leader and a leader that has not caught up both answer fetches from a log that may be behind. Both refuse
  // to list offsets, so these two requests reject instead of showing a divergence that is not there.
  const start = await log.offsetAt('beginning')
  const end = await log.offsetAt('end')
  // An open transaction holds `end` back, and another client may have committed an offset beyond it.
  const truncated = end < furthest && isOutOfRange(await log.batchAt(furthest))
  let [sameBefore, newFrom] = [start, truncated ? end : Infinity]
  for (const fingerprint of fingerprints.toReversed()) {
    if (fingerprint.next <= start) break
    if (fingerprint.next <= end && (await stillHolds(log, fingerprint))) {
      sameBefore = fingerprint.next
      break
    }
    newFrom = Math.min(fingerprint.first, end)
  }
  return newFrom === Infinity ? undefined : { sameBefore, newFrom: Math.max(sameBefore, newFrom) }
}

export async function fingerprintBefore(log: PartitionLog, offset: number): Promise<BatchFingerprint | undefined> {
  const fetched = await log.batchAt(offset - 1)
  if (isOutOfRange(fetched)) {
    return (await log.offsetAt('beginning')) >= offset ? { first: offset, next: offset, hash: 0 } : undefined
  }
  try {
    const [batch] = splitBatches(fetched)
    return batch && fingerprintOf(batch.bytes)
  } catch {
    // The corrupt batch lies before the reader's position, so it must not stop the reader.
    return undefined
  }
}

/** Whether a fetch of the fingerprint's last offset has returned that same batch. */
export function startsWithBatch({ log }: FetchedPartition, fingerprint: BatchFingerprint): boolean {
  if (log.length < BATCH_HEADER.records) return false
  const found = fingerprintOf(log)
  return found.next === fingerprint.next && found.hash === fingerprint.hash
}

/** For an offset that the log is known to have. Only an intact batch proves a change, so an empty response rejects. */
async function stillHolds(log: PartitionLog, fingerprint: BatchFingerprint): Promise<boolean> {
  const fetched = await log.batchAt(fingerprint.next - 1)
  if (startsWithBatch(fetched, fingerprint)) return true
  if (splitBatches(fetched).length > 0) return false
  throw noLeaderError(log.topic, log.partition)
}

export function isOutOfRange({ errorCode }: FetchedPartition): boolean {
  return errorCode === Code.OFFSET_OUT_OF_RANGE
}

/** Fetches from one partition. `undefined`: the broker has dropped the response because of a quota. */
export async function fetchOne(broker: Broker, wanted: PartitionRequest): Promise<FetchedPartition | undefined> {
  const { topics } = await broker.fetch({ maxWaitTime: FETCH_WAIT_MS, maxBytes: wanted.maxBytes, partitions: [wanted] })
  return topics[0]?.partitions[0]
}
