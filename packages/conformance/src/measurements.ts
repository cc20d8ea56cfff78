/** Stands for `Infinity`, which JSON cannot hold. */
export const NO_LIMIT = -1

/** What a case can measure. Counts are of messages. */
export type Measurements = Partial<
  Record<
    | 'accepted'
    | 'lost'
    /** Lost of as many as `accepted`, where the adapter left syncing to the broker's own default. */
    | 'lostUnsynced'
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
    | 'largestEventBytes'
    /** The most messages of one key that came in one batch, whose `size` was `batchSize`. */
    | 'batchOfOneKey'
    | 'batchSize'
    /** Where all processes of a service read their replies from one topic: how many partitions it has. */
    | 'replyPartitions'
    /** Topics, queues, streams and the like that one contract takes on the broker. */
    | 'resources'
    /** Of all the topics among those resources. */
    | 'partitions'
    /** Open sockets of a bus that sends and handles one contract. */
    | `${'unordered' | 'ordered'}Sockets`
    /** How many more it has for each further contract. */
    | `${'unordered' | 'ordered'}SocketsPerContract`
    /** How often an idle worker wrote to its sockets. */
    | `${'unordered' | 'ordered'}WritesPerMinute`
    | `${'unordered' | 'ordered'}DuplicatesPerCrash`
    /** From the fault of a worker until another had its message. */
    | `${'unordered' | 'ordered'}RecoveryMs`
    | 'messagesPerSecond'
    /** How long the broker keeps a command that nobody handles. -1 is no limit. */
    | 'commandRetentionMs'
    /** How long the broker keeps a dead letter while no worker runs. -1 is no limit. */
    | 'deadLetterRetentionMs',
    number
  >
>
