/**
 * The order marker is an empty topic whose partition count records whether a contract has `orderBy`, since Kafka has no
 * labels. Both versions of a contract ask for the same topic name, so of two processes that race, only one can create
 * it. A group's offsets would cost no partition, but they expire, and a sender may have no right to any group.
 */
import type { Inspection } from 'waybill/transport'

const PARTITIONS = { unordered: 1, ordered: 2 }

/** The values of `delete.retention.ms` with which 0.1.0 marked a contract's own topic, and whether they mean ordered. */
export const LEGACY_ORDER_MARK: ReadonlyMap<string, boolean> = new Map([
  ['86400001', true],
  ['86400002', false],
])

export function markerPartitionsOf(ordered: boolean): number {
  return ordered ? PARTITIONS.ordered : PARTITIONS.unordered
}

export function createdAs(ordered: boolean): string {
  return `was created ${ordered ? 'with' : 'without'} orderBy`
}

export function compareMarker(planned: number | undefined, found: number): Inspection {
  if (found === planned) return { state: 'present' }
  const difference = Object.values(PARTITIONS).includes(found)
    ? `records that the contract ${createdAs(found === PARTITIONS.ordered)}`
    : `has ${found} partitions, not ${String(planned)}`
  return { state: 'conflict', difference }
}
