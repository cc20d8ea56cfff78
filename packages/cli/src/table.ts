import { visible } from '@waybill/conformance/report'
import type { Line, Span } from './output.js'

export interface Column {
  readonly title: string
  /** Aligns to the right, for numbers. */
  readonly right?: boolean
}

/** An absent value shows as a dash. */
export type Cell = Span | undefined

export type Row = readonly Cell[]

/** A heading and rows, with each column as wide as its widest cell. */
export function table(columns: readonly Column[], rows: readonly Row[]): Line[] {
  return growingTable(columns)(rows)
}

/** For rows that come a part at a time. The first part gets the heading, and a column never narrows. */
export function growingTable(columns: readonly Column[]): (rows: readonly Row[]) => Line[] {
  const heading: Row[] = [columns.map(({ title }) => ({ text: title, style: 'bold' }))]
  let widths = columns.map(() => 0)
  return (rows) => {
    const all = [...heading.splice(0), ...rows]
    widths = widths.map((width, at) => all.reduce((widest, row) => Math.max(widest, widthOf(row[at])), width))
    return all.map((row) =>
      columns.flatMap(({ right }, at) => {
        const cell = row[at] ?? '-'
        const padding = ' '.repeat((widths[at] ?? 0) - widthOf(cell))
        const gap = at === 0 ? '' : '  '
        if (right) return [gap + padding, cell]
        return at === columns.length - 1 ? [gap, cell] : [gap, cell, padding]
      }),
    )
  }
}

function widthOf(cell: Cell = '-'): number {
  return visible(typeof cell === 'string' ? cell : cell.text).length
}
