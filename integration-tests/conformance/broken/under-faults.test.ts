import { runCase, suite } from '@waybill/conformance'
import { expect, it } from 'vitest'
import { need } from '../../support/servers.js'

const adapter = new URL('faulty-adapter.ts', import.meta.url).href
const urls = await need('nats', 'postgres')

const RACE = 'senders that race'

if (urls) {
  it.concurrent.for([
    [
      'acknowledges-on-arrival',
      'the only worker is killed',
      /^\d+ lost.* was accepted and never handled:\n[^]*SIGKILL/,
    ],
    ['takes-silence-for-yes', 'sends that never reach the broker', /^\d+ lost.* was accepted and never handled/],
    [
      'skips-events-in-one-group',
      RACE,
      /^1 lost of \d+ accepted. In the group audit, \S+ was accepted and never handled/,
    ],
    ['gives-follow-ups-one-id', RACE, /^\d+ lost of \d+ accepted. In the group worker, \S+\/\d was accepted and never/],
    ['confirms-before-storing', RACE, /^\d+ reordered of \d+ accepted. In the group \w+, \S+ took effect after/],
    ['swaps-events-in-one-group', RACE, /^(1 reordered, )?1 disagreeing of \d+ accepted. In the group audit/],
    ['repeats-an-old-message', RACE, /^1 stale of \d+ accepted. In the group audit, \S+ took effect again after/],
    ['changes-payloads', RACE, /^\d+ corrupted of .* arrived with another payload than was sent/],
    ['strips-defaults', RACE, /^\d+ regenerated of .* arrived with several values of a generated default/],
    ['gives-resends-new-ids', 'repeated after an unknown outcome', /^\d+ doubled.* took effect twice/],
    ['forgets-dead-letters', 'killed between a dead letter', /^\d+ lost.* never handled:\n[^]*dead-lettered/],
    ['counts-no-deliveries', 'its neighbours do not (ordered)', /has killed 11 workers/],
    ['forgets-due-times', 'delayed messages outlive a worker', /began \d+ ms early/],
  ] as const)('a transport that %s is caught by "%s"', { timeout: 300_000 }, async ([flaw, name, detail]) => {
    const theCase = suite.find((each) => each.name.includes(name))
    const result =
      theCase &&
      (await runCase(theCase, { url: `${urls.nats}/${flaw}`, adapter, leaseMs: 1500, postgresUrl: urls.postgres }))
    expect(result?.status).toBe('failed')
    expect(result?.detail).toMatch(detail)
  })
}
