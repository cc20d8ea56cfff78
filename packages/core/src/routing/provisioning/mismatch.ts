import { WaybillError } from '../../support/errors.js'
import type { Inspection, Resource } from '../../transport/spi/topology.js'

/** A resource, and how the broker compares with it. */
export type Inspected = Inspection & { readonly resource: Resource }

const MAX_NAMED = 20

/** Whether the resource is missing, and a bus cannot run without it. */
export function isRequiredAndMissing(inspection: Inspection): boolean {
  return inspection.state === 'missing' && inspection.optional !== true
}

/** Throws one error that names each resource that is missing or has drifted, if any. `title` names what needs them. */
export function refuseMismatch(title: string, broker: string, inspected: readonly Inspected[]): void {
  const conflicts = inspected.filter(({ state }) => state === 'conflict')
  const faults = [...conflicts, ...inspected.filter(isRequiredAndMissing)]
  if (faults.length === 0) return
  const named = faults.slice(0, MAX_NAMED).map(describe)
  if (faults.length > MAX_NAMED) named.push(`and ${faults.length - MAX_NAMED} more`)
  const details = `${named.join('; ')}. ${[...new Set(faults.map(remedy))].join(' ')}`
  throw conflicts.length > 0
    ? new WaybillError('TOPOLOGY_CONFLICT', `${title} conflicts with what exists on ${broker}: ${details}`)
    : new WaybillError('TOPOLOGY_MISSING', `${title} needs what is not on ${broker}: ${details}`)
}

function describe(fault: Inspected): string {
  const { kind, name, existing } = fault.resource
  if (fault.state === 'conflict') return `the ${kind} ${name} ${fault.difference}`
  return `the ${existing ? 'existing ' : ''}${kind} ${name} is missing`
}

function remedy({ state, resource: { existing } }: Inspected): string {
  if (state === 'missing') {
    return existing
      ? 'Check the name, or create it: Waybill will not.'
      : '"waybill topology apply" creates what is missing.'
  }
  return existing
    ? 'Bring the contract and the resource in line.'
    : 'Restore the contract, give it a new name, or drain and delete its resources.'
}
