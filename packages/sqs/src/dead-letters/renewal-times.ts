import type { QueueCounts } from '../client/queue-client.js'

/** The tag of a dead-letter queue: a time on AWS's clock, before which none of its letters began its retention. */
export const OLDEST_TAG = 'waybill-letters-since'

/** All times are shares of the dead-letter queue's real retention. The comments give them for 14 days. */
interface RenewalTimes {
  /** A pass replaces the letters that are older than this: 3.5 days. */
  readonly renewAgeMs: number
  /** No letter is older than this just after a pass, not even one that SQS then moves in: from 3.5 to 10 days. */
  readonly oldestMs: number
  /** From one pass to the next: from an hour to a day. */
  readonly intervalMs: number
  /** Between two looks at whether a pass is due: an hour. */
  readonly checkMs: number
}

/** `movedAgeMs`: the most that a message which SQS moves to the queue can have used of its retention. */
export function renewalTimes(retentionMs: number, movedAgeMs: number): RenewalTimes {
  const dayMs = retentionMs / 14
  const checkMs = dayMs / 24
  const renewAgeMs = renewAgeOf(retentionMs)
  return {
    renewAgeMs,
    // Without the cap, a contract that keeps messages for 14 days would make every letter seem about to expire.
    oldestMs: Math.max(renewAgeMs, Math.min(movedAgeMs, 10 * dayMs)),
    intervalMs: Math.max(checkMs, Math.min(dayMs, (retentionMs - movedAgeMs) / 7)),
    checkMs,
  }
}

/** Whether a letter failed so long before it was stored that it is a renewed copy, and no clock's error explains it. */
export function isRenewedCopy(failedAt: number, storedAt: number, retentionMs: number): boolean {
  return failedAt > 0 && storedAt - failedAt > renewAgeOf(retentionMs) / 2
}

/** No letter began its retention before this time. Before the first pass, only the queue's own age tells. */
export function oldestStoredAt(
  tags: Readonly<Record<string, string>>,
  { createdAt }: Pick<QueueCounts, 'createdAt'>,
): number {
  return Date.parse(tags[OLDEST_TAG] ?? '') || createdAt
}

function renewAgeOf(retentionMs: number): number {
  return retentionMs / 4
}
