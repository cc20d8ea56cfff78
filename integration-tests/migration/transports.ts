import { systemClock } from '@waybill/core/internal'
import type { Intake, Transport } from 'waybill/transport'
import { changed, onClock } from '../support/transports.js'

/** `transport`, whose buses have a clock that is so far ahead, or with a negative `aheadMs` behind. */
export function withClock(transport: Transport, aheadMs: number): Transport {
  return onClock(transport, { ...systemClock, now: () => Date.now() + aheadMs, jitter: 0 })
}

/**
 * `transport`, whose buses live `aheadMs` in the future. The broker's timers cannot be moved, so the adapter keeps the true
 * time and is asked for the waiting messages.
 */
export function inTheFuture(transport: Transport, aheadMs: number): Transport {
  const takingWaiting = (intake: Intake): Intake => Object.create(intake, { takesWaiting: { value: true } }) as Intake
  const inThePresent: Transport = {
    ...transport,
    connect: (context) => transport.connect({ ...context, clock: systemClock }),
  }
  return changed(withClock(inThePresent, aheadMs), (real) => ({
    consume: (subscription, intake) => real.consume(subscription, takingWaiting(intake)),
  }))
}
