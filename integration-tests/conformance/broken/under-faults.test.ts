import { afterAll, expect, it, vi } from 'vitest'
import { bundleSuite } from '../../../scripts/bundled-suite.js'
import { need } from '../../support/servers.js'
import { caseById } from '../cases.js'

const urls = await need('nats', 'postgres')

if (urls) {
  const { conformance, adapter, remove } = await bundleSuite(new URL('faulty-adapter.ts', import.meta.url))
  afterAll(remove)
  vi.setConfig({ maxConcurrency: 5 })

  // Those that lose messages come first, since a case waits 40 seconds before it calls a message lost.
  it.concurrent.for([
    ['forgets-dead-letters', 'dead-letters.killed-before-ack', /^\d+ lost.* never handled:\n[^]*dead-lettered/],
    [
      'acknowledges-on-arrival',
      'events.only-worker-killed',
      /^\d+ lost.* was accepted and never handled:\n[^]*SIGKILL/,
    ],
    ['drops-what-is-dated-long-ago', 'clock-skew.expiry', /^1 lost.* behind was accepted and never handled/],
    ['takes-silence-for-yes', 'stored.swallowed-requests', /^\d+ lost.* was accepted and never handled/],
    [
      'skips-events-in-one-group',
      'order.racing-senders',
      /^1 lost of \d+ accepted. In the group audit, \S+ was accepted and never handled/,
    ],
    [
      'gives-follow-ups-one-id',
      'order.racing-senders',
      /^\d+ lost of \d+ accepted. In the group worker, \S+\/\d was accepted and never/,
    ],
    [
      'confirms-before-storing',
      'order.racing-senders',
      /^\d+ reordered of \d+ accepted. In the group \w+, \S+ took effect after/,
    ],
    [
      'swaps-events-in-one-group',
      'order.racing-senders',
      /^(1 reordered, )?1 disagreeing of \d+ accepted. In the group audit/,
    ],
    [
      'repeats-an-old-message',
      'order.racing-senders',
      /^1 stale of \d+ accepted. In the group audit, \S+ took effect again after/,
    ],
    ['changes-payloads', 'order.racing-senders', /^\d+ corrupted of .* arrived with another payload than was sent/],
    [
      'strips-defaults',
      'order.racing-senders',
      /^\d+ regenerated of .* arrived with several values of a generated default/,
    ],
    ['gives-resends-new-ids', 'transactions.unknown-outcome', /^\d+ doubled.* took effect twice/],
    ['counts-no-deliveries', 'poison.kills-worker.ordered', /has killed 11 workers/],
    ['forgets-due-times', 'delay.worker-killed', /began \d+ ms early/],
    ['forgets-due-times', 'clock-skew.delay', /began \d+ ms early/],
  ] as const)('a transport that %s is caught by "%s"', { timeout: 300_000 }, async ([flaw, id, detail]) => {
    const target = { url: `${urls.nats}/${flaw}`, adapter, leaseMs: 1500, postgresUrl: urls.postgres }
    const result = await conformance.runCase(caseById(id, conformance.suite), target)
    expect(result.status).toBe('failed')
    expect(result.detail).toMatch(detail)
  })
}
