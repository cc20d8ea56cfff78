import type { Contract, SendOptions } from '@waybill/core'
import { channelOf, type Transport } from '@waybill/core/internal'
import { brokersOf } from '@waybill/core/operating'
import { dedupWindowOf } from '../dedup-window.js'

export const DUPLICATE_ADVICE =
  'A message that is dropped as a duplicate never runs, whatever its payload. To correct a dead letter, do not purge ' +
  'it: use "waybill dlq redrive --repair FILE". If an earlier message with the same id is as good, as in a rerun, ' +
  'add --allow-duplicates.'

/** Whether the ids may be repeats, and a broker would drop a repeat while it answers as if it had stored it. */
export function mayDropSilently(contract: Contract, { id }: SendOptions, transport: Transport): boolean {
  if (id === undefined && contract.id === undefined) return false
  const channel = channelOf(contract, undefined)
  return brokersOf(transport).some(
    (broker) => dedupWindowOf(channel, broker) !== undefined && !broker.capabilities.dedup?.reported,
  )
}
