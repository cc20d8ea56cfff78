import type { Case } from '../../case.js'
import type { Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { LEASE_PAST_FAULT, swallowAcknowledgement } from '../../faults/swallow-acknowledgement.js'
import { verify } from '../../faults/verify.js'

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
    run: withFaults({ handlers: BATCHED, timing: LEASE_PAST_FAULT }, (run) => swallowAcknowledgement(run, LOAD)),
  },
]
