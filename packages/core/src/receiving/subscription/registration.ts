import { broadcastOf, subscriptionOf, titleOf, type Subscription } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import { subscriptionRefusals } from '../../routing/refusals.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { Dedupe } from '../../storage/idempotency.js'
import { backoffMs } from '../../support/backoff.js'
import { WaybillError } from '../../support/errors.js'
import { callback, parseOptions } from '../../support/options.js'
import type { Transport } from '../../transport/spi/transport.js'
import { totalWaitMs, type RetryPolicy } from '../failure/retry-policy.js'
import { RATE_LIMITED_PREFETCH_MS } from '../flow-control/adaptive-prefetch.js'
import type { Handler, RateLimit } from '../types.js'
import { commandOptions, eventOptions, retryOptions, type Options } from './options.js'
import { PauseController } from './pause-controller.js'

/** How many leases a broadcast subscriber may be away before its copy of the events is cleared up. */
const LINGER_LEASES = 10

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
  readonly rateLimit?: Required<RateLimit> | undefined
  readonly pauseController: PauseController
}

export function register(contract: Contract, given: unknown, handler: unknown, runtime: Runtime): Registration {
  const { service, namespace, transport, clock } = runtime
  const what = `options for the handler of "${contract.name}"`
  const options = parseOptions<Options>(contract.kind === 'event' ? eventOptions(clock) : commandOptions, given, what)
  parseOptions(callback, handler, `handler of "${contract.name}"`)
  const problem = contradiction(contract, options)
  if (problem !== undefined) throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. ${problem}.`)
  const { group = service, from, broadcast, retry, ...settings } = options
  return {
    ...settings,
    contract,
    subscription: broadcast
      ? broadcastOf(contract, namespace, LINGER_LEASES * transport.timing.leaseMs)
      : { ...subscriptionOf(contract, namespace, group), from },
    handler: handler as Handler<unknown>,
    retry: retry ?? retryOptions.parse(settings.delivery === 'at-most-once' ? { attempts: 1 } : {}),
    pauseController: new PauseController(),
  }
}

function contradiction({ durability }: Contract, options: Options): string | undefined {
  const { delivery, retry, dedupe, broadcast, group, from } = options
  if (delivery === 'at-most-once' && retry !== undefined) return 'at-most-once takes no retry: use at-least-once'
  if (delivery !== 'at-least-once' && dedupe !== undefined) return 'dedupe goes only with at-least-once'
  if (delivery !== 'at-most-once' && durability === 'transient') {
    return 'A transient message may be lost, so its delivery must be at-most-once'
  }
  if (broadcast !== true) return undefined
  if (group !== undefined || from !== undefined)
    return 'broadcast starts now and is in no group, so it takes no group or from'
  if (delivery === 'effectively-once' || dedupe !== undefined) {
    return 'broadcast runs once in each process, so it goes with neither effectively-once nor dedupe'
  }
  return undefined
}

/** Each reason why the broker cannot give a handler its guarantee. */
export function* registrationRefusals(registration: Registration, transport: Transport): Generator<string> {
  const { subscription } = registration
  yield* subscriptionRefusals(subscription, transport)
  for (const reason of handlerRefusals(registration, transport)) {
    yield `Cannot handle ${titleOf(subscription)} on ${transport.name}: ${reason}.`
  }
}

function* handlerRefusals(registration: Registration, transport: Transport): Generator<string> {
  const { subscription, delivery, timeoutMs, retry, concurrency, rateLimit } = registration
  const { ordered, retentionMs } = subscription.channel
  const { maxLeaseMs } = transport.capabilities
  const waits = totalWaitMs(retry)
  if (ordered && delivery === 'at-most-once') {
    yield (
      'at-most-once acknowledges before the handler runs, which frees the key for another worker and breaks orderBy. ' +
      'Use at-least-once with retry: { attempts: 1 }'
    )
  }
  if (timeoutMs > maxLeaseMs) yield `a lease lasts at most ${maxLeaseMs} ms. Lower timeoutMs`
  if (rateLimit && RATE_LIMITED_PREFETCH_MS + (concurrency * rateLimit.perMs) / rateLimit.messages > maxLeaseMs) {
    yield `at this rate a message can wait longer than a lease, which lasts at most ${maxLeaseMs} ms. Lower concurrency`
  }
  if (ordered && waits > maxLeaseMs) {
    yield (
      `an ordered message retries in place, these retries can wait ${waits} ms in all, and a lease lasts at most ` +
      `${maxLeaseMs} ms. Lower retry.attempts or retry.maxDelayMs`
    )
  }
  if ((ordered ? waits : backoffMs(retry, retry.attempts - 1, 1)) > retentionMs && retry.attempts > 1) {
    yield `a retry can wait longer than the retention of ${retentionMs} ms. Shorten the retries, or raise retentionMs`
  }
}
