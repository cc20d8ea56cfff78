import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import type { Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { healNetwork } from '../../faults/inject.js'
import { verify } from '../../faults/verify.js'
import { quiet } from '../../wait.js'

/** Few keys with long bursts, so that a batch holds several messages of a key. */
const LOAD: Load = { keys: 4, burst: 5, pauseMs: 1200 }

const BATCHED = { batchSize: 20, concurrency: 2, handlerMs: 10 }

export const batchFaultCases: Case[] = [
  {
    id: 'batches.worker-killed',
    name: 'effectively-once batches whose worker is killed before and after their commit lose, double and reorder nothing',
    guarantee: 'batches',
    needsPostgres: true,
    fault: 'process',
    run: withFaults({ handlers: { ...BATCHED, delivery: 'effectively-once' } }, async (run) => {
      let worker = await run.startWorker()
      run.load.start(LOAD)
      for (const at of ['after the effect', 'before the acknowledgement'] as const) {
        await run.untilProgress()
        await run.hitFailpoint(worker, { at, flavour: 'ordered', action: 'SIGKILL' })
        worker = await run.startWorker()
      }
      await verify(run)
    }),
  },
  {
    id: 'batches.acknowledgements-lost',
    name: 'batches whose acknowledgements are swallowed lose and reorder nothing',
    guarantee: 'batches',
    fault: 'network',
    // The lease must outlast the fault. Otherwise the broker may store an acknowledgement that the worker has given up on.
    run: withFaults({ handlers: BATCHED, timing: { leaseMs: 10_000 } }, async (run) => {
      const worker = await run.startWorker({ proxied: true })
      run.load.start(LOAD)
      await run.untilProgress()
      const id = await run.hitFailpoint(worker, { at: 'after the effect', flavour: 'ordered', action: 'wait' })
      worker.proxy.set({ swallow: 'requests' })
      worker.send({ type: 'resume' })
      await run.until(`the run of ${id} to end`, () => run.counts.of('ended', id) >= run.counts.of('started', id))
      await run.until('a request to be swallowed', () => worker.proxy.hits.swallowed > 0)
      await quiet()
      assert.equal(run.counts.of('acknowledged', id), 0, `${id} was reported as acknowledged`)
      healNetwork(run, worker, { cut: true })
      await run.until(`${id} to be acknowledged`, () => run.counts.of('acknowledged', id) > 0)
      await verify(run)
    }),
  },
]
