// The committed runs, which are the JSON files in docs/evidence, and the files that are generated from them.
import type { CaseResult, Report } from '@waybill/conformance'
import {
  LEFT_OUT,
  parseRecordedRun,
  parseReport,
  RECORDED_RUN,
  TITLE,
  toCaseSections,
  toHeadlines,
  toJson,
  toMatrixSections,
} from '@waybill/conformance/report'
import { readFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { MIGRATION_RUNS, parseMigrationRuns, toMigrationSection, type MigrationRun } from './migration-runs.js'
import { parseVersionRuns, VERSION_RUNS, type VersionRun } from './versions-runs.js'
import { toVersionSection } from './versions-section.js'

const README_ROWS = /(?<=<!-- guarantees -->)[^]*?(?=<!-- \/guarantees -->)/

const NOTICE = '<!-- Generated from guarantees.json by `npm run conformance -- --update`. Do not edit. -->'

export const pathOf = (file: string): string => fileURLToPath(new URL(`../${file}`, import.meta.url))

let committed: Report | undefined

/** Reads the file once, since every case of a test file is compared with it. */
export function readCommitted(): Report {
  return (committed ??= parseRecordedRun(readFileSync(pathOf(RECORDED_RUN), 'utf8')))
}

export function readMigrationRuns(): MigrationRun[] {
  return parseMigrationRuns(readFileSync(pathOf(MIGRATION_RUNS), 'utf8'))
}

export function readVersionRuns(): VersionRun[] {
  return parseVersionRuns(readFileSync(pathOf(VERSION_RUNS), 'utf8'))
}

/** Throws unless the committed run has this status for this case. `broker` is the lab's name, or `memory`. */
export function assertAsCommitted(broker: string, { id, status, detail }: CaseResult): void {
  const { results = [] } = readCommitted().brokers.find((column) => column.id === broker) ?? {}
  const recorded = results.find((result) => result.id === id && result.detail !== LEFT_OUT)?.status
  if (recorded === status) return
  const fix = `If that is right, run: npm run conformance -- --update --brokers ${broker} --match ${id}`
  const difference = `The status is "${status}", and ${RECORDED_RUN} has ${recorded ? `"${recorded}"` : 'none'}.`
  throw new Error([detail, difference, fix].filter(Boolean).join('\n'))
}

/** The pages that are generated from a run, by path. Prettier ignores them, since it would pad their wide tables. */
export function pagesOf(report: Report): Record<string, string> {
  const page = (...blocks: string[]): string => [NOTICE, ...blocks].join('\n\n')
  return {
    'docs/evidence/guarantees.md': page(
      `# ${TITLE}`,
      'This page is generated from a recorded run of [the conformance suite](../contributing/conformance.md). ' +
        '[Conformance cases](cases.md) lists every case, and [a picture](guarantees.png) shows the same run as an HTML report. ' +
        'You can also [run the suite on your own brokers](../guides/checking-a-broker.md).',
      `${toMatrixSections(report, 'cases.md')}\n${toVersionSection(readVersionRuns())}\n${toMigrationSection(readMigrationRuns())}`,
    ),
    'docs/evidence/cases.md': page(
      '# Conformance cases',
      'These are the cases behind [the comparison](guarantees.md). An id begins with the guarantee that its case checks. ' +
        '`waybill conformance URL --match ID` runs one case.',
      toCaseSections(report),
    ),
  }
}

/** `readme` with this run's headline rows between its markers. */
export async function withHeadlines(readme: string, report: Report): Promise<string> {
  if (!README_ROWS.test(readme)) throw new Error('README.md lacks <!-- guarantees --> and <!-- /guarantees -->.')
  const rows = await formatted('README.md', toHeadlines(report))
  return readme.replace(README_ROWS, () => `\n\n${rows}\n`)
}

/** Makes `report` the committed run. */
export async function writeCommitted(report: Report): Promise<void> {
  // Parsing puts the keys in one order, so that a diff shows only what changed.
  const json = toJson(parseReport(toJson(report)))
  await writeFile(pathOf(RECORDED_RUN), await formatted(RECORDED_RUN, json))
  await writePages(report)
  await writeFile(pathOf('README.md'), await withHeadlines(readFileSync(pathOf('README.md'), 'utf8'), report))
}

/** Makes `runs` the committed runs of migrations. */
export async function writeMigrationRuns(runs: readonly MigrationRun[]): Promise<void> {
  const json = JSON.stringify(parseMigrationRuns(JSON.stringify(runs)))
  await writeFile(pathOf(MIGRATION_RUNS), await formatted(MIGRATION_RUNS, json))
  await writePages(readCommitted())
}

/** Makes `runs` the committed runs on other versions. */
export async function writeVersionRuns(runs: readonly VersionRun[]): Promise<void> {
  const json = JSON.stringify(parseVersionRuns(JSON.stringify(runs)))
  await writeFile(pathOf(VERSION_RUNS), await formatted(VERSION_RUNS, json))
  await writePages(readCommitted())
}

async function writePages(report: Report): Promise<void> {
  for (const [path, page] of Object.entries(pagesOf(report))) await writeFile(pathOf(path), page)
}

async function formatted(file: string, text: string): Promise<string> {
  const { format, resolveConfig } = await import('prettier')
  return format(text, { ...(await resolveConfig(pathOf(file))), filepath: file })
}
