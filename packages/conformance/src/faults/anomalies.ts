/** One departure from handling each message once and in order. */
export interface Anomaly {
  /** One message, or the late one and the one that got ahead of it. */
  readonly ids: readonly string[]
  readonly group: string | undefined
  /** Set if it breaks none of Waybill's promises. It is counted all the same. */
  readonly allowed: boolean
}

export type AnomalyKind =
  /** Accepted, and in the end neither handled by a group nor in its dead letters. Allowed if `at-most-once` took it. */
  | 'lost'
  /** Accepted, and handled only by the fresh worker that replaced the others when nothing moved. */
  | 'stuck'
  /** Once for each effect beyond a message's first in a group. Always allowed: `doubled` has those that are not. */
  | 'duplicated'
  /** A second effect under `effectively-once`, or under `at-most-once` of a message that was stored once. */
  | 'doubled'
  /** It first took effect after a message of its key that was sent after it. */
  | 'reordered'
  /** Two groups had two messages of one key in opposite orders. */
  | 'disagreeing'
  /** It took effect again after a newer message of its key, which did not follow it again. */
  | 'stale'
  /** Two messages of one key ran at once in one group, while both leases were held. */
  | 'overlapping'
  /** Handled although every send of it was rejected or rolled back, or although nobody sent it. */
  | 'phantom'
  /** A handler or a dead letter got another payload than was sent. */
  | 'corrupted'
  /** A default that the schema generates had more values than the message had sends. */
  | 'regenerated'
  /** A stored body held a field that the schema drops. */
  | 'leaked'

/** What the checker finds in a history. */
export interface Anomalies extends Readonly<Record<AnomalyKind, readonly Anomaly[]>> {
  readonly accepted: number
  /** The longest that a message waited for its effect, counted from its send or the last fault or repair, if later. */
  readonly recoveryMs: number
}
