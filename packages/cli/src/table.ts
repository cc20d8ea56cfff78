import { visible } from '@waybill/conformance/report'
import type { Line, Span } from './output.js'

export interface Column {
  readonly title: string
  /** For figures. */
  readonly right?: boolean
}

/** An absent value shows as a dash. */
export type Cell = Span | undefined

/** A heading and rows, with each column as wide as its widest cell. */
export function table(columns: readonly Column[], rows: readonly (readonly Cell[])[]): Line[] {
  const all = [columns.map(({ title }): Cell => ({ text: title, style: 'bold' })), ...rows]
  const widths = columns.map((_, at) => all.reduce((widest, row) => Math.max(widest, widthOf(row[at])), 0))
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

function widthOf(cell: Cell = '-'): number {
  return visible(typeof cell === 'string' ? cell : cell.text).length
}
