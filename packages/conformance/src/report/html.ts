import { caseSections, failures } from './html-cases.js'
import { matrixSection } from './html-matrix.js'
import { badge, tag, type Safe } from './html-tag.js'
import type { Verdict } from './cell.js'
import type { Row } from './matrix.js'
import type { Finding, Report } from './report.js'
import { headingsOf, outlineOf, type Heading } from './sections.js'
import { STYLE } from './style.js'
import * as wording from './wording.js'

/** One page that loads nothing and runs nothing. */
export function toHtml(report: Report): string {
  const columns = headingsOf(report)
  const { sections, notRun } = outlineOf(report)
  const coverage = wording.coverageOf(report)
  const open = sections.filter(({ folded }) => !folded)
  const withFindings = columns.filter(({ broker }) => broker.findings.length > 0)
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
<p>${wording.INTRODUCTION} Each cell links to its cases. ${report.brokers.some(({ emulator }) => emulator) ? tag`<strong>${wording.EMULATOR_WARNING}</strong>` : ''}</p>
${coverage === undefined ? '' : tag`<p><strong>${coverage}</strong></p>`}${wording.warningsOf(report).map((text) => tag`<p><strong>Warning on ${text}</strong></p>`)}<details class="key"><summary>What the verdicts mean</summary><dl class="legend">${(Object.keys(wording.VERDICTS) as Verdict[]).map(legendEntry)}</dl></details>
</header>
<main>${open.map((section) => [matrixSection(section), section.kind === 'losses' ? failures(columns) : ''])}
${notRun.length === 0 ? '' : notRunList(notRun)}${sections.filter(({ folded }) => folded).map(matrixSection)}
<h2>${wording.BOUNDARIES_TITLE}</h2>
<p>${wording.BOUNDARIES_INTRODUCTION}</p>
${withFindings.length === 0 ? tag`<p>${wording.NO_FINDINGS}</p>` : tag`<div class="cards">${withFindings.map(findingsCard)}</div>`}
<h2>Runs</h2>
<div class="cards runs">${columns.map(runCard)}</div>
<h2>Cases</h2>${caseSections(columns)}
</main>
</body>
</html>
`.source
}

function legendEntry(verdict: Verdict): Safe {
  const { label, meaning } = wording.VERDICTS[verdict]
  return tag`<div><dt>${badge(verdict, label)}</dt><dd>${meaning}</dd></div>`
}

function notRunList(rows: readonly Row[]): Safe {
  const items = rows.map(({ guarantee, title }) => tag`<li><a href="#${guarantee}">${title}</a></li>`)
  return tag`<h2>${wording.NOT_RUN_TITLE}</h2><ul class="unclaimed">${items}</ul>`
}

function findingsCard({ broker, name }: Heading): Safe {
  const item = ({ name, status, detail }: Finding): Safe =>
    tag`<li>${badge(status, wording.FINDING_STATUSES[status])} ${name}<small>${detail}</small></li>`
  return tag`\n<section><h3>${name}</h3><ul>${broker.findings.map(item)}</ul></section>`
}

function runCard({ broker, name }: Heading): Safe {
  const software = [wording.versionOf(broker), broker.client && `client ${broker.client}`].filter(Boolean).join(', ')
  const lines = [software, ...wording.runsOf(broker)].map((line) => tag`<small>${line}</small>`)
  return tag`\n<section><h3>${name}</h3>${wording.statusCountsOf(broker.results)}${lines}</section>`
}
