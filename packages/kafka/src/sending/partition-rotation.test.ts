import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PartitionRotation } from './partition-rotation.js'

const batchOf = (rotation: PartitionRotation, size: number, partitions: number, now: number) =>
  Array.from({ length: size }, () => rotation.next(partitions, now))

it('spreads a burst over all partitions, whatever load came some seconds before', () => {
  const cases = fc.record({ partitions: fc.integer({ min: 1, max: 24 }), before: fc.nat(5000), size: fc.nat(5000) })
  const property = fc.property(cases, fc.nat(100), ({ partitions, before, size }, first) => {
    const rotation = new PartitionRotation(first)
    batchOf(rotation, before, partitions, 0)
    const burst = batchOf(rotation, size, partitions, 10_000)
    for (let partition = 0; partition < partitions; partition++) {
      const count = burst.filter((each) => each === partition).length
      expect(Math.abs(count - size / partitions)).toBeLessThanOrEqual(1 + size / partitions / 8)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

it('puts a batch on one or two partitions under steady load, and still gives each its share', () => {
  const rotation = new PartitionRotation(0)
  const batches = Array.from({ length: 600 }, (_, index) => batchOf(rotation, index % 2 ? 499 : 1, 6, 5 * index))
  const steady = batches.slice(200)
  for (const batch of steady) expect(new Set(batch).size).toBeLessThanOrEqual(2)
  const all = steady.flat()
  for (let partition = 0; partition < 6; partition++)
    expect(all.filter((each) => each === partition).length / all.length).toBeCloseTo(1 / 6, 1)
})
