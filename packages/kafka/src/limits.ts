/** Kafka's own numbers. */

export const MIB = 1024 * 1024

export const DEFAULT_PORT = 9092

/** As `retention.ms` or `retention.bytes`. */
export const UNLIMITED = -1

/** Kafka takes no smaller `segment.bytes`, and the largest here is its default. */
export const SEGMENT_BYTES = { least: MIB, most: 1024 * MIB }

/** `segment.ms` by default. */
export const DEFAULT_SEGMENT_MS = 7 * 86_400_000

/** The protocol has 16 bits for a replication factor. */
export const MAX_REPLICAS = 32_767

/** `offset.metadata.max.bytes` by default. */
export const MAX_COMMIT_METADATA_LENGTH = 4096
