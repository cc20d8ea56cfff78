import { COSTS } from '../guarantees.js'
import type { Cell } from './cell.js'
import { has, matrixOf, type Row } from './matrix.js'
import type { BrokerReport, Report } from './report.js'
import { namesOf } from './wording.js'

/** A broker as a column of the comparison. */
export interface Heading {
  readonly broker: BrokerReport
  /** Its place in the report. Unlike its id, no other column has it. */
  readonly at: number
  readonly name: string
}

/** Some rows of the comparison, as every writer groups them. */
export interface Section {
  readonly kind: 'losses' | 'differences' | 'costs' | 'results' | 'partly-run' | 'agreed' | 'in-process'
  readonly title: string
  readonly columns: readonly Heading[]
  readonly rows: readonly Row[]
  /** Set if a reader who chooses a broker can skip it. */
  readonly folded: boolean
}

export interface Outline {
  /** What matters most comes first. None is empty. */
  readonly sections: readonly Section[]
  /** The rows that ran on no broker, and so need no table. */
  readonly notRun: readonly Row[]
}

export function headingsOf({ brokers }: Report): Heading[] {
  const names = namesOf(brokers)
  return brokers.map((broker, at) => ({ broker, at, name: names[at] ?? '' }))
}

export function cellAt({ cells }: Row, { at }: Heading): Cell {
  return cells[at] ?? { verdict: 'not-run', figures: [] }
}

export function outlineOf(report: Report): Outline {
  const all = headingsOf(report)
  const servers = all.filter(({ broker }) => !broker.inProcess)
  // One server has nothing to agree with, so all its rows stay in sight.
  const comparing = servers.length > 1
  const columns = comparing ? servers : all
  const matrix = matrixOf(report)
  let rest = matrix
  const take = (test: (row: Row) => boolean): Row[] => {
    const taken = rest.filter(test)
    rest = rest.filter((row) => !taken.includes(row))
    return taken
  }
  const section = (kind: Section['kind'], title: string, rows: readonly Row[], shown = columns): Section => ({
    kind,
    title,
    rows,
    columns: shown,
    folded: kind === 'agreed' || kind === 'in-process',
  })
  const isNotRun = (row: Row, column: Heading): boolean => cellAt(row, column).verdict === 'not-run'

  const losses = take((row) => has(row, 'failed') || has(row, 'loses'))
  const failing = all.filter((column) => losses.some((row) => cellAt(row, column).verdict === 'failed'))
  const notRun = take((row) => columns.every((column) => isNotRun(row, column)))
  const lossColumns = all.filter((column) => columns.includes(column) || failing.includes(column))
  const sections = [section('losses', lossesTitle(losses), losses, lossColumns)]
  if (comparing) {
    sections.push(
      section(
        'differences',
        'Where they differ',
        take((row) => row.differs && !(row.guarantee in COSTS)),
      ),
      section(
        'costs',
        'Where their costs and risks differ',
        take((row) => row.differs),
      ),
      section(
        'partly-run',
        'Run on only some of the brokers',
        take((row) => columns.some((column) => isNotRun(row, column))),
      ),
      section('agreed', 'Where all agree', rest),
      ...all
        .filter((column) => !servers.includes(column))
        .map((column) =>
          section(
            'in-process',
            'The broker in the process, for tests',
            matrix.filter((row) => !isNotRun(row, column)),
            [column],
          ),
        ),
    )
  } else sections.push(section('results', 'Results', rest))
  return { sections: sections.filter(({ rows }) => rows.length > 0), notRun }
}

function lossesTitle(rows: readonly Row[]): string {
  if (!rows.some((row) => has(row, 'failed'))) return 'Where a broker loses messages'
  return rows.some((row) => has(row, 'loses')) ? 'Failures and losses' : 'Failures'
}
