import { costsIn } from './figures.js'
import { anchorOf } from './html-cases.js'
import { badge, tag, type Safe } from './html-tag.js'
import type { Row } from './matrix.js'
import { cellAt, type Heading, type Section } from './sections.js'
import * as wording from './wording.js'

export function matrixSection({ kind, title, columns, rows, folded }: Section): Safe {
  const table = tag`<table class="matrix">
<thead><tr><th scope="col">${kind === 'costs' ? 'Cost or risk' : 'Guarantee'}</th>${columns.map(columnHead)}</tr></thead>
<tbody>${rows.map((row) => matrixRow(row, columns))}</tbody>
</table>`
  if (!folded) return tag`\n<h2>${title}</h2>\n${table}`
  return tag`\n<details class="fold"><summary><h2>${title}</h2> <span>${wording.rowCountOf(rows)}</span></summary>\n${table}</details>`
}

function columnHead({ broker }: Heading): Safe {
  const mark = broker.emulator ? tag` ${badge('partial', 'emulator')}` : ''
  return tag`<th scope="col">${broker.name}${mark}<small>${wording.versionOf(broker)}</small></th>`
}

function matrixRow(row: Row, columns: readonly Heading[]): Safe {
  const title = tag`<a href="#${row.guarantee}">${row.title}</a>`
  const names = new Set(columns.flatMap((column) => costsIn(cellAt(row, column)).map(({ name }) => name)))
  if (names.size === 0) {
    return tag`\n<tr><th scope="row">${title}</th>${columns.map((column) => linked(row, column, verdictOf(row, column)))}</tr>`
  }
  // Each figure of a cost gets a line of its own, so that the eye can run along it.
  return tag`${[...names].map((name, at) => {
    const cells = columns.map((column) => linked(row, column, amountOf(row, column, name, at === 0)))
    return tag`\n<tr class="${at === 0 ? 'cost' : 'cost further'}"><th scope="row">${title}<small>${name}</small></th>${cells}</tr>`
  })}`
}

function linked(row: Row, column: Heading, content: Safe): Safe {
  return tag`<td class="is-${cellAt(row, column).verdict}" data-broker="${column.name}"><a href="#${anchorOf(row.guarantee, column)}">${content}</a></td>`
}

/** What sets the cell apart comes first, and in bold. */
function verdictOf(row: Row, column: Heading): Safe {
  const cell = cellAt(row, column)
  const remarks = wording.remarksOf(cell)
  const leading = new Set(
    wording.briefRemarksOf(row, column.at).flatMap((brief) => remarks.filter((text) => text.endsWith(brief))),
  )
  return tag`${[
    badge(cell.verdict, wording.VERDICTS[cell.verdict].label),
    [...leading].map((text) => tag`<small class="contrast">${text}</small>`),
    remarks.filter((text) => !leading.has(text)).map((text) => tag`<small>${text}</small>`),
  ]}`
}

function amountOf(row: Row, column: Heading, name: string, isFirst: boolean): Safe {
  const cell = cellAt(row, column)
  if (cell.verdict !== 'measured')
    return isFirst ? verdictOf(row, column) : badge(cell.verdict, wording.VERDICTS[cell.verdict].label)
  const costs = costsIn(cell)
  const cost = costs.find((each) => each.name === name)
  const weight = cost && row.contrasts[column.at]?.includes(cost.figure) ? 'contrast' : 'plain'
  const others = isFirst ? wording.remarksOf(cell).filter((text) => !costs.some(({ figure }) => figure === text)) : []
  return tag`<span class="${weight}">${cost?.amount ?? wording.NO_FIGURE}</span>${others.map((text) => tag`<small>${text}</small>`)}`
}
