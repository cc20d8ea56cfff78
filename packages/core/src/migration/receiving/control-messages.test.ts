import fc from 'fast-check'
import { expect, it } from 'vitest'
import { partitionFor } from '../../transport/kit/partition.js'
import { partitionKeys } from './control-messages.js'

it('has a key for every partition', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 300 }), (partitions) => {
      const placed = partitionKeys(partitions).map((key) => partitionFor(key, partitions))
      expect(placed).toEqual(Array.from({ length: partitions }, (_, partition) => partition))
    }),
    { seed: 1, numRuns: 30 },
  )
})
