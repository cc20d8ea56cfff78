import { styleText } from 'node:util'
import type { CaseResult } from '../case.js'
import type { Progress } from '../run-suite.js'
import { duration } from './figures.js'
import { matrixOf, type Verdict } from './matrix.js'
import { INTERRUPTED, isLeftOut, type Report } from './report.js'
import { visible } from './text.js'
import * as wording from './wording.js'

/** The stream that the text is for. Without `hasColors` it is no terminal, and gets no colour. */
type Screen = Partial<Pick<NodeJS.WriteStream, 'hasColors' | 'columns'>>

type Style = 'bold' | 'dim' | 'green' | 'cyan' | 'yellow' | 'red' | 'reset'

const STYLES: Readonly<Record<Verdict | CaseResult['status'], Style>> = {
  native: 'green',
  waybill: 'cyan',
  partial: 'yellow',
  absent: 'reset',
  refused: 'reset',
  measured: 'reset',
  loses: 'red',
  passed: 'green',
  failed: 'red',
  'broker-loss': 'red',
  'not-run': 'dim',
  'not-applicable': 'dim',
  'cannot-occur': 'dim',
}

/** `hasColors` respects `NO_COLOR`. */
function paint(screen: Screen, style: Style, text: string): string {
  return screen.hasColors?.() ? styleText(style, text, { validateStream: false }) : text
}

/** Prints a line for each case as it ends, and the detail of a failure. */
export function progressTo(stream: Screen & { write(text: string): unknown }): Progress {
  return ({ broker, result: { id, name, status, detail = '', durationMs }, done, total }) => {
    const count = `${String(done).padStart(String(total).length)}/${total}`
    const label = paint(stream, STYLES[status], wording.STATUSES[status].padEnd(12))
    const head = `${visible(broker)} ${count} ${label} ${visible(`${name} [${id}]`)} (${duration(durationMs)})`
    stream.write([head, ...(status === 'failed' ? quoted(detail) : []), ''].join('\n'))
  }
}

/** The comparison: verdicts in a grid, and then each broker's numbers and notes. */
export function toTerminal(report: Report, screen: Screen): string {
  const rows = matrixOf(report)
  const heads = report.brokers.map((broker) => [broker.name, broker.emulator ? '(emulator)' : ''].map(visible))
  const widths = heads.map((head) => Math.max(8, ...head.map((text) => text.length)) + 1)
  const titleWidth = Math.max(...rows.map(({ title }) => title.length))
  const narrow = titleWidth + widths.reduce((sum, width) => sum + width + 1, 0) > (screen.columns ?? Infinity)
  const labels = rows.map((row) => (narrow ? row.guarantee : row.title))
  const labelWidth = Math.max(...labels.map((label) => label.length)) + 1
  const line = (label: string, cells: (readonly [Style, string])[]): string =>
    [label.padEnd(labelWidth), ...cells.map(([style, text], at) => paint(screen, style, text.padEnd(widths[at] ?? 0)))]
      .join(' ')
      .trimEnd()

  const grid = [
    ...[0, 1]
      .map((at) =>
        line(
          '',
          heads.map((head) => ['bold', head[at] ?? '']),
        ),
      )
      .filter(Boolean),
    ...rows.map(({ cells }, at) =>
      line(
        labels[at] ?? '',
        cells.map(({ verdict }) => [STYLES[verdict], wording.VERDICTS[verdict].label]),
      ),
    ),
  ]
  const used = new Set<string>(rows.flatMap(({ cells }) => cells.map(({ verdict }) => verdict)))
  const legend = Object.entries(wording.VERDICTS)
    .filter(([verdict]) => used.has(verdict))
    .map(([, { label, meaning }]) => `${label.padEnd(8)} ${meaning}`)
  const details = report.brokers.map((broker, at) => [
    paint(screen, 'bold', visible(`${wording.nameOf(broker)}, ${wording.versionOf(broker)}`)),
    ...wording.runsOf(broker).map((run) => `  ${visible(run)}`),
    ...rows.flatMap(({ guarantee, cells }) => {
      const remarks = cells[at] ? wording.remarksOf(cells[at]) : []
      return remarks.length === 0 ? [] : `  ${guarantee}: ${visible(remarks.join('; '))}`
    }),
  ])
  return `${[grid, legend, ...details].map((block) => block.join('\n')).join('\n\n')}\n`
}

/** How a run went: what failed, what could not be run and why, and the counts. */
export function toSummary({ brokers }: Report, screen: Screen): string {
  const lines = brokers.flatMap((broker) => [
    `${paint(screen, 'bold', visible(wording.nameOf(broker)))}: ${wording.statusCountsOf(broker.results)}`,
    ...[...broker.results, ...broker.findings]
      .filter((each) => each.status === 'failed' || (each.status === 'not-run' && !isLeftOut(each)))
      .filter(({ detail }) => detail !== INTERRUPTED)
      .flatMap(({ name, status, detail = '' }) => [
        `  ${paint(screen, STYLES[status], wording.STATUSES[status])}: ${visible(name)}`,
        ...quoted(detail),
      ]),
  ])
  return `${lines.join('\n')}\n`
}

/**
 * Prefixes each line with a bar, so that a broker's text cannot pass for a line of the report or a CI runner's command.
 */
function quoted(text: string): string[] {
  return text.split('\n').map((line) => `    | ${visible(line)}`)
}
