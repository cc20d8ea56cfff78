import { runCase, suite, type Case } from '@waybill/conformance'
import { it } from 'vitest'
import { assertAsCommitted } from '../../scripts/committed.js'
import { labTarget, type BrokerName } from '../support/targets.js'

const WITHOUT_FAULTS = suite.filter(({ fault }) => fault === undefined)

/** Makes a test of each case on one broker. Its verdict must also be the one in docs/evidence/guarantees.json. */
export function defineCases(
  broker: BrokerName | 'memory',
  url: string,
  cases: readonly Case[] = WITHOUT_FAULTS,
  postgresUrl?: string,
): void {
  for (const each of cases) {
    // A stall can outlast the lab's short lease. Only the cases with faults allow for the duplicate that follows.
    const target = broker === 'memory' || each.fault === undefined ? { url } : labTarget(broker, url, postgresUrl)
    it.concurrent(`${broker} ${each.id}: ${each.name}`, { timeout: 300_000 }, async ({ skip }) => {
      const result = await runCase(each, target)
      if (result.status === 'failed') throw new Error(result.detail)
      assertAsCommitted(broker, result)
      if (result.status !== 'passed') skip(`${result.status}: ${result.detail ?? ''}`)
    })
  }
}
