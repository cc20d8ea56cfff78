/** Kafka's own numbers. */

export const MIB = 1024 * 1024

export const DAY_MS = 86_400_000

export const DEFAULT_PORT = 9092

/** As `retention.ms` or `retention.bytes`. */
export const UNLIMITED = -1

/** Kafka takes no smaller `segment.bytes`, and the largest here is its default. */
export const SEGMENT_BYTES = { min: MIB, max: 1024 * MIB }

/** `segment.ms` by default. */
export const DEFAULT_SEGMENT_MS = 7 * DAY_MS

/** What is tried when a cluster refuses a value: the ceiling of MSK Serverless, and the floors of Confluent Cloud. */
export const HOSTED = { maxMessageBytes: 8 * MIB, minSegmentBytes: 50 * MIB, minSegmentMs: 4 * 3_600_000 }

/** Stats follow a dead-letter topic for this long before they read it anew, and must miss no tombstone meanwhile. */
export const MIN_TOMBSTONE_MS = 3_600_000

/** The protocol has 16 bits for a replication factor. */
export const MAX_REPLICAS = 32_767

/** `offset.metadata.max.bytes` by default. */
export const MAX_COMMIT_METADATA_LENGTH = 4096

/** How much larger than `maxDecompressedBytes` a batch of copies may be, since a copy has more headers than its original. */
export const COPY_ALLOWANCE_BYTES = MIB
