import { z } from 'zod'
import type { Position } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import { isQuery } from '../../contracts/query.js'
import { isChannel } from '../../contracts/shared-channel.js'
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

/** RabbitMQ prefetches at most 65,535 messages, and a subscription holds one batch more than it runs. */
const MAX_BATCHED = 20_000

const concurrency = z.int().min(1).max(10_000)

const commonOptions = z.strictObject({
  delivery: z.enum(['at-most-once', 'at-least-once', 'effectively-once']),
  dedupe: implementing<Dedupe>('the result of redisDedupe()', 'open').optional(),
  concurrency: concurrency.default(10),
  timeoutMs: duration.default(300_000),
  graceMs: wait.default(5000),
  retry: retryOptions.optional(),
  rateLimit: z.strictObject({ messages: z.int().min(1), perMs: duration.default(1000) }).optional(),
  onDeadLetter: z.enum(['continue', 'park-key']).optional(),
  maxParked: z.int().min(1).optional(),
})

const channelOptions = z.object({
  onUnknownType: z.enum(['hold', 'skip']).optional(),
  unknownTypeHoldMs: wait.optional(),
})

const batchOptions = z.object({
  size: z.int().min(1).max(10_000).default(100),
  maxWaitMs: wait.default(200),
  concurrency: concurrency.default(2),
  rateLimit: z.never('does not go with a batch, whose messages all start at once').optional(),
})

const notForQuery = z.never('does not go with a query').optional()

/** A dedupe could not keep the reply for a repeated request. */
const queryOptions = z.object({ dedupe: notForQuery, onDeadLetter: notForQuery, maxParked: notForQuery })

export type Options = z.output<typeof commonOptions> &
  z.output<typeof channelOptions> & {
    group?: string
    from?: Position
    broadcast?: boolean
    size?: number
    maxWaitMs?: number
  }

/** The options that a handler of this contract takes. */
export function handlerOptions(contract: Contract, batched: boolean, clock: Clock): z.ZodType<Options> {
  const eventShape = { group: label.optional(), from: position(clock).optional(), broadcast: z.boolean().optional() }
  const schema = commonOptions.extend({
    ...(contract.kind === 'event' && eventShape),
    ...(isChannel(contract) && channelOptions.shape),
    ...(isQuery(contract) && queryOptions.shape),
    ...(batched && batchOptions.shape),
  }) as unknown as z.ZodType<Options>
  return schema.refine(
    ({ size = 1, concurrency }) => size * concurrency <= MAX_BATCHED,
    `size times concurrency must not be more than ${MAX_BATCHED}`,
  )
}
