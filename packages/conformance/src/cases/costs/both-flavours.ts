import { FLAVOURS, type Flavour } from './protocol.js'

/** Measures both flavours side by side, since most of the time is waiting. Nothing is still running when it rejects. */
export async function onBothFlavours(measure: (flavour: Flavour) => Promise<void>): Promise<void> {
  for (const outcome of await Promise.allSettled(FLAVOURS.map(measure))) {
    if (outcome.status === 'rejected') throw outcome.reason
  }
}
