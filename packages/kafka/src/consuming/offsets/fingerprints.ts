/** The list of batch fingerprints that a position carries, by which the client notices that a log has changed. */
import type { BatchFingerprint } from '../../client/index.js'

const MAX_FINGERPRINTS = 16

/** Appends to a list in rising order, unless the list already covers the batch. The list stays bounded. */
export function addFingerprint(fingerprints: BatchFingerprint[], fingerprint: BatchFingerprint): void {
  const reached = fingerprints.at(-1)?.next ?? 0
  if (fingerprint.next <= reached) return
  fingerprints.push(fingerprint.first < reached ? { ...fingerprint, first: reached } : fingerprint)
  if (fingerprints.length > MAX_FINGERPRINTS) dropOneFingerprint(fingerprints)
}

/**
 * Drops the fingerprint that leaves the smallest hole relative to its distance from the newest. After a truncation, the
 * range that may be old or new then stays in proportion to what was cut off. The oldest is kept, to show when a whole
 * log is new.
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
