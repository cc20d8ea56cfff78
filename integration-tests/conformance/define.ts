import { runCase, suite, type Case, type CaseResult, type Target } from '@waybill/conformance'
import { afterAll, it, vi } from 'vitest'
import { bundleSuite } from '../../scripts/bundled-suite.js'
import { assertAsCommitted, readCommitted } from '../../scripts/committed.js'
import { need } from '../support/servers.js'
import { labTarget, type BrokerName } from '../support/targets.js'
import { caseById } from './cases.js'
import { QUICK_FAULTS } from './quick-faults.js'

/**
 * Makes a test of each case without faults, and runs `concurrency` of them at once. These cases allow no duplicate, so
 * the target should keep the default lease: on a busy machine, a stall can outlast the lab's short one.
 */
export function defineCases(broker: BrokerName | 'memory', target: Target, concurrency = 10): void {
  const cases = suite.filter(({ fault }) => fault === undefined)
  defineTests(broker, cases, concurrency, (each) => runCase(each, target))
}

/** Makes a test of each of the quick cases with faults. */
export async function defineFaultCases(broker: BrokerName): Promise<void> {
  const urls = await need(broker, 'postgres')
  if (urls === undefined) return
  const bundled = await bundleSuite()
  afterAll(bundled.remove)
  const { runCase, suite } = bundled.conformance
  const cases = QUICK_FAULTS.map((id) => caseById(id, suite))
  defineTests(broker, cases, 4, (each) => runCase(each, labTarget(broker, urls[broker], urls.postgres)))
}

/** A case passes only if it also has the status that the recorded run has for it. */
function defineTests(
  broker: string,
  cases: readonly Case[],
  concurrency: number,
  run: (theCase: Case) => Promise<CaseResult>,
): void {
  vi.setConfig({ maxConcurrency: concurrency })
  for (const each of slowestFirst(broker, cases)) {
    it.concurrent(`${broker} ${each.id}: ${each.name}`, { timeout: 300_000 }, async ({ skip }) => {
      const result = await run(each)
      if (result.status === 'failed') throw new Error(result.detail)
      assertAsCommitted(broker, result)
      if (result.status !== 'passed') skip(`${result.status}: ${result.detail ?? ''}`)
    })
  }
}

/** By the times in the recorded run, so that the file does not end with one long case running alone. */
function slowestFirst(broker: string, cases: readonly Case[]): Case[] {
  const { results = [] } = readCommitted().brokers.find(({ id }) => id === broker) ?? {}
  const durations = new Map(results.map(({ id, durationMs }) => [id, durationMs]))
  return cases.toSorted((a, b) => (durations.get(b.id) ?? 0) - (durations.get(a.id) ?? 0))
}
