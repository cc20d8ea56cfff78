import { allSettledOrThrow } from '@waybill/core/internal'
import { FLAVOURS, type Flavour } from './protocol.js'

/** Measures both flavours side by side, since most of the time is waiting. Nothing is still running when it rejects. */
export async function onBothFlavours(measure: (flavour: Flavour) => Promise<void>): Promise<void> {
  await allSettledOrThrow(FLAVOURS.map(measure))
}
