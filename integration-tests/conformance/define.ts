import { runCase, suite } from '@waybill/conformance'
import { parseBrokerUrl, type BrokerUrl, type Probe } from '@waybill/core/transport'
import { describe, it } from 'vitest'

/** Turns the conformance suite into tests against one broker. Each case has a namespace of its own. */
export function defineConformance(url: string, createProbe: (url: BrokerUrl) => Probe): void {
  const target = { url, probe: createProbe(parseBrokerUrl(url)) }
  for (const [topic, cases] of Object.entries(suite)) {
    describe.concurrent(topic, () => {
      for (const each of cases) {
        it(each.name, async ({ skip }) => {
          const reason = await runCase(each, target)
          if (reason !== undefined) skip(`cannot occur: ${reason}`)
        })
      }
    })
  }
}
