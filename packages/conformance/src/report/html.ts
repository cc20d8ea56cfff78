import { duration } from './figures.js'
import { matrixOf, type Cell, type Row, type Verdict } from './matrix.js'
import type { BrokerReport, Finding, Recorded, Report } from './report.js'
import { STYLE } from './style.js'
import { markup } from './text.js'
import * as wording from './wording.js'

/** Markup that is safe as it is. Only {@link tag} makes it, so no text can reach the page unescaped. */
interface Safe {
  readonly source: string
}

type Part = string | Safe | readonly Part[]

function tag(strings: TemplateStringsArray, ...parts: Part[]): Safe {
  const render = (part: Part): string =>
    typeof part === 'string' ? markup(part) : 'source' in part ? part.source : part.map(render).join('')
  return { source: String.raw({ raw: strings }, ...parts.map(render)) }
}

/** One page that loads nothing and runs nothing. */
export function toHtml(report: Report): string {
  const { brokers } = report
  const rows = matrixOf(report)
  const withFindings = brokers.filter(({ findings }) => findings.length > 0)
  return tag`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Waybill: ${wording.TITLE}</title>
<style>${{ source: STYLE }}</style>
</head>
<body>
<header>
<p class="brand">Waybill conformance report</p>
<h1>${wording.TITLE}</h1>
<p>${wording.INTRODUCTION} ${brokers.some(({ emulator }) => emulator) ? tag`<strong>${wording.EMULATOR_WARNING}</strong>` : ''}</p>
<dl class="legend">${(Object.keys(wording.VERDICTS) as Verdict[]).map(legendEntry)}</dl>
</header>
<main>
<table class="grid matrix">
<thead><tr><th scope="col">Guarantee</th>${brokers.map(columnHead)}</tr></thead>
<tbody>${rows.map((row) => matrixRow(row, brokers))}</tbody>
</table>
<h2>${wording.BOUNDARIES_TITLE}</h2>
<p>${wording.BOUNDARIES_INTRODUCTION}</p>
${withFindings.length === 0 ? tag`<p>${wording.NO_FINDINGS}</p>` : tag`<div class="cards">${withFindings.map(findingsCard)}</div>`}
<h2>Runs</h2>
<div class="cards runs">${brokers.map(runCard)}</div>
<h2>Cases</h2>
${rows.map((row) => caseSection(row, report))}
</main>
</body>
</html>
`.source
}

function badge(kind: string, label: string): Safe {
  return tag`<span class="badge ${kind}">${label}</span>`
}

function legendEntry(verdict: Verdict): Safe {
  const { label, meaning } = wording.VERDICTS[verdict]
  return tag`<div><dt>${badge(verdict, label)}</dt><dd>${meaning}</dd></div>`
}

function columnHead(broker: BrokerReport): Safe {
  const mark = broker.emulator ? tag` ${badge('partial', 'emulator')}` : ''
  return tag`<th scope="col">${broker.name}${mark}<small>${wording.versionOf(broker)}</small></th>`
}

function matrixRow({ guarantee, title, cells }: Row, brokers: readonly BrokerReport[]): Safe {
  const names = brokers.map(wording.nameOf)
  const cell = ({ verdict, figures, note }: Cell, index: number): Safe =>
    tag`<td data-broker="${names[index] ?? ''}"><div>${[
      badge(verdict, wording.VERDICTS[verdict].label),
      figures.map((figure) => tag`<small class="figure">${figure}</small>`),
      note === undefined ? '' : tag`<small>${note}</small>`,
    ]}</div></td>`
  return tag`\n<tr><th scope="row"><a href="#${guarantee}">${title}</a></th>${cells.map(cell)}</tr>`
}

function findingsCard(broker: BrokerReport): Safe {
  const item = ({ name, status, detail }: Finding): Safe =>
    tag`<li>${badge(status, wording.FINDING_STATUSES[status])} ${name}<small>${detail}</small></li>`
  return tag`\n<section><h3>${wording.nameOf(broker)}</h3><ul>${broker.findings.map(item)}</ul></section>`
}

function runCard(broker: BrokerReport): Safe {
  const software = [wording.versionOf(broker), broker.client && `client ${broker.client}`].filter(Boolean).join(', ')
  const lines = [software, ...wording.runsOf(broker)].map((line) => tag`<small>${line}</small>`)
  return tag`\n<section><h3>${wording.nameOf(broker)}</h3>${wording.statusCountsOf(broker.results)}${lines}</section>`
}

function caseSection({ guarantee, title }: Row, report: Report): Safe {
  const names = report.brokers.map(wording.nameOf)
  const cases = wording.casesOf(report).filter(({ theCase }) => theCase.guarantee === guarantee)
  const heading = tag`\n<h3 id="${guarantee}">${title}</h3>`
  if (cases.length === 0) return tag`${heading}<p>This run has no case for it.</p>`
  const rows = cases.map(({ theCase: { id, name, fault }, results }) => {
    const cells = results.map(
      (result, index) => tag`<td data-broker="${names[index] ?? ''}"><div>${outcome(result)}</div></td>`,
    )
    const failures = results.map((result, index) =>
      result?.status === 'failed'
        ? tag`<tr><td class="why" colspan="${String(names.length + 1)}"><b>${names[index] ?? ''}</b><pre>${wording.evidenceOf(result)}</pre></td></tr>`
        : '',
    )
    return tag`\n<tr><th scope="row">${name}<small>${id}</small>${fault ? tag`<small>Injects a ${fault} fault</small>` : ''}</th>${cells}</tr>${failures}`
  })
  const head = names.map((name) => tag`<th scope="col">${name}</th>`)
  return tag`${heading}<table class="grid cases"><thead><tr><th scope="col">Case</th>${head}</tr></thead><tbody>${rows}</tbody></table>`
}

function outcome(result: Recorded | undefined): Safe {
  if (result === undefined) return badge('not-run', wording.STATUSES['not-run'])
  const { status, durationMs } = result
  const time = status === 'passed' || status === 'failed' ? duration(durationMs) : ''
  const remarks = [time, status === 'failed' ? '' : wording.evidenceOf(result)].filter(Boolean)
  return tag`${badge(status, wording.STATUSES[status])}${remarks.map((remark) => tag`<small>${remark}</small>`)}`
}
