import { COSTS, FIGURES, GUARANTEES, type Figure, type Guarantee } from '../guarantees.js'
import { contrastsOf, differs, type Column, type Quantity } from './agreement.js'
import type { Cell, Verdict } from './cell.js'
import { costQuantities, figuresOf, limitQuantities, lossQuantities } from './figures.js'
import type { BrokerReport, Recorded, Report } from './report.js'

export interface Row {
  readonly guarantee: Guarantee
  readonly title: string
  /** One per broker, in the report's order. */
  readonly cells: readonly Cell[]
  /** Whether the outcome for a user depends on which of the report's brokers they choose. */
  readonly differs: boolean
  /** One list per cell: those of its figures, and the limit in its note, that can set it apart from the others. */
  readonly contrasts: readonly (readonly string[])[]
}

/** How many caps there are: `maxMessages` and `maxBytes`. */
const CAPS = 2

/** The comparison that follows from a report. Rows with a failure come first, and then those with a loss. */
export function matrixOf({ brokers }: Report): Row[] {
  const rows = (Object.keys(GUARANTEES) as Guarantee[]).map((guarantee): Row => {
    const columns = brokers.map((broker): Column => {
      const cell = cellOf(guarantee, broker)
      return { cell, quantities: quantitiesOf(guarantee, broker, cell), inProcess: broker.inProcess }
    })
    const cells = columns.map(({ cell }) => cell)
    return {
      guarantee,
      title: GUARANTEES[guarantee],
      cells,
      differs: differs(columns),
      contrasts: contrastsOf(columns),
    }
  })
  const rank = (row: Row): number => (has(row, 'failed') ? 0 : has(row, 'loses') ? 1 : 2)
  return rows.sort((a, b) => rank(a) - rank(b))
}

export function has({ cells }: Row, verdict: Verdict): boolean {
  return cells.some((cell) => cell.verdict === verdict)
}

export function cellOf(guarantee: Guarantee, broker: BrokerReport): Cell {
  const cases = broker.results.filter((result) => result.guarantee === guarantee)
  const count = (status: Recorded['status']): number => cases.filter((result) => result.status === status).length
  const [passed, failed, notRun] = [count('passed'), count('failed'), count('not-run')]
  const losses = cases.filter(({ status }) => status === 'broker-loss')
  const ran = passed + failed + losses.length
  const note = broker.notes[guarantee]
  if (ran === 0) {
    const impossible = cases.length > 0 && notRun === 0
    return impossible ? { verdict: 'not-applicable', figures: [], note } : { verdict: 'not-run', figures: [] }
  }
  // Messages of the cases that lost none would make a loss look smaller than it was.
  const counted = failed === 0 && losses.length > 0 ? losses : cases
  const figures =
    guarantee in COSTS && losses.length === 0
      ? costQuantities(cases, broker).map(({ figure }) => figure)
      : figuresOf(guarantee, counted, broker)
  if (notRun > 0) figures.push(`${ran} of ${ran + notRun} cases`)
  if (failed > 0) return { verdict: 'failed', figures: [`${failed} of ${ran} failed`, ...figures] }
  if (losses.length > 0) return { verdict: 'loses', figures, note }
  if (guarantee in COSTS) return { verdict: 'measured', figures, note }
  return { figures, note, ...shown(guarantee, broker) }
}

function quantitiesOf(guarantee: Guarantee, broker: BrokerReport, { verdict }: Cell): Quantity[] {
  const cases = broker.results.filter((result) => result.guarantee === guarantee)
  if (verdict === 'measured') return costQuantities(cases, broker)
  if (verdict === 'loses') return lossQuantities(cases.filter(({ status }) => status === 'broker-loss'))
  return ['native', 'waybill', 'partial'].includes(verdict) ? limitQuantities(guarantee, cases, broker) : []
}

/**
 * The verdict of a row whose cases passed. Cases that depend on a capability pass only if the broker does what it
 * declares.
 */
function shown(guarantee: Guarantee, broker: BrokerReport): Pick<Cell, 'verdict'> & Partial<Cell> {
  const { dedup, stuckKeyBlocks, caps = { command: [], event: [] } } = broker.capabilities
  if (guarantee === 'ordered-at-most-once') return { verdict: 'refused' }
  if ((guarantee === 'replay' || guarantee === 'broadcast') && !broker.capabilities[guarantee])
    return { verdict: 'refused' }
  if (guarantee === 'caps' && (caps.command.length < CAPS || caps.event.length < CAPS)) return someCaps(caps)
  const exception = broker.results.find((each) => each.guarantee === 'caps' && each.status === 'cannot-occur')
  if (guarantee === 'caps' && exception !== undefined)
    return { verdict: 'partial', note: exception.detail?.replace(/^./, (first) => first.toUpperCase()) }
  if (guarantee === 'stats') return givenFigures(broker)
  if (guarantee === 'dedup' && dedup === undefined) return { verdict: 'absent' }
  if (guarantee === 'dedup' && dedup?.channels === 'ordered') return { verdict: 'partial', note: 'Only with orderBy' }
  if (guarantee === 'key-isolation' && stuckKeyBlocks === 'partition') {
    return { verdict: 'partial', note: 'It holds up its partition' }
  }
  if (guarantee === 'acknowledgement' && broker.inProcess) {
    return { verdict: 'not-applicable', figures: [], note: 'The broker dies with its worker' }
  }
  const verdict = broker.native.includes(guarantee) ? 'native' : 'waybill'
  if (guarantee === 'requests' && broker.results.some(({ measurements }) => 'replyPartitions' in measurements)) {
    return {
      verdict,
      note: "Except that processes of the asker's service which share its partition read and discard it",
    }
  }
  return { verdict }
}

function someCaps(caps: Readonly<Record<string, readonly string[]>>): Pick<Cell, 'verdict' | 'note'> {
  const offered = Object.entries(caps).flatMap(([kind, names]) =>
    names.length === 0 ? [] : names.length === CAPS ? `on ${kind}s` : `${names.join()} on ${kind}s`,
  )
  return offered.length === 0 ? { verdict: 'refused' } : { verdict: 'partial', note: `Only ${offered.join(' and ')}` }
}

/** The id of the case about each figure of `stats()`. A case with variants adds `.ordered` or `.unordered` to it. */
const FIGURE_CASES: Readonly<Record<Figure, string>> = {
  backlog: 'stats.backlog',
  inFlight: 'stats.in-flight',
  delayed: 'stats.delayed',
  oldestAgeMs: 'stats.oldest-age',
  deadLetters: 'stats.dead-letters',
  partitions: 'stats.partitions',
}

/** The case about a figure ends as `cannot-occur` where the broker leaves that figure out. */
function givenFigures({ results, native }: BrokerReport): Pick<Cell, 'verdict'> & Partial<Cell> {
  const cases = results.filter(({ guarantee }) => guarantee === 'stats')
  const figuresWith = (wanted: Recorded['status']): string[] =>
    FIGURES.flatMap((figure) => {
      const own = cases.filter(({ id }) => `${id}.`.startsWith(`${FIGURE_CASES[figure]}.`))
      const found = own.filter(({ status }) => status === wanted)
      if (found.length > 0 && found.length === own.length) return figure
      return found.map(({ id }) => `${figure} (${id.slice(id.lastIndexOf('.') + 1)})`)
    })
  if (cases.every(({ status }) => status !== 'cannot-occur')) {
    return { verdict: native.includes('stats') ? 'native' : 'waybill' }
  }
  // A figure whose case did not run may be given too, so only the missing ones are known.
  if (figuresWith('not-run').length > 0)
    return { verdict: 'partial', note: `Not ${figuresWith('cannot-occur').join(', ')}` }
  const given = figuresWith('passed')
  return given.length === 0 ? { verdict: 'absent' } : { verdict: 'partial', note: `Only ${given.join(', ')}` }
}
