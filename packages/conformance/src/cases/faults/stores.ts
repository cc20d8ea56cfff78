import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { drilled, STEADY, type Drill } from '../../faults/drill.js'
import type { Load } from '../../faults/part.js'
import { heal, outage, strike } from '../../faults/strikes.js'

/** Each running handler holds a connection, so they are short. */
const handling = { delivery: 'effectively-once', handlerMs: 20, followUps: 0.1 } as const

const LOAD: Load = { ...STEADY, keys: 4 }

/** Also throws unless sends through the outbox were both committed and rolled back, and handlers sent follow-ups. */
async function verify(drill: Drill): Promise<void> {
  const happened = (type: string): boolean => drill.history.read().some((entry) => entry.type === type)
  await drill.until(
    'a commit, a rollback and a follow-up',
    () => happened('committed') && happened('rolled-back') && drill.tally.count('effect', 'follow-up') > 0,
  )
  await drill.verify()
}

export const storeCases: Case[] = [
  {
    id: 'transactions.processes-killed',
    name: 'with a store, workers, relays and senders that are killed lose nothing and double nothing',
    guarantee: 'transactions',
    fault: 'process',
    run: drilled({ handling }, async (drill) => {
      const [sender, first] = await Promise.all([drill.sender(), drill.worker()])
      let worker = first
      sender.tell({ type: 'load', load: LOAD })
      drill.sending.start(LOAD)
      // Before the commit, between the commit and the acknowledgement, and between a relay's send and its delete.
      for (const at of ['after the effect', 'before the acknowledgement', 'after relaying'] as const) {
        await drill.flow()
        await drill.trap(worker, { at, flavour: 'ordered', action: 'SIGKILL' })
        worker = await drill.worker()
      }
      drill.record({ type: 'fault', what: 'the sender dies', victim: sender.name })
      await sender.kill()
      await verify(drill)
    }),
  },
  {
    id: 'transactions.unknown-outcome',
    name: 'with a store, a send that is repeated after an unknown outcome takes effect once',
    guarantee: 'transactions',
    fault: 'network',
    run: drilled({ handling, event: 'ordered', timing: { sendTimeoutMs: 3000 } }, async (drill) => {
      const [sender] = await Promise.all([drill.sender(), drill.worker()])
      sender.tell({ type: 'load', load: LOAD })
      drill.sending.start(LOAD)
      await drill.more(10, 'accepted', sender.name)
      await strike(drill, sender, { swallow: 'replies' }, 'swallowed')
      await drill.more(5, 'unknown', sender.name)
      heal(drill, sender, { cut: true })
      await drill.resent(sender)
      await verify(drill)
    }),
  },
  {
    id: 'transactions.broker-down',
    name: 'with a store, what commits while the broker is down takes effect once',
    guarantee: 'transactions',
    fault: 'broker',
    run: drilled({ handling }, async (drill, scene) => {
      const workers = await Promise.all([drill.worker(), drill.worker()])
      const commits = (): number =>
        drill.history.read().filter(({ type, actor }) => type === 'committed' && actor.startsWith('case-')).length
      drill.sending.start(LOAD)
      await drill.flow()
      await outage(drill, scene, async () => {
        const before = commits()
        // A key's loop ends up waiting for a direct send, so fresh loops make sure of some commits.
        drill.sending.start(LOAD)
        await drill.until('commits', () => commits() >= before + 3)
        await drill.until('unhealthy workers', () => workers.every(({ status }) => status !== 'healthy'))
      })
      await drill.flow()
      assert.ok(await drill.drained(), 'Delivery did not resume')
      await verify(drill)
    }),
  },
]
