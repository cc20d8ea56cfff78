// The recorded runs of `npm run test:versions`.
import type { CaseResult, Report } from '@waybill/conformance'
import { z } from 'zod'
import type { Setup } from '../packages/conformance/src/report/report.js'
import { keyOf, limitationOf, OTHER_SERVERS, type OtherServer } from './versions-plan.js'

export const VERSION_RUNS = 'docs/evidence/versions.json'

const status = z.enum(['passed', 'failed', 'broker-loss', 'not-run', 'cannot-occur'])

const runSchema = z.strictObject({
  broker: z.enum(['kafka', 'rabbitmq', 'nats', 'sqs']),
  version: z.string(),
  setup: z.strictObject({ date: z.iso.datetime(), seed: z.number(), node: z.string(), machine: z.string() }),
  /** Why Waybill would not start on it. No case is run then. */
  refusal: z.string().optional(),
  /** A case that was run again counts with its second status. */
  counts: z.partialRecord(status, z.int()),
  /** The ids of the cases with faults that it was given, besides those without. */
  faultCases: z.array(z.string()),
  /** The cases whose status is not that of the pinned version, and those that failed on both. */
  differences: z.array(z.strictObject({ id: z.string(), status, pinned: status.optional(), detail: z.string() })),
  /** The cases that failed among others and not alone, each with its failure. */
  failedOnce: z.array(z.strictObject({ id: z.string(), detail: z.string() })),
})

export type VersionRun = z.output<typeof runSchema>

/** How a case went among others and, if it failed there, alone. */
export interface Attempts {
  readonly first: CaseResult
  readonly alone?: CaseResult
}

/** In the order of `OTHER_SERVERS`, with the last run of each server. */
export function parseVersionRuns(json: string): VersionRun[] {
  const runs = z.array(runSchema).parse(JSON.parse(json))
  return OTHER_SERVERS.flatMap((server) => runs.findLast((run) => keyOf(run) === keyOf(server)) ?? [])
}

export function toVersionRun(
  { broker, version }: OtherServer,
  setup: Setup,
  attempts: readonly Attempts[],
  committed: Report,
): VersionRun {
  const pinnedResults = committed.brokers.find(({ id }) => id === broker)?.results ?? []
  const run: VersionRun = { broker, version, setup, counts: {}, faultCases: [], differences: [], failedOnce: [] }
  for (const { first, alone } of attempts.toSorted((a, b) => a.first.id.localeCompare(b.first.id, 'en'))) {
    const last = alone ?? first
    const { id, status, fault } = last
    const pinned = pinnedResults.find((result) => result.id === id)?.status
    run.counts[status] = (run.counts[status] ?? 0) + 1
    if (fault !== undefined) run.faultCases.push(id)
    if (status !== pinned || status === 'failed') run.differences.push({ id, status, pinned, detail: summaryOf(last) })
    if (first.status === 'failed' && status !== 'failed') run.failedOnce.push({ id, detail: summaryOf(first) })
  }
  return run
}

/** A case that failed only once still counts against the server, since a race need not show twice. */
export function isAsExpected({ refused = false, fails }: OtherServer, run: VersionRun): boolean {
  const worse = run.differences.filter(({ status }) => status === 'failed' || status === 'broker-loss')
  const surprises = [...worse, ...run.failedOnce].filter(({ id }) => !limitationOf(fails, id))
  return refused === (run.refusal !== undefined) && surprises.length === 0
}

function summaryOf({ detail = '' }: CaseResult): string {
  return detail.split('\n', 1)[0] ?? ''
}
