// Runs the suite on one server for versions.ts. It is a process of its own, since the lab reads its versions once.
import type { Case, CaseResult, Target } from '@waybill/conformance'
import { describeTarget, matches, progressTo } from '@waybill/conformance/report'
import { messageOf, WaybillError } from '@waybill/core/internal'
import { startServer, up } from '@waybill/lab'
import { appendFileSync, writeFileSync } from 'node:fs'
import { labTarget } from '../integration-tests/support/targets.js'
import { EXIT } from '../packages/cli/src/exit.js'
import { describeSetup } from '../packages/conformance/src/report/describe.js'
import { useDummyAwsCredentials } from './aws.js'
import { bundleSuite } from './bundled-suite.js'
import { readCommitted } from './committed.js'
import { chooses, type OtherServer } from './versions-plan.js'
import { toVersionRun, type Attempts, type VersionRun } from './versions-runs.js'

export interface Job {
  readonly server: OtherServer
  readonly match: string
  /** Gets the run as JSON. */
  readonly runFile: string
  /** Gets each result in full as a line of JSON, as soon as its case ends. */
  readonly resultsFile: string
}

const SEED = 1
const { server, match, runFile, resultsFile } = JSON.parse(process.argv[2] ?? '') as Job

useDummyAwsCredentials()
try {
  writeFileSync(runFile, JSON.stringify(await main()))
} catch (error) {
  console.error(`error: ${messageOf(error)}`)
  process.exitCode = EXIT.unable
}
// A case that failed may have left a socket or a timer.
process.stderr.write('', () => process.exit())

async function main(): Promise<VersionRun> {
  const { urls, missing } = await up(['postgres'], { progress: console.error })
  if (missing.postgres !== undefined) throw new Error(`postgres is not available. ${missing.postgres}`)
  const own = await startServer(server.broker, { progress: console.error })
  try {
    const url = [own.url, server.query].filter(Boolean).join(own.url.includes('?') ? '&' : '?')
    const target = labTarget(server.broker, url, urls.postgres)
    const setup = describeSetup(SEED)
    const refusal = await refusalOf(target)
    const attempts = refusal === undefined ? await runCases(target) : []
    return { ...toVersionRun(server, setup, attempts, readCommitted()), refusal }
  } finally {
    await own.stop()
  }
}

async function refusalOf(target: Target): Promise<string | undefined> {
  try {
    await describeTarget(target)
    return undefined
  } catch (error) {
    if (error instanceof WaybillError && error.code === 'UNSUPPORTED') return error.message
    throw error
  }
}

async function runCases(target: Target): Promise<Attempts[]> {
  const { conformance, remove } = await bundleSuite()
  process.on('exit', remove)
  const show = progressTo(process.stderr)
  writeFileSync(resultsFile, '')

  const run = async (cases: readonly Case[], concurrency?: number): Promise<CaseResult[]> => {
    const results: CaseResult[] = []
    // Cases without faults allow no duplicate, and on a busy machine a stall can outlast the lab's short lease.
    const stages: [Target, Case[]][] = [
      [{ ...target, leaseMs: undefined }, cases.filter(({ fault }) => fault === undefined)],
      [target, cases.filter(({ fault }) => fault !== undefined)],
    ]
    for (const [on, some] of stages) {
      await conformance.runSuite(on, {
        cases: some,
        seed: SEED,
        concurrency,
        progress(step) {
          results.push(step.result)
          appendFileSync(resultsFile, `${JSON.stringify(step.result)}\n`)
          show(step)
        },
      })
    }
    return results
  }

  const chosen = conformance.suite.filter((each) => chooses(server, each) && matches(each, match))
  if (chosen.length === 0) throw new Error('Nothing matches.')
  const results = await run(chosen, 6)
  const failed = chosen.filter(({ id }) => results.some((result) => result.id === id && result.status === 'failed'))
  if (failed.length > 0) console.error('Running each failed case again, alone.')
  const reruns = await run(failed, 1)
  return results.map((first) => ({ first, alone: reruns.find(({ id }) => id === first.id) }))
}
