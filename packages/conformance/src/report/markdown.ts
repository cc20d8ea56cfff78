import type { Guarantee } from '../guarantees.js'
import { matrixOf, type Cell, type Row } from './matrix.js'
import { isLeftOut, type Report } from './report.js'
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

/** The whole report. All text from outside stands in table cells. */
export function toMarkdown(report: Report): string {
  const blocks = [
    `# ${wording.TITLE}`,
    wording.INTRODUCTION,
    ...(report.brokers.some(({ emulator }) => emulator) ? [`**${wording.EMULATOR_WARNING}**`] : []),
    comparison(report, matrixOf(report)),
    table(
      ['Verdict', 'Meaning'],
      Object.values(wording.VERDICTS).map(({ label, meaning }) => [label, meaning]),
    ),
    `## ${wording.BOUNDARIES_TITLE}`,
    wording.BOUNDARIES_INTRODUCTION,
    findings(report),
    '## Runs',
    runs(report),
    ...exceptions(report),
    '## Cases',
    cases(report),
  ]
  return `${blocks.join('\n\n')}\n`
}

/** The rows that decide between brokers. */
export function toHeadlines(report: Report): string {
  const servers = { ...report, brokers: report.brokers.filter(({ inProcess }) => !inProcess) }
  const rows = matrixOf(servers).filter(({ guarantee }) => HEADLINES.includes(guarantee))
  return comparison(servers, rows)
}

function comparison({ brokers }: Report, rows: readonly Row[]): string {
  const cell = (each: Cell): string =>
    [`**${wording.VERDICTS[each.verdict].label}**`, ...wording.remarksOf(each).map(markdown)].join('<br>')
  return table(
    ['Guarantee', ...brokers.map((broker) => markdown(`${wording.nameOf(broker)}\n${wording.versionOf(broker)}`))],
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
    wording.tallyOf(broker.results),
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
