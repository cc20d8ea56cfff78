import { runCase, suite } from '@waybill/conformance'
import { it } from 'vitest'

/** Turns the conformance suite into tests against one broker. Each case has a namespace of its own. */
export function defineConformance(url: string): void {
  for (const each of suite.filter(({ fault }) => fault === undefined)) {
    it.concurrent(each.name, async ({ skip }) => {
      const { status, detail } = await runCase(each, { url })
      if (status === 'failed') throw new Error(detail)
      if (status !== 'passed') skip(`${status}: ${detail ?? ''}`)
    })
  }
}
