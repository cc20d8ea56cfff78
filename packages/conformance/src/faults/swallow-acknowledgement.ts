import assert from 'node:assert/strict'
import { quiet } from '../wait.js'
import type { Load } from './config.js'
import type { FaultRun } from './fault-run.js'
import { healNetwork } from './inject.js'
import { verify } from './verify.js'

/** The lease must outlast the fault. Otherwise the broker may store an acknowledgement that the worker has given up on. */
export const LEASE_PAST_FAULT = { leaseMs: 10_000 }

/** Swallows a worker's acknowledgement, and checks that the worker reports it only after the network has healed. */
export async function swallowAcknowledgement(run: FaultRun, load: Load): Promise<void> {
  const worker = await run.startWorker({ proxied: true })
  run.load.start(load)
  await run.untilProgress()
  const id = await run.hitFailpoint(worker, { at: 'after the effect', flavour: 'ordered', action: 'wait' })
  worker.proxy.set({ swallow: 'requests' })
  worker.send({ type: 'resume' })
  await run.until(`the handler of ${id} to end`, () => run.counts.of('ended', id) >= run.counts.of('started', id))
  await run.until('a request to be swallowed', () => worker.proxy.hits.swallowed > 0)
  await quiet()
  assert.equal(run.counts.of('acknowledged', id), 0, `${id} was reported as acknowledged`)
  healNetwork(run, worker, { cut: true })
  await run.until(`${id} to be acknowledged`, () => run.counts.of('acknowledged', id) > 0)
  await verify(run)
}
