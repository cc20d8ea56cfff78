import fc from 'fast-check'
import { expect, test } from 'vitest'
import { drawPriorities } from './priorities.js'

test('of two workers on eight partitions, each gets a share, and most often three to five', () => {
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed: 1, numRuns: 32_000 })
  const random = () => (draws.pop() ?? 0) / 2 ** 30
  const shares = Array.from({ length: 1000 }, () => {
    const rival = drawPriorities(8, random)
    return drawPriorities(8, random).filter((priority, partition) => priority > (rival[partition] ?? 0)).length
  })
  expect(shares.filter((share) => share === 0 || share === 8)).toEqual([])
  expect(shares.filter((share) => share >= 3 && share <= 5).length).toBeGreaterThan(850)
})
