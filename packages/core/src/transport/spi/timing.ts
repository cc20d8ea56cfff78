import { z } from 'zod'
import { duration } from '../../support/options.js'

/** Options that every transport takes, also as query parameters of its URL. */
export interface TimingOptions {
  /** How long one try to connect may take. Default: 5,000. */
  connectTimeoutMs?: number
  /** How long the broker may take to answer one request. Default: 10,000. */
  requestTimeoutMs?: number
  /** How long a send may take, resends included, once it is first in its key's line. Default: 30,000. */
  sendTimeoutMs?: number
  /** How long a worker may be silent before the broker gives its messages to another. At least 1,000. Default: 30,000. */
  leaseMs?: number
}

export type Timing = Readonly<Required<TimingOptions>>

/** The zod fields of `TimingOptions`, to spread into an adapter's options. */
export const timingShape = {
  connectTimeoutMs: duration.default(5000),
  requestTimeoutMs: duration.default(10_000),
  sendTimeoutMs: duration.default(30_000),
  leaseMs: z.int().min(1000).max(1_800_000).default(30_000),
}

/** Only the timing of an adapter's options, which may also hold secrets. */
export function timingOf({ connectTimeoutMs, requestTimeoutMs, sendTimeoutMs, leaseMs }: Timing): Timing {
  return { connectTimeoutMs, requestTimeoutMs, sendTimeoutMs, leaseMs }
}
