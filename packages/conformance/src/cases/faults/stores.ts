import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { STEADY, type Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { healNetwork, withBrokerDown, injectNetworkFault } from '../../faults/inject.js'
import { verify } from '../../faults/verify.js'

/** Each running handler holds a connection to Postgres, so handlers are kept short. */
const handlers = { delivery: 'effectively-once', handlerMs: 20, followUps: 0.1 } as const

const LOAD: Load = { ...STEADY, keys: 4 }

/** Waits until the outbox has had a commit and a rollback, and a handler has sent a follow-up. */
async function untilOutboxUsed(run: FaultRun): Promise<void> {
  const happened = (type: string): boolean => run.history.read().some((entry) => entry.type === type)
  await run.until(
    'a commit, a rollback and a follow-up',
    () => happened('committed') && happened('rolled-back') && run.counts.of('effect', 'follow-up') > 0,
  )
}

export const storeCases: Case[] = [
  {
    id: 'transactions.processes-killed',
    name: 'with a store, workers, relays and senders that are killed lose nothing and double nothing',
    guarantee: 'transactions',
    needsPostgres: true,
    fault: 'process',
    run: withFaults({ handlers }, async (run) => {
      const [sender, first] = await Promise.all([run.startSender(), run.startWorker()])
      let worker = first
      sender.send({ type: 'load', load: LOAD })
      run.load.start(LOAD)
      // Before the commit, between the commit and the acknowledgement, and between a relay's send and its delete.
      for (const at of ['after the effect', 'before the acknowledgement', 'after relaying'] as const) {
        await run.untilProgress()
        await run.hitFailpoint(worker, { at, flavour: 'ordered', action: 'SIGKILL' })
        worker = await run.startWorker()
      }
      run.record({ type: 'fault', what: 'the sender dies', victim: sender.name })
      await sender.kill()
      await untilOutboxUsed(run)
      await verify(run)
    }),
  },
  {
    id: 'transactions.unknown-outcome',
    name: 'with a store, a send that is repeated after an unknown outcome takes effect once',
    guarantee: 'transactions',
    needsPostgres: true,
    fault: 'network',
    run: withFaults({ handlers, event: 'ordered', timing: { sendTimeoutMs: 3000 } }, async (run) => {
      const [sender] = await Promise.all([run.startSender(), run.startWorker()])
      sender.send({ type: 'load', load: LOAD })
      run.load.start(LOAD)
      await run.untilMore(10, 'accepted', sender.name)
      await injectNetworkFault(run, sender, { swallow: 'replies' }, 'swallowed')
      await run.untilMore(5, 'unknown', sender.name)
      healNetwork(run, sender, { cut: true })
      await run.untilResent(sender)
      await untilOutboxUsed(run)
      await verify(run)
    }),
  },
  {
    id: 'transactions.broker-down',
    name: 'with a store, what commits while the broker is down takes effect once',
    guarantee: 'transactions',
    needsPostgres: true,
    fault: 'broker',
    run: withFaults({ handlers }, async (run, context) => {
      const workers = await Promise.all([run.startWorker(), run.startWorker()])
      const commits = (): number =>
        run.history.read().filter(({ type, busName }) => type === 'committed' && busName.startsWith('case-')).length
      run.load.start(LOAD)
      await run.untilProgress()
      await withBrokerDown(run, context, async () => {
        const before = commits()
        // Each key's loop soon waits for a direct send, which cannot finish now. New loops make sure of some commits.
        run.load.start(LOAD)
        await run.until('commits', () => commits() >= before + 3)
        await run.until('unhealthy workers', () => workers.every(({ status }) => status !== 'healthy'))
      })
      await run.untilProgress()
      await untilOutboxUsed(run)
      await run.load.stop()
      assert.ok(await run.drained(), 'Delivery did not resume')
      await verify(run)
    }),
  },
]
