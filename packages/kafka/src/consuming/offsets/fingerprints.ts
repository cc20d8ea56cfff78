/**
 * An offset means something only in the log in which it was read. A topic that is made again, or a log that loses its
 * tail, gives the same offsets to other records, and can do so under the same leader epoch. So a position carries the
 * identity of some batches that were read. While a log holds one of them, it is unchanged up to there.
 */
import { BATCH_HEADER, offsetsOf } from '../../client/protocol/batch-reader.js'

/** A batch that was read. An empty one says only that retention had removed all before it. */
export interface BatchFingerprint {
  readonly first: number
  /** The offset after it. */
  readonly next: number
  readonly hash: number
}

const MAX_FINGERPRINTS = 16

/** From a batch's header. The checksum covers its records, times and producer, but not its leader epoch. */
export function fingerprintOf(batch: Buffer): BatchFingerprint {
  return {
    ...offsetsOf(batch),
    hash: (batch.readInt32BE(BATCH_HEADER.crc) ^ batch.readInt32BE(BATCH_HEADER.epoch)) >>> 0,
  }
}

/** Adds one to a rising list, unless the list reaches that far already. */
export function addFingerprint(fingerprints: BatchFingerprint[], fingerprint: BatchFingerprint): void {
  const reached = fingerprints.at(-1)?.next ?? 0
  if (fingerprint.next <= reached) return
  fingerprints.push(fingerprint.first < reached ? { ...fingerprint, first: reached } : fingerprint)
  if (fingerprints.length > MAX_FINGERPRINTS) dropOneFingerprint(fingerprints)
}

/**
 * Drops the anchor that leaves the smallest hole for its distance from the newest. What cannot be told apart after a
 * truncation then stays in proportion to what was cut off. The oldest stays, to show that a whole log is new.
 */
export function dropOneFingerprint(fingerprints: BatchFingerprint[]): void {
  const end = fingerprints.at(-1)?.next ?? 0
  let best = { index: 1, cost: Infinity }
  for (let index = 1; index < fingerprints.length - 1; index++) {
    const [before, after] = [fingerprints[index - 1] as BatchFingerprint, fingerprints[index + 1] as BatchFingerprint]
    const cost = (after.first - before.next) / (end - after.first)
    if (cost < best.cost) best = { index, cost }
  }
  fingerprints.splice(best.index, 1)
}
