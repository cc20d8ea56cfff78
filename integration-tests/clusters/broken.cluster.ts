/** The cases that take root can fail: each catches a transport with one flaw, and does not blame the broker for it. */
import type { Target } from '@waybill/conformance'
import { whyNoDisks, whyNoPartitions } from '@waybill/lab'
import { afterAll, expect, it, vi } from 'vitest'
import { bundleSuite } from '../../scripts/bundled-suite.js'
import { caseById } from '../conformance/cases.js'
import { labTarget } from '../support/targets.js'

const { conformance, adapter, remove } = await bundleSuite(
  new URL('../conformance/broken/faulty-adapter.ts', import.meta.url),
)
afterAll(remove)
vi.setConfig({ maxConcurrency: 3 })

function targetWith(flaw: string): Target {
  // Each of these cases starts a server of its own, so nothing connects to this URL.
  const lab = labTarget('nats', `nats://127.0.0.1/${flaw}`)
  const flawed = <Server extends { url: string }>(server: Server): Server => ({
    ...server,
    url: `${server.url}/${flaw}`,
  })
  const { startBrokerOnDisk, startClusterOnDisks, startPartitionableCluster } = lab
  return {
    ...lab,
    adapter,
    startBrokerOnDisk: startBrokerOnDisk && ((settings) => startBrokerOnDisk(settings).then(flawed)),
    startClusterOnDisks: startClusterOnDisks && (() => startClusterOnDisks().then(flawed)),
    startPartitionableCluster: startPartitionableCluster && (() => startPartitionableCluster().then(flawed)),
  }
}

const LOST = /^\d+ lost.* was accepted and never handled/

it.runIf((whyNoDisks() ?? whyNoPartitions()) === undefined).concurrent.for([
  ['takes-silence-for-yes', 'partition.leader-isolated', LOST],
  // The node comes back so soon that no send need fail, so a flaw in failed sends may do no harm here.
  ['skips-events-in-one-group', 'power-cut-cluster.leader', LOST],
  ['takes-silence-for-yes', 'full-disk.under-load', LOST],
  ['skips-after-reconnecting', 'power-cut.default-settings', /running worker after the cut: 10 of 200 are missing/],
  ['skips-what-was-kept', 'power-cut-safest.synced', /what the disk had kept.*: 1 of \d+ are missing/],
  ['confirms-a-batch-unsent', 'power-cut.default-settings', /confirmed, but never in the broker's files/],
] as const)('a transport that %s is caught by "%s"', async ([flaw, id, detail]) => {
  const result = await conformance.runCase(caseById(id, conformance.suite), targetWith(flaw))
  expect(result.status).toBe('failed')
  expect(result.detail).toMatch(detail)
})
