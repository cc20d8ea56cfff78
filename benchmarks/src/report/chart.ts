import { BROKER_TITLES } from '../brokers.js'
import type { Scenario } from '../scenarios/scenario.js'
import { figure } from './format.js'
import { meets, outcomeOf, type Result } from './results.js'
import { linesOf, type MeasuredRow } from './tables.js'

const WIDTH = 880
const PLOT = { left: 390, right: 800, top: 92 }
const LINE_HEIGHT = 19
const TICKS = [0.01, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 1000]
const COLORS = { ink: '#1f2328', faint: '#59636e', grid: '#e1e4e8', met: '#0b6bcb', missed: '#c2410c' }

type Scale = (ratio: number) => number

/** A dot for each rate that has a target, on a logarithmic axis. */
export function chartOf(scenarios: readonly Scenario[], results: readonly Result[]): string {
  const groups = scenarios
    .map((scenario) => ({ title: scenario.title, lines: linesOf(scenario, results).filter(isCharted) }))
    .filter(({ lines }) => lines.length > 0)
  const ticks = ticksFor(groups.flatMap(({ lines }) => lines))
  const [low, high] = [Math.log(Math.min(...ticks)), Math.log(Math.max(...ticks))]
  const x: Scale = (ratio) =>
    Math.round(PLOT.left + ((PLOT.right - PLOT.left) * (Math.log(ratio) - low)) / (high - low))

  let y = PLOT.top
  const body = groups.flatMap(({ title, lines }) => [
    text(20, (y += LINE_HEIGHT + 8), title, 'font-weight="600"'),
    ...lines.flatMap((line) => marksOf(line, x, (y += LINE_HEIGHT))),
  ])
  const bottom = y + 12
  const height = bottom + 32
  const axis = ticks.flatMap((tick) => [
    stroke(x(tick), PLOT.top + 8, x(tick), bottom, tick === 1 ? COLORS.faint : COLORS.grid),
    ...[PLOT.top, bottom + 16].map((at) =>
      text(x(tick), at, `${tick}×`, `text-anchor="middle" fill="${COLORS.faint}"`),
    ),
  ])
  const legend =
    'A dot is the median, its line the range of the rounds, and a black bar the target. A hollow dot misses it.'
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${COLORS.ink}">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(20, 32, 'Waybill’s messages a second, as a multiple of the other side’s', 'font-size="16" font-weight="600"'),
    text(20, 54, legend, `fill="${COLORS.faint}"`),
    ...axis,
    ...body,
    '</svg>\n',
  ].join('\n')
}

function isCharted({ row }: MeasuredRow): boolean {
  return row.metric === 'rate' && row.against?.by === 'ratio' && row.target !== undefined
}

function boundOf({ row: { target = { atLeast: 1 } } }: MeasuredRow): number {
  return 'atLeast' in target ? target.atLeast : target.atMost
}

/** The fewest ticks that enclose every mark. */
function ticksFor(lines: readonly MeasuredRow[]): number[] {
  const marks = lines.flatMap((line) => {
    const { min, max } = outcomeOf(line.row, line.result)
    return [min, max, boundOf(line)]
  })
  const [least, most] = [Math.min(0.5, ...marks), Math.max(2, ...marks)]
  return TICKS.filter((_, index) => (TICKS[index + 1] ?? Infinity) > least && (TICKS[index - 1] ?? 0) < most)
}

function marksOf(line: MeasuredRow, x: Scale, baseline: number): string[] {
  const { row, result } = line
  const outcome = outcomeOf(row, result)
  const met = row.target === undefined || meets(row.target, outcome)
  const color = met ? COLORS.met : COLORS.missed
  const y = baseline - 4
  return [
    text(20, baseline, BROKER_TITLES[result.broker], ''),
    text(108, baseline, row.title.replaceAll('`', ''), `fill="${COLORS.faint}"`),
    stroke(x(boundOf(line)), y - 7, x(boundOf(line)), y + 7, COLORS.ink, 2),
    stroke(x(outcome.min), y, x(outcome.max), y, color, 2),
    `<circle cx="${x(outcome.median)}" cy="${y}" r="3.5" fill="${met ? color : '#fff'}" stroke="${color}" stroke-width="2"/>`,
    text(WIDTH - 20, baseline, `${figure(outcome.median)}×`, `text-anchor="end" font-weight="600" fill="${color}"`),
  ]
}

function stroke(x1: number, y1: number, x2: number, y2: number, color: string, width = 1): string {
  return `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${color}" stroke-width="${width}"/>`
}

function text(x: number, y: number, content: string, attributes: string): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`
}
