import type { Contract } from '@waybill/core'
import { isChannel } from '@waybill/core/internal'

/** A channel's types, or else the contract itself. */
export function typesOf(contract: Contract): Contract[] {
  return isChannel(contract) ? Object.values(contract.types) : [contract]
}
