/** What a case can measure. Counts are of messages. */
export type Measurements = Partial<
  Record<
    | 'accepted'
    | 'lost'
    | 'duplicated'
    | 'reordered'
    | 'overlapping'
    | 'stuck'
    /** Took effect twice though the delivery mode rules that out. */
    | 'doubled'
    /** Came in one order to one group, and in the opposite order to another. */
    | 'disagreeing'
    /** Took effect again after a newer message of its key, which did not follow it again. */
    | 'stale'
    /** How many times a worker was killed. */
    | 'kills'
    /** The longest that a message waited for its effect, from its send or the last fault or repair, if later. */
    | 'recoveryMs'
    /** A worker's heap at the end of a soak, as a percentage of what it was after the first fifth. */
    | 'heapPercent'
    | 'faults'
    /** How long after its time the latest of the delayed messages reached its handler. */
    | 'lateMs'
    | 'dedupWindowMs'
    | 'largestCommandBytes'
    | 'largestEventBytes',
    number
  >
>
