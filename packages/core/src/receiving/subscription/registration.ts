import { broadcastOf, subscriptionOf, type Subscription } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import type { Route } from '../../routing/router.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { Dedupe } from '../../storage/idempotency.js'
import { WaybillError } from '../../support/errors.js'
import { callback, parseOptions } from '../../support/options.js'
import type { RetrySettings } from '../failure/retry-policy.js'
import type { Handler, RateLimit } from '../types.js'
import { handlerTableOf, type HandlerTable } from './dispatch.js'
import { commandOptions, eventOptions, retryOptions, type Options } from './options.js'
import { PauseController } from './pause-controller.js'

/** For how many leases a broadcast subscriber may be away before the broker deletes its queue. */
const LINGER_LEASES = 10

/** One call of `handle` or `subscribe`, with all its settings filled in. */
export interface Registration extends HandlerTable {
  readonly route: Route
  readonly subscription: Subscription
  readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
  readonly dedupe?: Dedupe | undefined
  readonly concurrency: number
  readonly timeoutMs: number
  readonly graceMs: number
  readonly retry: RetrySettings
  readonly rateLimit?: Required<RateLimit> | undefined
  readonly pauseController: PauseController
}

export function register(
  route: Route,
  contract: Contract,
  given: unknown,
  handler: unknown,
  runtime: Runtime,
): Registration {
  const { service, namespace, clock } = runtime
  const what = `options for the handler of "${contract.name}"`
  const options = parseOptions<Options>(contract.kind === 'event' ? eventOptions(clock) : commandOptions, given, what)
  parseOptions(callback, handler, `handler of "${contract.name}"`)
  const problem = contradiction(contract, options)
  if (problem !== undefined) throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. ${problem}.`)
  const { group = service, from, broadcast, retry, ...settings } = options
  return {
    ...settings,
    ...handlerTableOf({ contract, handler: handler as Handler<unknown> }),
    route,
    subscription: broadcast
      ? broadcastOf(contract, namespace, LINGER_LEASES * route.transport.timing.leaseMs)
      : { ...subscriptionOf(contract, namespace, group), from },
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
