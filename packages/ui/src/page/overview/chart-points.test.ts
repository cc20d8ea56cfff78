import fc from 'fast-check'
import { expect, it } from 'vitest'
import { HEIGHT, linesOf, WIDTH } from './chart-points.js'

it('draws an unknown figure as a gap, and never as zero', () => {
  expect(linesOf([0, 10, null, 5], [0, 1000, 2000, 4000])).toEqual([
    [
      [0, HEIGHT],
      [WIDTH / 4, 0],
    ],
    [[WIDTH, HEIGHT / 2]],
  ])
})

it('has one point within the chart for each known figure', () => {
  const property = fc.property(fc.array(fc.option(fc.nat())), (series) => {
    const points = linesOf(series, [...series.keys()]).flat()
    expect(points).toHaveLength(series.filter((value) => value !== null).length)
    expect(points.filter(([x, y]) => !(x >= 0 && x <= WIDTH && y >= 0 && y <= HEIGHT))).toEqual([])
  })
  fc.assert(property, { seed: 1 })
})
