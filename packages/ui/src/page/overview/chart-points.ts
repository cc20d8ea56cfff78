import type { Series } from '../../protocol.js'

export const WIDTH = 88
export const HEIGHT = 24

export type Point = readonly [x: number, y: number]

/** The series from 0 to its peak, as one line for each stretch of known figures, so that an unknown one is a gap. */
export function linesOf(series: Series, timesMs: readonly number[]): Point[][] {
  const peak = Math.max(1, ...series.map((value) => value ?? 0))
  const [first = 0] = timesMs
  const last = timesMs.at(-1) ?? 0
  const lines: Point[][] = []
  series.forEach((value, index) => {
    if (value === null) return
    if (index === 0 || series[index - 1] === null) lines.push([])
    const share = last > first ? ((timesMs[index] ?? last) - first) / (last - first) : 1
    lines.at(-1)?.push([share * WIDTH, HEIGHT * (1 - value / peak)])
  })
  return lines
}
