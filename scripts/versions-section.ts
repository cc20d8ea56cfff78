// The section of the comparison that shows the runs of `npm run test:versions`.
import type { CaseResult } from '@waybill/conformance'
import { BROKER_NAMES } from '../integration-tests/migration/pairs.js'
import { motoRelease } from '../packages/lab/src/chosen-versions.js'
import { keyOf, limitationOf, OTHER_SERVERS, type OtherServer } from './versions-plan.js'
import type { VersionRun } from './versions-runs.js'

const COLUMNS: Record<string, (run: VersionRun) => number> = {
  Cases: ({ counts }) => Object.values(counts).reduce((sum, count) => sum + count, 0),
  'With faults': ({ faultCases }) => faultCases.length,
  Passed: ({ counts }) => counts.passed ?? 0,
  'Cannot occur': ({ counts }) => counts['cannot-occur'] ?? 0,
  'Measured loss': ({ counts }) => counts['broker-loss'] ?? 0,
  Failed: ({ counts }) => counts.failed ?? 0,
  'Passed only alone': ({ failedOnce }) => failedOnce.length,
}

const STATUSES: Record<CaseResult['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  'broker-loss': 'measured a loss by the broker',
  'not-run': 'was not run',
  'cannot-occur': 'cannot occur',
}

function nameOf({ broker, version }: Pick<OtherServer, 'broker' | 'version'>): string {
  if (broker !== 'sqs') return `${BROKER_NAMES[broker]} ${version}`
  const moto = motoRelease(version)
  return moto === undefined ? `fauxqs ${version}` : `moto ${moto}`
}

/** A detail can hold text from the broker, which Markdown must not interpret. */
const quoted = (detail: string): string => `\`${detail.replaceAll('`', "'")}\``

export function toVersionTable(runs: readonly VersionRun[], servers = OTHER_SERVERS): string {
  const head = ['Server', ...Object.keys(COLUMNS)]
  const rows = servers.map((server) => {
    const run = runs.find((each) => keyOf(each) === keyOf(server))
    if (run && run.refusal === undefined) return [nameOf(server), ...Object.values(COLUMNS).map((cell) => cell(run))]
    return [nameOf(server), run ? 'refused' : 'not run', ...head.slice(2).map(() => '')]
  })
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

/** A block for each server on which anything went otherwise than on the pinned version. */
export function toVersionFindings(runs: readonly VersionRun[]): string[] {
  return runs.flatMap((run) => {
    const { fails, unfit = [] } = OTHER_SERVERS.find((server) => keyOf(server) === keyOf(run)) ?? {}
    const items = [
      ...(run.refusal === undefined ? [] : [`Refused at start: ${quoted(run.refusal)}`]),
      ...run.differences.map(({ id, status, pinned, detail }) => {
        const known = status === 'failed' ? limitationOf(fails, id) : undefined
        const statuses = `${STATUSES[status]} here, and ${STATUSES[pinned ?? 'not-run']} on the pinned version`
        return `\`${id}\` ${statuses}. ${known?.reason ?? (detail && quoted(detail))}`.trimEnd()
      }),
      ...run.failedOnce.map(({ id, detail }) => {
        const known = limitationOf(fails, id)?.reason ?? ''
        return `\`${id}\` failed among others, and passed alone: ${quoted(detail)} ${known}`.trimEnd()
      }),
      ...unfit.map(({ reason, cases }) => `${reason} Left out: ${cases.map(quoted).join(', ')}.`),
    ]
    return items.length > 0 ? [`**${nameOf(run)}**`, items.map((item) => `- ${item}`).join('\n')] : []
  })
}

export function toVersionSection(runs: readonly VersionRun[]): string {
  const setups = new Set(runs.map(({ setup }) => `${setup.date.slice(0, 10)}, Node ${setup.node}, ${setup.machine}`))
  const blocks = [
    '## Other versions',
    'Each row is one [run of the suite on another server](../contributing/versions.md), from `versions.json`, which ' +
      '`npm run test:versions -- --update` writes. A server gets the cases without faults, and the cases with faults ' +
      'that the file names. None ran as a cluster, or in the rows on costs, channels, repair, parked keys, batches and requests. moto is a second emulator of SQS and SNS.',
    toVersionTable(runs),
    'Each case had the same status as on the pinned version above, apart from those listed here.',
    ...toVersionFindings(runs),
    ...(runs.length > 0 ? [`Run on ${[...setups].join('; ')}.`] : []),
  ]
  return `${blocks.join('\n\n')}\n`
}
