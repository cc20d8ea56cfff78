import type { CaseResult } from '../case.js'
import { accountOf } from './failure.js'
import { measured } from './figures.js'
import type { Cell, Verdict } from './cell.js'
import type { Row } from './matrix.js'
import {
  isLeftOut,
  type Broker,
  type BrokerReport,
  type Finding,
  type Recorded,
  type Report,
  type Setup,
} from './report.js'

export const TITLE = 'What each broker guarantees'

export const INTRODUCTION =
  "Every verdict comes from cases of Waybill's conformance suite, run against the server named in its column. " +
  'Whether the broker or Waybill gets the credit, and the note on how, is declared by the adapter.'

export const EMULATOR_WARNING = 'A column marked "emulator" shows how an emulator behaved, not the real service.'

/** For a cost that one broker has a figure for and another has not. */
export const NO_FIGURE = 'no figure'

export const NOT_RUN_TITLE = 'Not run, so nothing is claimed'

export const BOUNDARIES_TITLE = 'Where each broker\'s own "exactly-once" ends'

export const BOUNDARIES_INTRODUCTION =
  'No broker can deliver exactly once: a worker can die between its effect and its acknowledgement, and the broker ' +
  'cannot tell that from one that died before. What brokers call "exactly-once" covers writes to the broker itself. ' +
  'For an effect in your database that happens once, use effectively-once delivery with the Postgres inbox.'

export const NO_FINDINGS = "The experiments on the brokers' own mechanisms are not part of this run."

export const VERDICTS: Readonly<Record<Verdict, { readonly label: string; readonly meaning: string }>> = {
  native: { label: 'native', meaning: "Holds, by the broker's design" },
  waybill: { label: 'Waybill', meaning: 'Holds, because Waybill supplies it' },
  partial: { label: 'partial', meaning: 'Holds only as far as the cell says' },
  absent: { label: 'absent', meaning: 'Not offered, and shown not to hold' },
  refused: { label: 'refused', meaning: 'The bus refuses it, at start or at the call' },
  measured: { label: 'measured', meaning: 'Figures to compare, and no promise' },
  loses: { label: 'loses', meaning: 'The broker itself lost messages that it had confirmed' },
  failed: { label: 'failed', meaning: 'At least one case failed' },
  'not-run': { label: 'not run', meaning: 'No case ran, so nothing is claimed' },
  'not-applicable': { label: 'n/a', meaning: 'None of its cases can occur' },
}

export const STATUSES: Readonly<Record<CaseResult['status'], string>> = {
  passed: 'passed',
  failed: 'failed',
  'broker-loss': 'measured loss',
  'not-run': 'not run',
  'cannot-occur': 'cannot occur',
}

export const FINDING_STATUSES: Readonly<Record<Finding['status'], string>> = {
  passed: 'shown',
  failed: 'failed',
  'not-run': 'not run',
}

/** A broker's name, which never appears without the mark of an emulator. */
export function nameOf({ name, emulator }: Broker): string {
  return emulator ? `${name} (emulator)` : name
}

/** A name for each column. Those of the same broker are told apart by their versions, or else by their places. */
export function namesOf(brokers: readonly Broker[]): string[] {
  const distinct = (names: readonly string[], suffix: (at: number) => string): string[] =>
    names.map((name, at) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${suffix(at)}`))
  const versions = brokers.map(versionOf)
  return distinct(
    distinct(brokers.map(nameOf), (at) => versions[at] ?? ''),
    (at) => `(column ${at + 1})`,
  )
}

export function versionOf({ serverVersion, inProcess }: Broker): string {
  return serverVersion ?? (inProcess ? 'in process' : 'version unknown')
}

/** All that a cell says besides its verdict. */
export function remarksOf({ figures, note }: Cell): string[] {
  return note === undefined ? [...figures] : [...figures, note]
}

/** What a cell must say besides its verdict where room is short: what sets it apart, and if cases did not run. */
export function briefRemarksOf({ cells, contrasts }: Row, at: number): string[] {
  const isLossRow = cells.some(({ verdict }) => verdict === 'loses')
  const ending = (end: string): string[] => (cells[at]?.figures ?? []).filter((figure) => figure.endsWith(end))
  return [...new Set([...(isLossRow ? ending(' lost') : []), ...(contrasts[at] ?? []), ...ending(' cases')])]
}

export function rowCountOf({ length }: readonly Row[]): string {
  return `${length} ${length === 1 ? 'row' : 'rows'}`
}

/** Whether a report must say why it ended so. */
export function needsExplaining(outcome: Recorded | Finding): boolean {
  return outcome.status !== 'passed' && outcome.status !== 'cannot-occur' && !isLeftOut(outcome)
}

/** What a reader must know first about a run that left cases out, if it did. */
export function coverageOf({ brokers }: Report): string | undefined {
  const results = brokers.flatMap((broker) => broker.results)
  if (!results.some(isLeftOut)) return undefined
  return `This run left cases out, so a verdict holds only for those that ran: ${statusCountsOf(results)}.`
}

/** Each warning with its column's name. A run can pass on a server whose known faults none of its cases has met. */
export function warningsOf({ brokers }: Report): string[] {
  const names = namesOf(brokers)
  return brokers.flatMap(({ warnings = [] }, at) => warnings.map((warning) => `${names[at] ?? ''}: ${warning}`))
}

export function statusCountsOf(results: readonly Recorded[]): string {
  const counts = Object.entries(STATUSES).map(
    ([status, label]) => [results.filter((result) => result.status === status).length, label] as const,
  )
  return counts.flatMap(([count, label]) => (count > 0 || label === 'passed' ? `${count} ${label}` : [])).join(', ')
}

/** One line for each run that a column has results from, the latest first. */
export function runsOf({ setup, results, findings }: BrokerReport): string[] {
  const earlier = [...results, ...findings].flatMap((each) => each.earlier ?? [])
  return [...new Set([setup, ...earlier].map(describe))]
}

function describe({ date, seed, node, machine }: Setup): string {
  return `${date.slice(0, 10)}, seed ${seed}, Node ${node}, ${machine}`
}

/** The detail, the timeline and the measurements of one case. */
export function evidenceOf(outcome: Recorded | Finding): string {
  return [accountOf(outcome), measured(outcome.measurements)].filter(Boolean).join('\n')
}

/** Each case once, with its result on each broker. */
export function casesOf({ brokers }: Report): { theCase: Recorded; results: (Recorded | undefined)[] }[] {
  const cases = new Map(brokers.flatMap(({ results }) => results.map((result) => [result.id, result] as const)))
  return [...cases].map(([id, theCase]) => ({
    theCase,
    results: brokers.map(({ results }) => results.find((result) => result.id === id)),
  }))
}
