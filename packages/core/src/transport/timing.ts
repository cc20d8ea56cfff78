import { z } from 'zod'
import { duration } from '../support/options.js'

/** The zod fields of `TimingOptions`, to spread into an adapter's options. */
export const timingShape = {
  connectTimeoutMs: duration.default(5000),
  requestTimeoutMs: duration.default(10_000),
  sendTimeoutMs: duration.default(30_000),
  leaseMs: z.int().min(1000).max(1_800_000).default(30_000),
}
