import type { Channel, Transport } from '@waybill/core/internal'

/** For how long the broker drops a repeated id on this channel. `undefined`: it never does. */
export function dedupWindowOf(
  { ordered, transient, query }: Channel,
  { capabilities: { dedup } }: Transport,
): number | undefined {
  // A request that repeats an id is stored again, since it needs a reply again.
  return !transient && !query && (ordered || dedup?.channels === 'all') ? dedup?.windowMs : undefined
}
