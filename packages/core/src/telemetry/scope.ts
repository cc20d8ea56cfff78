import { context, diag, ROOT_CONTEXT } from '@opentelemetry/api'
import type { Clock } from '../support/clock.js'

/** Runs `work`, and all that it starts, outside the caller's trace. */
export function detached<T>(work: () => T): T {
  return context.with(ROOT_CONTEXT, work)
}

/** One timer serves many messages, and must not take on the trace of the one that set it. */
export function detachedClock(clock: Clock): Clock {
  return {
    now: () => clock.now(),
    monotonic: () => clock.monotonic(),
    after: (ms, callback, kind) => clock.after(ms, () => detached(callback), kind),
    get jitter() {
      return clock.jitter
    },
  }
}

/** Catches errors of a sampler, span processor or propagator. Those are the user's code, and must not fail a message. */
export function safely<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    diag.error('Waybill could not trace a message', error)
    return undefined
  }
}
