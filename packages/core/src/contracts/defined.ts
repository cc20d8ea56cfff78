import { channel } from 'node:diagnostics_channel'

/**
 * Each contract is published here as it is defined. A bus can send a contract that it has never been told of, and only
 * so can `waybill contracts` find that one, whichever copy of Waybill made it.
 */
export const definedContracts = channel('waybill.contract.defined')

export function announced<T extends object>(contract: T): T {
  definedContracts.publish(contract)
  return contract
}
