import type { ConnectionContext } from 'waybill/transport'
import type { Settings } from '../options.js'

// The server tells a client neither its `max_pending`, nor that it has cut the client off for passing it.

/** A connection with less traffic than this in its last seconds was not cut off as a slow consumer. */
const BUSY_BYTES = 256 * 1024
const LEAST_ASSUMED_BYTES = 4 * 1024 * 1024
const STEP = 4

const lowered = new WeakMap<Settings, number>()
/** What the network carried in a fair time, by the last ping that had to wait behind messages. */
const carried = new WeakMap<Settings, number>()

/** The `max_pending` that a connection keeps within. */
export function assumedMaxPending(settings: Settings): number {
  return Math.min(lowered.get(settings) ?? settings.maxPendingBytes, carried.get(settings) ?? Infinity)
}

/**
 * Call it with the bytes that arrived while a ping waited. Answers queue behind pulled messages, so on a slow network
 * a full budget would make every renewal and ping late, and the same messages would be pulled again for ever.
 */
export function recordPing(settings: Settings, bytes: number, elapsedMs: number): void {
  if (bytes < BUSY_BYTES) return
  // Pulls ask for under a third of this figure, which so arrives within a sixth of the lease or the request timeout.
  const fairMs = Math.min(settings.leaseMs, settings.requestTimeoutMs) / 2
  carried.set(settings, Math.max(LEAST_ASSUMED_BYTES, (bytes / Math.max(1, elapsedMs)) * fairMs))
}

/** Call it when the server has closed a connection. If that was busy, the next connection assumes a lower limit. */
export function reviseMaxPending(settings: Settings, recentBytes: number, { logger }: ConnectionContext): void {
  const assumed = lowered.get(settings) ?? settings.maxPendingBytes
  if (recentBytes < BUSY_BYTES) lowered.delete(settings)
  else if (assumed > LEAST_ASSUMED_BYTES) {
    const maxPendingBytes = Math.max(LEAST_ASSUMED_BYTES, Math.floor(assumed / STEP))
    lowered.set(settings, maxPendingBytes)
    logger.warn(
      { maxPendingBytes },
      'A busy connection to NATS ended, so the next one pulls less at a time. A restart of the server also does that. ' +
        "If the server logged a slow consumer, set maxPendingBytes to the server's max_pending",
    )
  }
}
