import { z } from 'zod'

/** Options of `createTestKit`. */
export interface TestKitOptions {
  /** Repeats, reorders and loses messages as far as each guarantee allows. A seed always does the same. Default: off. */
  hostile?: { seed: number }
  /** Where the clock starts. Default: 2030-01-01T00:00:00Z. */
  now?: Date
  /**
   * For how much real time nothing may move before a running handler counts as stuck, or the kit moves the clock for a
   * request that the test awaits. Default: 1,000.
   */
  patienceMs?: number
  /** How many runs of handlers one call may set off before it counts as endless. Default: 2,000. */
  maxRuns?: number
}

export const kitOptions = z
  .strictObject({
    hostile: z.strictObject({ seed: z.int() }).optional(),
    now: z.date().default(new Date('2030-01-01T00:00:00Z')),
    patienceMs: z.int().min(1).max(3_600_000).default(1000),
    maxRuns: z.int().min(1).default(2000),
  })
  .prefault({})

export type Settings = z.output<typeof kitOptions>

const CENTURY_MS = 36_525 * 86_400_000

export const span = z.int().min(0).max(CENTURY_MS)

export const groupOptions = z.strictObject({ group: z.string().optional() }).prefault({})

export const contractSchema = z.object(
  { kind: z.enum(['command', 'event']), name: z.string() },
  'expected a contract made by command(), event(), query() or channel()',
)
