/** The limit of a name, a routing key and a basic property in AMQP. */
export const SHORT_STRING_BYTES = 255

/** Amazon MQ's default for `consumer_max_per_channel`. The broker answers one more by closing the connection. */
export const CONSUMERS_PER_CHANNEL = 10

// Queues are declared with the numbers below, and the broker refuses a declaration that differs, so none can change.

export const DEFAULT_PARTITIONS = 8

/** How long the broker lets a delivery go unacknowledged. Time in the prefetch buffer counts, and nothing extends it. */
export const CONSUMER_TIMEOUT_MS = 86_400_000

/**
 * How long RabbitMQ 4.3 lets a consumer whose node is unreachable keep its messages and stay the active consumer.
 * The default is a minute. Earlier releases ignore the argument, and do not wait.
 */
export const DISCONNECTED_TIMEOUT_MS = 1000

/** The last defence against a poison message. It is high, because each stop of a worker counts against all that it held. */
export const DELIVERY_LIMIT = 1000

/**
 * For a queue whose messages are requeued routinely, as by a scan of dead letters. With -1, which means no limit,
 * requeued messages would lose their order.
 */
export const NO_DELIVERY_LIMIT = 2 ** 31 - 1

/** A transient queue drops its oldest messages beyond these sizes, and those that nobody has taken for `keepMs`. */
export const TRANSIENT = { messages: 100_000, bytes: 64 * 1024 * 1024, keepMs: 60_000 } as const

/**
 * The prefetch of each delay queue. It is the same in all workers, so that each takes over all that the last one held, in
 * whatever order that was requeued.
 */
export const DELAY_PREFETCH = 32

/** Below that of any worker's consumer. */
export const LOWEST_PRIORITY = -1

/**
 * The prefetch of each partition, which must be the same in all workers. A quorum queue puts a requeued message behind
 * those requeued before. A worker that took only 1 and 2 of the requeued 1, 2 and 3 would leave 3, 1, 2 when it closes.
 */
export function partitionPrefetch(partitions: number): number {
  return Math.max(4, Math.floor(256 / partitions))
}
