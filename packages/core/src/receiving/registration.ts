import { z } from 'zod'
import { subscriptionOf, titleOf, type Subscription } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { checkChannel } from '../runtime/refusals.js'
import type { Runtime } from '../runtime/runtime.js'
import type { Dedupe } from '../storage/guard.js'
import { backoffMs, type Backoff } from '../support/backoff.js'
import { WaybillError } from '../support/errors.js'
import { callback, duration, implementing, label, LONGEST_WAIT_MS, parseOptions } from '../support/options.js'
import type { Transport } from '../transport/transport.js'
import type { Handler } from './types.js'

export interface RetryPolicy extends Backoff {
  readonly attempts: number
}

/** A handler with all its settings filled in. */
export interface Registration {
  readonly contract: Contract
  readonly subscription: Subscription
  readonly handler: Handler<unknown>
  readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
  readonly dedupe?: Dedupe | undefined
  readonly concurrency: number
  readonly timeoutMs: number
  readonly graceMs: number
  readonly retry: RetryPolicy
}

const wait = z.int().min(0).max(LONGEST_WAIT_MS)

const retryOptions = z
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

const commandOptions = z.strictObject({
  delivery: z.enum(['at-most-once', 'at-least-once', 'effectively-once']),
  dedupe: implementing<Dedupe>('the result of redisDedupe()', 'open').optional(),
  concurrency: z.int().min(1).max(10_000).default(10),
  timeoutMs: duration.default(300_000),
  graceMs: wait.default(5000),
  retry: retryOptions.optional(),
})

const eventOptions = commandOptions.extend({ group: label.optional() })

export function register(contract: Contract, options: unknown, handler: unknown, runtime: Runtime): Registration {
  const what = `options for the handler of "${contract.name}"`
  const schema: z.ZodType<z.output<typeof eventOptions>> = contract.kind === 'event' ? eventOptions : commandOptions
  const { group = runtime.service, retry, ...settings } = parseOptions(schema, options, what)
  parseOptions(callback, handler, `handler of "${contract.name}"`)
  const once = settings.delivery === 'at-most-once'
  if (once && retry !== undefined) {
    throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. at-most-once takes no retry: use at-least-once.`)
  }
  if (settings.dedupe !== undefined && settings.delivery !== 'at-least-once') {
    throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. dedupe goes only with at-least-once.`)
  }
  return {
    ...settings,
    contract,
    subscription: subscriptionOf(contract, runtime.namespace, group),
    handler: handler as Handler<unknown>,
    retry: retry ?? retryOptions.parse(once ? { attempts: 1 } : {}),
  }
}

/** Refuses a handler whose guarantee the broker cannot give. */
export function checkRegistration(registration: Registration, transport: Transport): void {
  checkChannel(registration.subscription.channel, transport)
  const reason = refusal(registration, transport)
  if (reason === undefined) return
  const title = titleOf(registration.subscription)
  throw new WaybillError('UNSUPPORTED', `Cannot handle ${title} on ${transport.name}: ${reason}.`)
}

function refusal({ subscription, delivery, timeoutMs, retry }: Registration, transport: Transport): string | undefined {
  const { ordered, retentionMs } = subscription.channel
  const { maxLeaseMs } = transport.capabilities
  const waits = totalWaitMs(retry)
  if (ordered && delivery === 'at-most-once') {
    return (
      'at-most-once acknowledges before the handler runs, which frees the key for another worker and breaks orderBy. ' +
      'Use at-least-once with retry: { attempts: 1 }'
    )
  }
  if (timeoutMs > maxLeaseMs) return `a lease lasts at most ${maxLeaseMs} ms. Lower timeoutMs`
  if (ordered && waits > maxLeaseMs) {
    return (
      `an ordered message retries in place, these retries can wait ${waits} ms in all, and a lease lasts at most ` +
      `${maxLeaseMs} ms. Lower retry.attempts or retry.maxDelayMs`
    )
  }
  if ((ordered ? waits : backoffMs(retry, retry.attempts - 1, 1)) > retentionMs && retry.attempts > 1) {
    return `a retry can wait longer than the retention of ${retentionMs} ms. Shorten the retries, or raise retentionMs`
  }
  return undefined
}

/** The longest that all waits between a message's attempts can add up to. */
export function totalWaitMs(retry: RetryPolicy): number {
  let total = 0
  for (let failures = 1; failures < retry.attempts; failures++) total += backoffMs(retry, failures, 1)
  return total
}
