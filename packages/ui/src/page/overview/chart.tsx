import { age, figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { Series } from '../../protocol.js'
import { HEIGHT, linesOf, WIDTH, type Point } from './chart-points.js'

interface ChartProps {
  readonly name: string
  readonly series: Series
  readonly timesMs: readonly number[]
  readonly alarming?: boolean
}

export function spanOf(timesMs: readonly number[]): string {
  return age((timesMs.at(-1) ?? 0) - (timesMs[0] ?? 0))
}

export function Chart({ name, series, timesMs, alarming = false }: ChartProps): VNode {
  const known = series.filter((value) => value !== null)
  const peak = Math.max(0, ...known)
  const range = known.length === 0 ? 'unknown' : `${figure(Math.min(...known))} to ${figure(peak)}`
  const look = peak === 0 ? 'flat' : alarming ? 'alarm' : ''
  return (
    <svg class={`chart ${look}`} viewBox={`-2 -2 ${WIDTH + 4} ${HEIGHT + 4}`} role="img">
      <title>{`${name} in the last ${spanOf(timesMs)}: ${range}`}</title>
      {linesOf(series, timesMs).map((points) => (
        <>
          <path class="area" d={`${pathOf(points)}V${HEIGHT}H${points[0]?.[0] ?? 0}Z`} />
          <path class="line" d={`${pathOf(points)}h0`} />
        </>
      ))}
    </svg>
  )
}

function pathOf(points: readonly Point[]): string {
  return `M${points.map((point) => point.map((each) => each.toFixed(1)).join()).join('L')}`
}
