/** Kafka's limits and defaults. */

export const MIB = 1024 * 1024

export const DAY_MS = 86_400_000

export const DEFAULT_PORT = 9092

/** The value of `retention.ms` or `retention.bytes` that sets no limit. */
export const UNLIMITED = -1

/** The range of `segment.bytes` that Waybill asks for: from Kafka's minimum to its default. */
export const SEGMENT_BYTES = { min: MIB, max: 1024 * MIB }

/** `segment.ms` by default. */
export const DEFAULT_SEGMENT_MS = 7 * DAY_MS

/**
 * The values to try when a cluster refuses Waybill's: the ceiling of MSK Serverless, and the floors of Confluent Cloud.
 */
export const HOSTED = { maxMessageBytes: 8 * MIB, minSegmentBytes: 50 * MIB, minSegmentMs: 4 * 3_600_000 }

/**
 * The least `delete.retention.ms`. Stats read only the new part of a dead-letter topic for this long, and must miss no
 * tombstone.
 */
export const MIN_TOMBSTONE_MS = 3_600_000

/** The protocol has 16 bits for a replication factor. */
export const MAX_REPLICAS = 32_767

/** `offset.metadata.max.bytes` by default. */
export const MAX_COMMIT_METADATA_LENGTH = 4096

/** How much larger than `maxDecompressedBytes` a batch of copies may be, since a copy has more headers than its original. */
export const COPY_ALLOWANCE_BYTES = 1 * MIB
