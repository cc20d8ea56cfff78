import { runCase, suite } from '@waybill/conformance'
import { expect, it } from 'vitest'
import { need } from '../servers.js'

const adapter = new URL('faulty-adapter.ts', import.meta.url).href
const urls = await need('nats')

if (urls) {
  it.concurrent.for([
    [
      'acknowledges-on-arrival',
      'the only worker is killed',
      /^\d+ lost.* was accepted and never handled:\n[^]*SIGKILL/,
    ],
    ['takes-silence-for-yes', 'sends that never reach the broker', /^\d+ lost.* was accepted and never handled/],
    ['counts-no-deliveries', 'its neighbours do not (ordered)', /has killed 11 workers/],
    ['forgets-due-times', 'delayed messages outlive a worker', /began \d+ ms early/],
  ] as const)('a transport that %s is caught by "%s"', { timeout: 300_000 }, async ([flaw, name, detail]) => {
    const theCase = suite.find((each) => each.name.includes(name))
    const result = theCase && (await runCase(theCase, { url: `${urls.nats}/${flaw}`, adapter, leaseMs: 1500 }))
    expect(result?.status).toBe('failed')
    expect(result?.detail).toMatch(detail)
  })
}
