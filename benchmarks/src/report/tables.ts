import { BROKER_TITLES, BROKERS } from '../brokers.js'
import { runsOn, type Row, type Scenario } from '../scenarios/scenario.js'
import { figure, UNITS } from './format.js'
import { meets, outcomeOf, type Result, type Side } from './results.js'
import { summarize } from './statistics.js'

export interface MeasuredRow {
  /** The scenario's title, in a table of several. */
  readonly work?: string
  readonly row: Row
  readonly result: Result
}

/** The rows of a scenario that have a result, in the order of the report. */
export function linesOf(scenario: Scenario, results: readonly Result[]): MeasuredRow[] {
  return BROKERS.filter((broker) => runsOn(scenario, broker)).flatMap((broker) =>
    scenario.rows(broker).flatMap((row) => {
      const result = results.find((it) => it.scenario === scenario.name && it.broker === broker && it.row === row.id)
      return result === undefined ? [] : [{ row, result }]
    }),
  )
}

const COLUMNS: Record<string, (line: MeasuredRow) => string> = {
  Work: ({ work = '' }) => work,
  Broker: ({ result }) => BROKER_TITLES[result.broker],
  Measure: ({ row }) => row.title,
  Waybill: ({ row, result }) => (result.theirs ? medianOf(result.ours.values) + UNITS[row.metric] : ''),
  Against: ({ row, result }) => (result.theirs ? medianOf(result.theirs.values) + UNITS[row.metric] : ''),
  Result: resultOf,
  Target: targetOf,
  'CPU µs/message': ({ result }) => cpuOf(result.ours, result.theirs),
  Rounds: ({ result }) => String(result.ours.values.length),
}

/** A Markdown table that also reads well in a terminal. It leaves out the columns that no line fills. */
export function tableOf(lines: readonly MeasuredRow[]): string {
  const columns = Object.entries(COLUMNS)
    .map(([heading, cellOf]) => ({ heading, cells: lines.map(cellOf) }))
    .filter(({ cells }) => cells.some((cell) => cell !== ''))
    .map(({ heading, cells }) => {
      const width = Math.max(...[heading, ...cells].map((cell) => cell.length))
      return [heading, '-'.repeat(width), ...cells].map((cell) => cell.padEnd(width))
    })
  const rows = Array.from({ length: lines.length + 2 }, (_, index) => columns.map((column) => column[index]))
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function medianOf(values: readonly number[]): string {
  return figure(summarize(values).median)
}

function unitOf({ against, metric }: Row): string {
  return against?.by === 'ratio' ? '×' : UNITS[metric]
}

function resultOf({ row, result }: MeasuredRow): string {
  const { median, min, max } = outcomeOf(row, result)
  const signed = (value: number): string => (row.against?.by === 'difference' && value > 0 ? '+' : '') + figure(value)
  return signed(median) + unitOf(row) + (min === max ? '' : ` (${signed(min)} to ${signed(max)})`)
}

function targetOf({ row, result }: MeasuredRow): string {
  const { target } = row
  if (target === undefined) return ''
  const bound = 'atLeast' in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost.toLocaleString('en-US')}`
  return `${bound}${unitOf(row)} ${meets(target, outcomeOf(row, result)) ? 'met' : '**missed**'}`
}

function cpuOf(...sides: (Side | undefined)[]): string {
  return sides.flatMap((side) => (side?.cpuUs === undefined ? [] : medianOf(side.cpuUs))).join(' against ')
}
