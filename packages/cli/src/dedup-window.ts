import type { Channel, Transport } from '@waybill/core/internal'

/** For how long the broker drops a repeated id on this channel. `undefined`: it never does. */
export function dedupWindowOf(
  { ordered, transient }: Channel,
  { capabilities: { dedup } }: Transport,
): number | undefined {
  return !transient && (ordered || dedup?.channels === 'all') ? dedup?.windowMs : undefined
}
