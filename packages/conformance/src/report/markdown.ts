import { GUARANTEES, type Guarantee } from '../guarantees.js'
import { costsIn } from './figures.js'
import { has, matrixOf, type Row } from './matrix.js'
import type { Report } from './report.js'
import { cellAt, headingsOf, outlineOf, type Heading, type Section } from './sections.js'
import { markdown } from './text.js'
import * as wording from './wording.js'

/** The differences that most often decide between brokers. */
const HEADLINES: readonly Guarantee[] = [
  'power-cut',
  'power-cut-safest',
  'key-isolation',
  'fidelity',
  'dedup',
  'replay',
  'caps',
  'hot-key',
]

/** The whole report. Text that comes from a broker, an adapter or a user appears only in table cells. */
export function toMarkdown(report: Report): string {
  return `# ${wording.TITLE}\n\n${toMatrixSections(report)}\n${toCaseSections(report)}`
}

/**
 * The comparison, the experiments on "exactly-once", and the runs that they come from. Its cells link to the headings
 * of {@link toCaseSections}, in the file `casesPage` or else in the same one.
 */
export function toMatrixSections(report: Report, casesPage = ''): string {
  const { sections, notRun } = outlineOf(report)
  const blocks = (folded: boolean): string[] =>
    sections.filter((section) => section.folded === folded).flatMap((section) => matrixSection(section, casesPage))
  const coverage = wording.coverageOf(report)
  const warnings = wording.warningsOf(report).map((text) => [markdown(text)])
  const unclaimed = notRun.map(({ guarantee, title }) => `- [${markdown(title)}](${casesPage}#${guarantee})`)
  return paragraphs(
    `${wording.INTRODUCTION} Each verdict links to its cases.`,
    ...(report.brokers.some(({ emulator }) => emulator) ? [`**${wording.EMULATOR_WARNING}**`] : []),
    ...(coverage === undefined ? [] : [`**${coverage}**`]),
    ...(warnings.length === 0 ? [] : [table(['Warning'], warnings)]),
    ...blocks(false),
    ...(notRun.length === 0 ? [] : [`## ${wording.NOT_RUN_TITLE}`, unclaimed.join('\n')]),
    ...blocks(true),
    '## Verdicts',
    table(
      ['Verdict', 'Meaning'],
      Object.values(wording.VERDICTS).map(({ label, meaning }) => [label, meaning]),
    ),
    `## ${wording.BOUNDARIES_TITLE}`,
    wording.BOUNDARIES_INTRODUCTION,
    findings(report),
    '## Runs',
    runs(report),
  )
}

/** The status of every case on every broker, under a heading for each row. */
export function toCaseSections(report: Report): string {
  return paragraphs(...exceptions(report), '## Cases', ...cases(report))
}

/** The rows that decide between brokers, and any with a failure or a loss. A cell says only what sets it apart. */
export function toHeadlines(report: Report): string {
  const servers = { ...report, brokers: report.brokers.filter(({ inProcess }) => !inProcess) }
  const columns = headingsOf(servers)
  const matrix = matrixOf(servers)
  const rows = [
    ...matrix.filter((row) => !HEADLINES.includes(row.guarantee) && (has(row, 'loses') || has(row, 'failed'))),
    ...HEADLINES.flatMap((key) => matrix.filter(({ guarantee }) => guarantee === key)),
  ]
  const cell = (row: Row, column: Heading): string => {
    const { verdict } = cellAt(row, column)
    const amounts = costsIn(cellAt(row, column)).map(({ amount }) => amount)
    if (amounts.length > 0) return markdown(amounts.join('; '))
    const { label } = wording.VERDICTS[verdict]
    const remarks = wording
      .briefRemarksOf(row, column.at)
      .map((each) => each.replace(/^./, (first) => first.toLowerCase()))
    const emphasised = verdict === 'loses' || verdict === 'failed' ? `**${label}**` : label
    return remarks.length === 0 ? emphasised : `${emphasised} (${markdown(remarks.join('; '))})`
  }
  return table(
    ['Guarantee', ...columns.map(({ name }) => markdown(name))],
    rows.map((row) => [markdown(row.title), ...columns.map((column) => cell(row, column))]),
  )
}

function matrixSection({ kind, title, columns, rows, folded }: Section, casesPage: string): string[] {
  const head = columns.map(({ broker }) => markdown(`${wording.nameOf(broker)}\n${wording.versionOf(broker)}`))
  const cell = (row: Row, column: Heading): string => {
    const each = cellAt(row, column)
    const verdict = `[**${wording.VERDICTS[each.verdict].label}**](${casesPage}#${row.guarantee})`
    return [verdict, ...wording.remarksOf(each).map(markdown)].join('<br>')
  }
  const grid = table(
    [kind === 'costs' ? 'Cost or risk' : 'Guarantee', ...head],
    rows.map((row) => [markdown(row.title), ...columns.map((column) => cell(row, column))]),
  )
  const body = folded ? [`<details>\n<summary>${wording.rowCountOf(rows)}</summary>`, grid, '</details>'] : [grid]
  return [`## ${title}`, ...body]
}

function findings(report: Report): string {
  const rows = headingsOf(report).flatMap((column) =>
    column.broker.findings.map(({ name, status, detail }) =>
      [column.name, name, wording.FINDING_STATUSES[status], detail].map(markdown),
    ),
  )
  return rows.length === 0 ? wording.NO_FINDINGS : table(['Broker', 'Claim', 'Result', 'Observed'], rows)
}

function runs({ brokers }: Report): string {
  const rows = brokers.map((broker) => [
    wording.nameOf(broker),
    wording.versionOf(broker),
    broker.client ?? 'none',
    wording.statusCountsOf(broker.results),
    wording.runsOf(broker).join('\n'),
  ])
  return table(
    ['Broker', 'Server', 'Client', 'Cases', 'Run'],
    rows.map((row) => row.map(markdown)),
  )
}

function exceptions(report: Report): string[] {
  const rows = headingsOf(report).flatMap(({ broker, name }) =>
    broker.results
      .filter(wording.needsExplaining)
      .map((result) =>
        [name, result.id, result.name, wording.STATUSES[result.status], wording.evidenceOf(result)].map(markdown),
      ),
  )
  return rows.length === 0
    ? []
    : ['## Failed, lost messages, or could not be run', table(['Broker', 'Id', 'Case', 'Result', 'Why'], rows)]
}

/** A heading is its row's key, which gives it the same anchor in any renderer, however the title is reworded. */
function cases(report: Report): string[] {
  const all = wording.casesOf(report)
  const head = ['Id', 'Case', 'Fault', ...headingsOf(report).map(({ name }) => markdown(name))]
  return Object.entries(GUARANTEES).flatMap(([guarantee, title]) => {
    const rows = all
      .filter(({ theCase }) => theCase.guarantee === guarantee)
      .map(({ theCase, results }) => [
        markdown(theCase.id),
        markdown(theCase.name),
        theCase.fault ?? '',
        ...results.map((result) => wording.STATUSES[result?.status ?? 'not-run']),
      ])
    return [
      `### ${guarantee}`,
      `${markdown(title)}.`,
      rows.length === 0 ? 'This run has no case for it.' : table(head, rows),
    ]
  })
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function paragraphs(...blocks: string[]): string {
  return `${blocks.join('\n\n')}\n`
}
