import type { SubscriptionStats } from '@waybill/core'
import { EXPIRY_WARNING_MS } from '@waybill/operator'
import { CONCERNS, type Concern, type SubscriptionFigures } from '../protocol.js'

/** A backlog is behind once it has waited for so long. */
const BEHIND_MS = 60_000

/** What is known of one subscription now. */
export interface Condition {
  readonly stats: SubscriptionStats
  /** Whether its broker or its store has failed to answer. */
  readonly unread: boolean
  readonly hasDeadLetters: boolean
  /** For how long its backlog has been seen above 0 without shrinking. It stands in where a broker tells no age. */
  readonly stalledMs: number
}

/** The worst that holds. */
export function concernOf({ stats, unread, hasDeadLetters, stalledMs }: Condition): Concern {
  const { oldestAgeMs, retentionMs, deadLetters, deadLettersExpireInMs = Infinity, parkedKeys = 0 } = stats
  if (unread) return 'unread'
  if ((oldestAgeMs ?? 0) > retentionMs / 2 || deadLettersExpireInMs < EXPIRY_WARNING_MS) return 'expiring'
  if (parkedKeys > 0) return 'parked'
  if ((oldestAgeMs ?? stalledMs) >= BEHIND_MS) return 'behind'
  if ((deadLetters ?? 0) > 0) return 'dead-letters'
  return stats.backlog === undefined || (hasDeadLetters && deadLetters === undefined) ? 'uncounted' : 'none'
}

/** Sorts the worst first. Of a backlog only the order of magnitude counts, so that rows seldom move. */
export function worstFirst(a: SubscriptionFigures, b: SubscriptionFigures): number {
  return CONCERNS.indexOf(a.concern) - CONCERNS.indexOf(b.concern) || sizeOf(b) - sizeOf(a)
}

function sizeOf({ concern, backlog = 0, deadLetters = 0, parkedKeys = 0 }: SubscriptionFigures): number {
  if (concern === 'parked') return parkedKeys
  if (concern === 'dead-letters') return deadLetters
  return Math.max(2, String(backlog).length)
}
