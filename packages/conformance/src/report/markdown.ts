import type { Guarantee } from '../guarantees.js'
import { matrixOf, type Cell, type Row } from './matrix.js'
import { isLeftOut, type Broker, type Report } from './report.js'
import { markdown } from './text.js'
import * as wording from './wording.js'

const HEADLINES: readonly Guarantee[] = [
  'acknowledgement',
  'order',
  'key-isolation',
  'poison',
  'restart',
  'failover',
  'dedup',
  'fidelity',
  'delay',
  'replay',
  'caps',
]

/** A note that begins with one of these words narrows its verdict, so a short table must not leave it out. */
const LIMITING_NOTE = /^(Except|Until) /

/** The whole report. Text that comes from a broker, an adapter or a user appears only in table cells. */
export function toMarkdown(report: Report): string {
  return `# ${wording.TITLE}\n\n${toMatrixSections(report)}\n${toCaseSections(report)}`
}

/** The comparison, the experiments on "exactly-once", and the runs that they come from. */
export function toMatrixSections(report: Report): string {
  const heading = (broker: Broker): string => markdown(`${wording.nameOf(broker)}\n${wording.versionOf(broker)}`)
  const cell = (each: Cell): string =>
    [`**${wording.VERDICTS[each.verdict].label}**`, ...wording.remarksOf(each).map(markdown)].join('<br>')
  return paragraphs(
    wording.INTRODUCTION,
    ...(report.brokers.some(({ emulator }) => emulator) ? [`**${wording.EMULATOR_WARNING}**`] : []),
    comparison(report.brokers.map(heading), matrixOf(report), cell),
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

/** The status of every case on every broker. */
export function toCaseSections(report: Report): string {
  return paragraphs(...exceptions(report), '## Cases', cases(report))
}

/** The rows that decide between brokers, with each verdict and its limit, and no figures. */
export function toHeadlines(report: Report): string {
  const brokers = report.brokers.filter(({ inProcess }) => !inProcess)
  const rows = matrixOf({ ...report, brokers }).filter(({ guarantee }) => HEADLINES.includes(guarantee))
  const cell = ({ verdict, note = '' }: Cell): string => {
    const { label } = wording.VERDICTS[verdict]
    if (verdict !== 'partial' && !LIMITING_NOTE.test(note)) return label
    return `${label} (${markdown(note.replace(/^./, (first) => first.toLowerCase()))})`
  }
  return comparison(brokers.map(wording.nameOf).map(markdown), rows, cell)
}

function comparison(headings: readonly string[], rows: readonly Row[], cell: (cell: Cell) => string): string {
  return table(
    ['Guarantee', ...headings],
    rows.map(({ title, cells }) => [markdown(title), ...cells.map(cell)]),
  )
}

function findings({ brokers }: Report): string {
  const rows = brokers.flatMap((broker) =>
    broker.findings.map(({ name, status, detail }) =>
      [wording.nameOf(broker), name, wording.FINDING_STATUSES[status], detail].map(markdown),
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

function exceptions({ brokers }: Report): string[] {
  const rows = brokers.flatMap((broker) =>
    broker.results
      .filter((result) => result.status === 'failed' || (result.status === 'not-run' && !isLeftOut(result)))
      .map((result) =>
        [
          wording.nameOf(broker),
          result.id,
          result.name,
          wording.STATUSES[result.status],
          wording.evidenceOf(result),
        ].map(markdown),
      ),
  )
  return rows.length === 0
    ? []
    : ['## Failed, or could not be run', table(['Broker', 'Id', 'Case', 'Result', 'Why'], rows)]
}

function cases(report: Report): string {
  const all = wording.casesOf(report)
  const rows = matrixOf(report).flatMap(({ guarantee }) =>
    all
      .filter(({ theCase }) => theCase.guarantee === guarantee)
      .map(({ theCase, results }) => [
        markdown(theCase.id),
        markdown(theCase.name),
        theCase.fault ?? '',
        ...results.map((result) => wording.STATUSES[result?.status ?? 'not-run']),
      ]),
  )
  return table(['Id', 'Case', 'Fault', ...report.brokers.map(wording.nameOf).map(markdown)], rows)
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

function paragraphs(...blocks: string[]): string {
  return `${blocks.join('\n\n')}\n`
}
