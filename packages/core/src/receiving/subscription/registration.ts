import { z } from 'zod'
import { broadcastOf, LINGER_LEASES, subscriptionOf, type Subscription } from '../../contracts/channel.js'
import type { Contract } from '../../contracts/contract.js'
import { isQuery } from '../../contracts/query.js'
import { isChannel } from '../../contracts/shared-channel.js'
import type { Route } from '../../routing/router.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { Dedupe } from '../../storage/idempotency.js'
import { WaybillError } from '../../support/errors.js'
import { callback, parseOptions } from '../../support/options.js'
import type { BatchSettings } from '../batching/types.js'
import type { RetrySettings } from '../failure/retry-policy.js'
import type { Handler, RateLimit } from '../types.js'
import { handlerTableOf, type HandlerTable, type TypeHandler } from './dispatch.js'
import { handlerOptions, retryOptions, type Options } from './options.js'
import { PauseController } from './pause-controller.js'

/** One call of `handle`, `subscribe`, `respond` or their batch forms, with all its settings filled in. */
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
  readonly onDeadLetter: 'continue' | 'park-key'
  readonly maxParked: number
  readonly onUnknownType: 'hold' | 'skip'
  readonly unknownTypeHoldMs: number
  readonly batch?: BatchSettings | undefined
  readonly pauseController: PauseController
}

/** What a method that registers a handler was called with. */
export interface HandlerCall {
  readonly contract: Contract
  readonly options: unknown
  readonly handler: unknown
  readonly batched: boolean
}

export function register(route: Route, call: HandlerCall, { service, namespace, clock }: Runtime): Registration {
  const { contract, batched } = call
  const what = `options for the handler of "${contract.name}"`
  const options = parseOptions(handlerOptions(contract, batched, clock), call.options, what)
  const table = tableOf(call)
  const problem = contradiction(contract, options)
  if (problem !== undefined) throw new WaybillError('INVALID_OPTIONS', `Invalid ${what}. ${problem}.`)
  const { group = service, from, broadcast, retry, size, maxWaitMs, ...settings } = options
  const runsOnce = settings.delivery === 'at-most-once' || isQuery(contract)
  return {
    ...settings,
    ...table,
    route,
    subscription: broadcast
      ? broadcastOf(contract, namespace, LINGER_LEASES * route.transport.timing.leaseMs)
      : { ...subscriptionOf(contract, namespace, group), from },
    retry: retry ?? retryOptions.parse(runsOnce ? { attempts: 1 } : {}),
    onDeadLetter: settings.onDeadLetter ?? 'continue',
    maxParked: settings.maxParked ?? 1_000_000,
    onUnknownType: settings.onUnknownType ?? 'hold',
    unknownTypeHoldMs: settings.unknownTypeHoldMs ?? 600_000,
    batch: batched ? ({ size, maxWaitMs, handler: call.handler } as BatchSettings) : undefined,
    pauseController: new PauseController(),
  }
}

const typeHandler = z.custom<TypeHandler['handler']>(
  (value) => typeof value === 'function' || value === 'ignore',
  "expected a function or 'ignore'",
)

function tableOf({ contract, handler, batched }: HandlerCall): HandlerTable {
  if (batched || !isChannel(contract)) {
    parseOptions(callback, handler, `handler of "${contract.name}"`)
    return handlerTableOf(contract, () => (batched ? 'batch' : (handler as Handler<unknown>)))
  }
  const shape = Object.fromEntries(Object.keys(contract.types).map((name) => [name, typeHandler]))
  const byName = parseOptions(z.strictObject(shape), handler, `handlers of the channel "${contract.name}"`)
  return handlerTableOf(contract, (name = '') => byName[name] ?? 'unknown')
}

function contradiction(contract: Contract, options: Options): string | undefined {
  const { delivery, retry, dedupe, broadcast, group, from, onDeadLetter, maxParked } = options
  if (onDeadLetter === 'park-key') {
    if (contract.orderBy === undefined) return 'park-key needs a contract with orderBy'
    if (delivery === 'at-most-once') return 'at-most-once keeps no order, so it cannot park a key'
    if (broadcast === true) return 'broadcast keeps no dead letters, so it cannot park a key'
  } else if (maxParked !== undefined) return "maxParked goes only with onDeadLetter: 'park-key'"
  if (delivery === 'at-most-once' && retry !== undefined) return 'at-most-once takes no retry: use at-least-once'
  if (delivery !== 'at-least-once' && dedupe !== undefined) return 'dedupe goes only with at-least-once'
  if (delivery !== 'at-most-once' && contract.durability === 'transient') {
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
