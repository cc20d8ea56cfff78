import type { Cell } from './cell.js'

/** A figure that is compared between brokers. */
export interface Quantity {
  /** What is measured. It is the same on every broker. */
  readonly name: string
  /** As the cell shows it. */
  readonly figure: string
  readonly value: number
  /** Two values differ if the larger is at least this many times the smaller. */
  readonly factor: number
}

/** One cell of a row, with what is needed to compare it. */
export interface Column {
  readonly cell: Cell
  readonly quantities: readonly Quantity[]
  readonly inProcess: boolean
}

/** The part of a note that narrows its verdict. The rest of a note only says how the guarantee is kept. */
const LIMIT = /^(?:Except|Until|Unless|Only|Not) .*|(?<=, )(?:without|up to) .*/s

/** Whether a user would meet another outcome on one of these brokers than on another. */
export function differs(columns: readonly Column[]): boolean {
  const outcomes = new Set(compared(columns).map(({ cell }) => outcomeOf(cell)))
  return outcomes.size > 1 || quantitiesThatDiffer(columns).size > 0
}

/** For each cell, the figures and the limit that a reader needs beside its verdict to tell it from the others. */
export function contrastsOf(columns: readonly Column[]): string[][] {
  const names = quantitiesThatDiffer(columns)
  return columns.map(({ cell, quantities }) => {
    const shown = quantities.filter(({ name }) => cell.verdict !== 'measured' || names.has(name))
    const failures = cell.verdict === 'failed' ? cell.figures.slice(0, 1) : []
    const limit = limitOf(cell)
    return [...new Set([...failures, ...shown.map(({ figure }) => figure), ...(limit === undefined ? [] : [limit])])]
  })
}

/** What a cell's note takes away from its verdict, if anything. */
function limitOf({ verdict, note }: Cell): string | undefined {
  if (verdict === 'partial' || verdict === 'not-applicable') return note
  return verdict === 'native' || verdict === 'waybill' ? LIMIT.exec(note ?? '')?.[0] : undefined
}

/** Nobody chooses the broker in a test's process, and a cell that was not run claims nothing. */
function compared(columns: readonly Column[]): Column[] {
  return columns.filter(({ cell, inProcess }) => !inProcess && cell.verdict !== 'not-run')
}

function outcomeOf(cell: Cell): string {
  const outcome = cell.verdict === 'native' || cell.verdict === 'waybill' ? 'holds' : cell.verdict
  return `${outcome} ${limitOf(cell) ?? ''}`
}

function quantitiesThatDiffer(columns: readonly Column[]): Set<string> {
  const all = compared(columns).flatMap(({ quantities }) => quantities)
  const exceedsAnother = ({ name, value, factor }: Quantity): boolean =>
    all.some((other) => other.name === name && value > other.value && value >= other.value * factor)
  return new Set(all.filter(exceedsAnother).map(({ name }) => name))
}
