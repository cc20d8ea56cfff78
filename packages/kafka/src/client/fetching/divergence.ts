/**
 * Detects that a log no longer holds what was read from it. A topic that is created again, or a log that loses its
 * tail, gives the same offsets to other records, and can do so under the same leader epoch. So a reader keeps
 * fingerprints of some batches. While the log holds such a batch, it is unchanged up to that batch's end.
 */
import { noLeaderError } from '../errors.js'
import { BATCH_HEADER, offsetsOf, splitBatches, wasCompacted } from '../protocol/batch-reader.js'
import type { FetchedPartition } from '../protocol/broker.js'
import { isOutOfRange, type LogReader, type TopicPartition } from './log-reader.js'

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

/** Needs only the batch's header. Its CRC covers the records, times and producer, but not the leader epoch. */
export function fingerprintOf(batch: Buffer): BatchFingerprint {
  const hash = (batch.readInt32BE(BATCH_HEADER.crc) ^ batch.readInt32BE(BATCH_HEADER.epoch)) >>> 0
  return { ...offsetsOf(batch), hash }
}

/**
 * Compares a log with the fingerprints of a reader that has got as far as the offset `furthest`. `undefined`: the log
 * is the one that was read, as far as it can still show. Rejects if the broker cannot tell now.
 */
export async function divergenceOf(
  logs: LogReader,
  log: TopicPartition,
  fingerprints: readonly BatchFingerprint[],
  furthest: number,
): Promise<Divergence | undefined> {
  const newest = fingerprints.at(-1)
  if (newest !== undefined && newest.next >= furthest && agrees(await logs.batchAt(log, newest.next - 1), newest)) {
    return undefined
  }
  // A former leader and a leader that has not caught up both answer fetches from a log that may be behind. Both refuse
  // to list offsets, so these two requests reject instead of showing a divergence that is not there.
  const start = await logs.offsetAt('beginning', log.topic, log.partition)
  const end = await logs.offsetAt('end', log.topic, log.partition)
  // An open transaction holds `end` back, and another client may have committed an offset beyond it.
  const truncated = end < furthest && isOutOfRange(await logs.batchAt(log, furthest))
  let [sameBefore, newFrom] = [start, truncated ? end : Infinity]
  for (const fingerprint of fingerprints.toReversed()) {
    if (fingerprint.next <= start) break
    if (fingerprint.next <= end && (await stillHolds(logs, log, fingerprint))) {
      sameBefore = fingerprint.next
      break
    }
    newFrom = Math.min(fingerprint.first, end)
  }
  return newFrom === Infinity ? undefined : { sameBefore, newFrom: Math.max(sameBefore, newFrom) }
}

/** A fingerprint for a position that was not reached by reading. `undefined`: the log has no intact batch there. */
export async function fingerprintBefore(
  logs: LogReader,
  log: TopicPartition,
  offset: number,
): Promise<BatchFingerprint | undefined> {
  const fetched = await logs.batchAt(log, offset - 1)
  if (isOutOfRange(fetched)) {
    return (await logs.offsetAt('beginning', log.topic, log.partition)) >= offset
      ? { first: offset, next: offset, hash: 0 }
      : undefined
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

/**
 * As `startsWithBatch`, but the batch may have been compacted since. Compaction rewrites a batch under the same offsets
 * or removes it, and nothing else leaves a hole in a log.
 */
function agrees(fetched: FetchedPartition, fingerprint: BatchFingerprint): boolean {
  if (fetched.log.length < BATCH_HEADER.records) return false
  const { first, next } = offsetsOf(fetched.log)
  const isRewritten = next === fingerprint.next && wasCompacted(fetched.log)
  return first >= fingerprint.next || isRewritten || startsWithBatch(fetched, fingerprint)
}

/** For an offset that the log is known to have. Only an intact batch proves a change, so an empty response rejects. */
async function stillHolds(logs: LogReader, log: TopicPartition, fingerprint: BatchFingerprint): Promise<boolean> {
  const fetched = await logs.batchAt(log, fingerprint.next - 1)
  if (agrees(fetched, fingerprint)) return true
  if (splitBatches(fetched).length > 0) return false
  throw noLeaderError(log.topic, log.partition)
}
