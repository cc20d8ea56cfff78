export const DEFAULT_PORT = 4222

/** JetStream's API counts time in nanoseconds. */
export const NANOS_PER_MS = 1_000_000

/** A duration is a signed 64-bit number of nanoseconds, which ends at 292 years. */
export const LONGEST_DURATION_MS = 290 * 365 * 86_400_000

/** For how long a stream drops a repeated `Nats-Msg-Id`, by default. */
export const DEDUP_WINDOW_MS = 120_000

/** A stream refuses a message whose headers take more. */
export const MAX_HEADER_BYTES = 65_535

/** What the file store counts against `max_bytes` for a message, besides its subject, headers and body. */
export const RECORD_OVERHEAD_BYTES = 34

/** How JetStream's API spells the absence of a limit. */
export const UNLIMITED = -1
