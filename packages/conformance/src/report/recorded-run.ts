import type { Case } from '../case.js'
import { suite } from '../suite.js'
import { parseReport, type Report } from './report.js'

/** Where the run that ships with Waybill is, in the package and in the repository. */
export const RECORDED_RUN = 'docs/evidence/guarantees.json'

/** Parses the recorded run, and names its cases as `cases` do now. So rewording a case needs no new run. */
export function parseRecordedRun(json: string, cases: readonly Case[] = suite): Report {
  const names = new Map(cases.map(({ id, name }) => [id, name]))
  const report = parseReport(json)
  const brokers = report.brokers.map((broker) => ({
    ...broker,
    results: broker.results.map((result) => ({ ...result, name: names.get(result.id) ?? result.name })),
  }))
  return { ...report, brokers }
}
