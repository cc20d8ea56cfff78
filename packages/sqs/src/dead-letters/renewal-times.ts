/** The tag of a dead-letter queue: a time on AWS's clock, before which none of its messages began its retention. */
export const OLDEST_TAG = 'waybill-letters-since'

/** All times are shares of the dead-letter queue's real retention. The comments give them for 14 days. */
interface RenewalTimes {
  /** A pass replaces the dead letters that are older than this: 3.5 days. */
  readonly renewAgeMs: number
  /** No dead letter is older than this just after a pass, not even one that SQS then moves in: from 3.5 to 10 days. */
  readonly oldestMs: number
  /** From one pass to the next: from an hour to a day. */
  readonly intervalMs: number
  /** Between two checks of whether a pass is due: an hour. */
  readonly checkMs: number
}

/** `movedAgeMs`: the greatest age that a message can have when SQS moves it to the dead-letter queue. */
export function renewalTimes(retentionMs: number, movedAgeMs: number): RenewalTimes {
  const dayMs = retentionMs / 14
  const checkMs = dayMs / 24
  const renewAgeMs = retentionMs / 4
  return {
    renewAgeMs,
    // Without the cap, a contract that keeps messages for 14 days would make every dead letter seem about to expire.
    oldestMs: Math.max(renewAgeMs, Math.min(movedAgeMs, 10 * dayMs)),
    intervalMs: Math.max(checkMs, Math.min(dayMs, (retentionMs - movedAgeMs) / 7)),
    checkMs,
  }
}

/** Whether a dead letter was stored so long after its failure that only a renewal explains it, and no wrong clock. */
export function isRenewedCopy(failedAt: number, storedAt: number, retentionMs: number): boolean {
  return failedAt > 0 && storedAt - failedAt > renewalTimes(retentionMs, 0).renewAgeMs / 2
}

/** No dead letter began its retention before this time. Until the first pass sets the tag, it is the queue's creation. */
export function oldestStoredAt(tags: Readonly<Record<string, string>>, queueCreatedAt: number): number {
  return Date.parse(tags[OLDEST_TAG] ?? '') || queueCreatedAt
}
