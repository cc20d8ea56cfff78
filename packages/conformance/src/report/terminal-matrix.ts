import { costsIn } from './figures.js'
import type { Cell } from './cell.js'
import type { Row } from './matrix.js'
import type { Report } from './report.js'
import { paint, quotedToFit, STYLES, widthOf, wrapped, type Screen } from './screen.js'
import { cellAt, headingsOf, outlineOf, type Heading, type Section } from './sections.js'
import { costGrid } from './terminal-costs.js'
import { visible } from './text.js'
import * as wording from './wording.js'

const LABEL_WIDTH = Math.max(...Object.values(wording.VERDICTS).map(({ label }) => label.length))

/** More rows than this that did not run are only counted, or they would drown the few that a run chose. */
const MAX_NAMED = 15

/** The comparison, with failures, losses and differences first. `brief` leaves out what tells no brokers apart. */
export function toTerminal(report: Report, screen: Screen, { brief = false }: { brief?: boolean } = {}): string {
  const { sections, notRun } = outlineOf(report)
  const shown = sections.filter(({ folded }) => !(brief && folded))
  const agreed = sections.find((section) => section.kind === 'agreed' && !shown.includes(section))
  const prose = (text: string): string[] => wrapped(text, widthOf(screen))
  const blocks = [
    ...shown.flatMap((section) => [heading(screen, section.title), ...sectionBlocks(section, screen, !brief)]),
    notRun.length === 0 ? [] : prose(`${wording.NOT_RUN_TITLE}: ${listOf(notRun)}`),
    agreed === undefined
      ? []
      : prose(`${agreed.title}: ${wording.rowCountOf(agreed.rows)}, folded away. --all shows every row and figure.`),
    legend(shown),
    headingsOf(report).flatMap((column) => runLines(column, screen, brief)),
  ]
  return `${blocks.flatMap((block) => (block.length === 0 ? [] : block.join('\n'))).join('\n\n')}\n`
}

function listOf(rows: readonly Row[]): string {
  return rows.length > MAX_NAMED ? wording.rowCountOf(rows) : rows.map(({ guarantee }) => guarantee).join(', ')
}

function heading(screen: Screen, title: string): string[] {
  return [paint(screen, 'bold', title), '='.repeat(title.length)]
}

function sectionBlocks({ columns, rows }: Section, screen: Screen, all: boolean): string[][] {
  const [only] = columns
  if (only !== undefined && columns.length === 1) {
    return [[paint(screen, 'bold', visible(only.name)), ...rows.flatMap((row) => singleRow(row, only, screen))]]
  }
  return rows.map((row) => {
    const title = wrapped(row.title, widthOf(screen)).map((line) => paint(screen, 'bold', line))
    const grid = costGrid(row, columns, screen, all || !row.differs)
    const rest = grid.length === 0 ? columns : columns.filter((column) => besidesCosts(cellAt(row, column)).length > 0)
    const remarks = (column: Heading): string[] =>
      all || grid.length > 0 ? besidesCosts(cellAt(row, column)) : wording.briefRemarksOf(row, column.at)
    return [...title, ...grid, ...verdictLines(row, rest, screen, remarks)]
  })
}

function besidesCosts(cell: Cell): string[] {
  return wording.remarksOf(cell).filter((text) => !costsIn(cell).some(({ figure }) => figure === text))
}

/** With one broker, a row needs no more than its verdict before its title. */
function singleRow(row: Row, column: Heading, screen: Screen): string[] {
  const cell = cellAt(row, column)
  const [first = '', ...more] = wrapped(row.title, widthOf(screen) - LABEL_WIDTH - 1)
  const remarks = wording.remarksOf(cell)
  return [
    `${label(screen, cell, LABEL_WIDTH)} ${first}`,
    ...more.map((line) => `${' '.repeat(LABEL_WIDTH)} ${line}`),
    ...(remarks.length === 0 ? [] : quotedToFit(screen, remarks.join('; '))),
  ]
}

function verdictLines(
  row: Row,
  columns: readonly Heading[],
  screen: Screen,
  remarksOf: (column: Heading) => string[],
): string[] {
  const nameWidth = Math.max(...columns.map(({ name }) => visible(name).length))
  const room = widthOf(screen) - nameWidth - LABEL_WIDTH - 5
  return columns.flatMap((column) => {
    const cell = cellAt(row, column)
    const remarks = remarksOf(column).join('; ')
    const name = `  ${visible(column.name).padEnd(nameWidth)}  `
    if (remarks === '') return `${name}${label(screen, cell)}`
    if (visible(remarks).length <= room) return `${name}${label(screen, cell, LABEL_WIDTH)} ${visible(remarks)}`
    return [`${name}${label(screen, cell)}`, ...quotedToFit(screen, remarks)]
  })
}

function label(screen: Screen, { verdict }: Cell, width = 0): string {
  return paint(screen, STYLES[verdict], wording.VERDICTS[verdict].label.padEnd(width))
}

function legend(sections: readonly Section[]): string[] {
  const used = new Set<string>(
    sections.flatMap(({ rows, columns }) =>
      rows.flatMap((row) => columns.map((column) => cellAt(row, column).verdict)),
    ),
  )
  return Object.entries(wording.VERDICTS)
    .filter(([verdict]) => used.has(verdict))
    .map(([, { label, meaning }]) => `${label.padEnd(LABEL_WIDTH)} ${meaning}`)
}

function runLines({ broker }: Heading, screen: Screen, brief: boolean): string[] {
  const server = visible(`${wording.nameOf(broker)}, ${wording.versionOf(broker)}`)
  if (brief) return broker.inProcess ? [] : [`${server}, last run on ${broker.setup.date.slice(0, 10)}`]
  return [paint(screen, 'bold', server), ...wording.runsOf(broker).flatMap((run) => quotedToFit(screen, run))]
}
