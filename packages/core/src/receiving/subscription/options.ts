import { z } from 'zod'
import type { Position } from '../../contracts/channel.js'
import type { Dedupe } from '../../storage/idempotency.js'
import type { Clock } from '../../support/clock.js'
import { duration, implementing, label, LONGEST_WAIT_MS } from '../../support/options.js'

const wait = z.int().min(0).max(LONGEST_WAIT_MS)

export const retryOptions = z
  .strictObject({
    attempts: z.int().min(1).max(1_000_000).default(5),
    delayMs: wait.optional(),
    maxDelayMs: wait.optional(),
  })
  .transform(({ attempts, maxDelayMs, delayMs = Math.min(1000, maxDelayMs ?? Infinity) }) => ({
    attempts,
    delayMs,
    maxDelayMs: maxDelayMs ?? Math.max(60_000, delayMs),
  }))
  .refine(({ delayMs, maxDelayMs }) => delayMs <= maxDelayMs, 'delayMs must not be more than maxDelayMs')

/** Where a group starts or rewinds to. A time in the future is refused, since it would skip the events until then. */
export function position(clock: Clock): z.ZodType<Position> {
  return z
    .union([z.literal('beginning'), z.date()], { error: "expected 'beginning' or a valid Date" })
    .transform((given) => (given === 'beginning' || given.getTime() <= 0 ? 'beginning' : given.getTime()))
    .refine((place) => place === 'beginning' || place <= clock.now(), 'must not be in the future')
}

export const commandOptions = z.strictObject({
  delivery: z.enum(['at-most-once', 'at-least-once', 'effectively-once']),
  dedupe: implementing<Dedupe>('the result of redisDedupe()', 'open').optional(),
  concurrency: z.int().min(1).max(10_000).default(10),
  timeoutMs: duration.default(300_000),
  graceMs: wait.default(5000),
  retry: retryOptions.optional(),
  rateLimit: z.strictObject({ messages: z.int().min(1), perMs: duration.default(1000) }).optional(),
})

export type Options = z.output<typeof commandOptions> & { group?: string; from?: Position; broadcast?: boolean }

export function eventOptions(clock: Clock): z.ZodType<Options> {
  return commandOptions.extend({
    group: label.optional(),
    from: position(clock).optional(),
    broadcast: z.boolean().optional(),
  })
}
