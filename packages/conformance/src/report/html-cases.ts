import { GUARANTEES, type Guarantee } from '../guarantees.js'
import { causeOf, timelineOf } from './failure.js'
import { duration, measured } from './figures.js'
import { badge, tag, type Safe } from './html-tag.js'
import { timeline } from './html-timeline.js'
import { isLeftOut, type Recorded } from './report.js'
import type { Heading } from './sections.js'
import * as wording from './wording.js'

/** More open timelines than this would push the comparison out of sight. */
const OPEN_FAILURES = 2

/** The id of a cell's cases. It goes by the column's place, since two columns can have the same broker. */
export function anchorOf(guarantee: Guarantee, { at }: Heading): string {
  return `${guarantee}-${at + 1}`
}

/** Each case that failed, with its cause and its timeline. */
export function failures(columns: readonly Heading[]): Safe[] {
  const failed = columns.flatMap((column) =>
    column.broker.results.filter(({ status }) => status === 'failed').map((result) => ({ column, result })),
  )
  return failed.map(
    ({ column, result }, index) => tag`
<details class="failure"${index < OPEN_FAILURES ? tag` open` : ''}><summary>${badge('failed', 'failed')} <b>${column.name}:</b> ${result.name}</summary>
<div id="${failureAnchorOf(result, column)}"><small>${result.id}</small><pre>${causeOf(result)}</pre>${timeline(timelineOf(result))}<small>${measured(result.measurements)}</small></div></details>`,
  )
}

/** The cases of every cell. A browser opens a `details` element when a link leads to something inside it. */
export function caseSections(columns: readonly Heading[]): Safe[] {
  return (Object.keys(GUARANTEES) as Guarantee[]).map(
    (guarantee) => tag`
<details><summary>${GUARANTEES[guarantee]}</summary><div id="${guarantee}" class="cases">${columns.map((column) => cellCases(guarantee, column))}</div></details>`,
  )
}

function cellCases(guarantee: Guarantee, column: Heading): Safe {
  const all = column.broker.results.filter((result) => result.guarantee === guarantee)
  const chosen = all.filter((result) => !isLeftOut(result))
  const leftOut = all.length - chosen.length
  const remark =
    all.length === 0
      ? 'This run has no case for it.'
      : leftOut > 0
        ? `Left out of this run: ${leftOut} of ${all.length}.`
        : ''
  return tag`
<section id="${anchorOf(guarantee, column)}"><h3>${column.name}<small>${GUARANTEES[guarantee]}</small></h3><ul>${chosen.map((result) => caseItem(result, column))}</ul>${remark && tag`<p>${remark}</p>`}</section>`
}

function caseItem(result: Recorded, column: Heading): Safe {
  const { id, name, status, fault, durationMs } = result
  const ran = status !== 'not-run' && status !== 'cannot-occur'
  const facts = [id, fault && `${fault} fault`, ran && duration(durationMs)].filter(Boolean).join(' · ')
  const evidence =
    status === 'failed'
      ? tag`<a href="#${failureAnchorOf(result, column)}">Why it failed</a>`
      : wording.evidenceOf(result)
  return tag`\n<li>${badge(status, wording.STATUSES[status])}<div>${name}<small>${facts}</small>${evidence && tag`<small>${evidence}</small>`}</div></li>`
}

function failureAnchorOf(result: Recorded, { at, broker }: Heading): string {
  return `failure-${at + 1}-${broker.results.indexOf(result) + 1}`
}
