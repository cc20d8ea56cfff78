import { costsIn } from './figures.js'
import type { Row } from './matrix.js'
import { paint, widthOf, type Screen } from './screen.js'
import { cellAt, type Heading } from './sections.js'
import { visible } from './text.js'
import { NO_FIGURE, VERDICTS } from './wording.js'

/** Room for most numbers, so that the grids of several rows look alike. */
const MIN_CELL_WIDTH = 5

/** A row of costs as a grid, with a line for each figure. Unless `all`, it has only the figures that differ. Any other row has none. */
export function costGrid(row: Row, columns: readonly Heading[], screen: Screen, all: boolean): string[] {
  const shown = columns.flatMap((column) =>
    costsIn(cellAt(row, column)).filter(({ figure }) => all || row.contrasts[column.at]?.includes(figure)),
  )
  const lines = [...new Set(shown.map(({ name }) => name))].map((name) => {
    const amounts = columns.map((column) => {
      const cell = cellAt(row, column)
      if (cell.verdict !== 'measured') return VERDICTS[cell.verdict].label
      return costsIn(cell).find((each) => each.name === name)?.amount ?? NO_FIGURE
    })
    return withSharedUnit(name, amounts)
  })
  if (lines.length === 0) return []
  const head = { label: '', cells: columns.map(({ name }) => visible(name)) }
  const widths = columns.map((_, at) =>
    Math.max(MIN_CELL_WIDTH, ...[head, ...lines].map(({ cells }) => cells[at]?.length ?? 0)),
  )
  const right = (cells: readonly string[]): string =>
    cells.map((text, at) => text.padStart((widths[at] ?? 0) + 2)).join('')
  const longest = Math.max(...lines.map(({ label }) => label.length))
  const room = Math.max(0, widthOf(screen) - right(head.cells).length - 2)
  const indent = ' '.repeat(2 + Math.min(longest, room))
  return [
    `${indent}${paint(screen, 'dim', right(head.cells))}`,
    ...lines.flatMap(({ label, cells }) =>
      label.length > room
        ? [`  ${label}`, `${indent}${right(cells)}`]
        : `${`  ${label}`.padEnd(indent.length)}${right(cells)}`,
    ),
  ]
}

/** Moves the unit from the amounts to their label, since four brokers' units do not fit on a line. */
function withSharedUnit(name: string, amounts: readonly string[]): { label: string; cells: readonly string[] } {
  const split = amounts.map((amount) => /^([\d,.]+) (.+)$/.exec(amount))
  const units = split.flatMap((match) => match?.[2] ?? []).sort((a, b) => b.length - a.length)
  const [unit] = units
  if (unit === undefined || units.some((each) => each !== unit && `${each}s` !== unit))
    return { label: name, cells: amounts }
  const label = name.toLowerCase().startsWith(unit) ? name : `${name} (${unit})`
  return { label, cells: amounts.map((amount, at) => split[at]?.[1] ?? amount) }
}
