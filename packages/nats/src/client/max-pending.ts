import type { ConnectionContext } from 'waybill/transport'
import type { Settings } from '../options.js'

// The server tells a client neither its `max_pending`, nor that it has cut the client off for passing it.

/** A connection that received less than this in its last seconds was not cut off as a slow consumer. */
const BUSY_BYTES = 256 * 1024
const LEAST_ASSUMED_BYTES = 4 * 1024 * 1024
const STEP = 4

const lowered = new WeakMap<Settings, number>()

/** The `max_pending` that the next connection keeps within. */
export function assumedMaxPending(settings: Settings): number {
  return lowered.get(settings) ?? settings.maxPendingBytes
}

/** Call it when the server has closed a connection. If that was busy, the next connection assumes a lower limit. */
export function reviseMaxPending(settings: Settings, recentBytes: number, { logger }: ConnectionContext): void {
  const assumed = assumedMaxPending(settings)
  if (recentBytes < BUSY_BYTES) lowered.delete(settings)
  else if (assumed > LEAST_ASSUMED_BYTES) {
    const maxPendingBytes = Math.max(LEAST_ASSUMED_BYTES, Math.floor(assumed / STEP))
    lowered.set(settings, maxPendingBytes)
    logger.warn(
      { maxPendingBytes },
      'NATS closed a busy connection, so the next one pulls less at a time. ' +
        "If the server logged a slow consumer, set maxPendingBytes to the server's max_pending",
    )
  }
}
