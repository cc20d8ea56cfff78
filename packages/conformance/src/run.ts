import { messageOf } from '@waybill/core/internal'
import { BrokerLoss } from './broker-loss.js'
import { CannotOccur } from './cannot-occur.js'
import type { Case, CaseResult } from './case.js'
import { CaseContext, type LogLine } from './context.js'
import type { Measurements } from './measurements.js'
import { starterOf } from './own-server.js'
import { probeOf, transportOf, type Target } from './target.js'

const LOG_LINES_SHOWN = 12

/** Options of a run. */
export interface RunOptions {
  /** Decides the moments and victims of faults, and how long handlers take. Default: 1. */
  readonly seed?: number
}

type Verdict = Pick<CaseResult, 'status' | 'detail' | 'timeline'>

/** Runs one case in a namespace of its own, and cleans up after it. Never rejects. */
export async function runCase(theCase: Case, target: Target, { seed = 1 }: RunOptions = {}): Promise<CaseResult> {
  const { id, name, guarantee, fault } = theCase
  const measurements: Measurements = {}
  const began = performance.now()
  const verdict = await runOnTarget(theCase, target, seed, measurements).catch((error: unknown): Verdict => ({
    status: error instanceof CannotOccur ? 'cannot-occur' : 'failed',
    detail: messageOf(error),
  }))
  return { id, name, guarantee, fault, ...verdict, durationMs: Math.round(performance.now() - began), measurements }
}

async function runOnTarget(theCase: Case, target: Target, seed: number, measurements: Measurements): Promise<Verdict> {
  const { fault, cannotOccur } = theCase
  const transport = await transportOf(target)
  const probe = await probeOf(target)
  const reason =
    fault !== undefined && probe.inProcess
      ? 'the broker lives and dies with its process'
      : cannotOccur?.({ transport, probe })
  if (reason !== undefined) return { status: 'cannot-occur', detail: reason }
  if (theCase.needsPostgres && target.postgresUrl === undefined)
    return {
      status: 'not-run',
      detail: 'the target has no Postgres, which needs the pg package and --containers or a postgresUrl',
    }
  const start = starterOf(theCase, target, probe)
  if (typeof start === 'string') return { status: 'not-run', detail: start }

  const { broker, cluster } = await start()
  const own = broker ?? cluster
  try {
    const address = { url: own?.url ?? target.url, adapter: target.adapter }
    const environment = {
      address,
      transport: await transportOf(address),
      probe: await probeOf(address),
      leaseMs: target.leaseMs ?? 6000,
      postgresUrl: target.postgresUrl,
      broker,
      cluster,
    }
    return await runInContext(theCase, new CaseContext(theCase.id, environment, seed, measurements))
  } finally {
    await own?.stop()
  }
}

async function runInContext({ run }: Case, context: CaseContext): Promise<Verdict> {
  let verdict: Verdict = { status: 'passed' }
  try {
    await run(context)
  } catch (error) {
    verdict =
      error instanceof CannotOccur || error instanceof BrokerLoss
        ? { status: error instanceof BrokerLoss ? 'broker-loss' : 'cannot-occur', detail: error.message }
        : {
            status: 'failed',
            detail: [messageOf(error), ...context.log.slice(-LOG_LINES_SHOWN).map(format)].join('\n'),
            timeline: context.timeline,
          }
  }
  try {
    await context.close()
  } catch (error) {
    const failure = `Cleaning up the namespace ${context.namespace} failed: ${messageOf(error)}`
    const detail = verdict.detail === undefined ? failure : `${verdict.detail}\n${failure}`
    verdict = { ...verdict, status: 'failed', detail }
  }
  return verdict
}

function format({ level, fields, message }: LogLine): string {
  return `  log ${level}: ${message}${'err' in fields ? `: ${messageOf(fields.err).slice(0, 300)}` : ''}`
}
