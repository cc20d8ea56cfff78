import assert from 'node:assert/strict'
import { untilBroadcastDeleted } from '../../broadcast-resources.js'
import type { Case } from '../../case.js'
import { collectEvents } from '../../context.js'
import { range, sorted } from '../../data.js'
import { POISON, QUERY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { healNetwork, injectNetworkFault } from '../../faults/inject.js'
import { REQUEST_TIMEOUT_MS } from '../../faults/listener.js'
import { gate, untilCount } from '../../wait.js'
import { asker, assertRepliesSent, responder, WITH_REQUESTS } from '../requests.js'
import { effectsOf } from './listeners.js'

/** What a dead asker leaves stays for ten leases, so the case that waits for that takes the shortest. */
const SHORTEST_LEASE = { leaseMs: 1000 }

export const requestFaultCases: Case[] = [
  {
    ...WITH_REQUESTS,
    id: 'requests.responder-killed',
    name: 'the requests of a responder that is killed are answered by the next',
    fault: 'process',
    run: withFaults({}, async (run, context) => {
      const bus = await asker(context, QUERY)
      const victim = await run.startListener('responder')
      const replies: unknown[] = []
      for (const n of range(0, 10)) {
        bus.request(QUERY, { n, text: n === 5 ? POISON : undefined }, { timeoutMs: REQUEST_TIMEOUT_MS }).then(
          (reply) => replies.push(reply === n ? n : `${reply} for ${n}`),
          (error: unknown) => replies.push(error),
        )
      }
      await run.until('the responder to die', () => !victim.alive)
      await responder(context, QUERY)
      await run.until('every reply', () => replies.length === 10)
      assert.deepEqual(new Set(replies), new Set(range(0, 10)))
    }),
  },
  {
    ...WITH_REQUESTS,
    id: 'requests.connection-cut',
    name: 'replies that are sent while their asker is cut off reach it afterwards',
    fault: 'network',
    run: withFaults({}, async (run, context) => {
      const started = new Set<number>()
      const { opened, open } = gate()
      context.onCleanup(open)
      const worker = await responder(context, QUERY, ({ n }) => (started.add(n), opened.then(() => n)))
      const acknowledged = collectEvents(worker, 'acknowledged')
      const child = await run.startListener('asker', { proxied: true })
      child.send({ type: 'ask', numbers: range(0, 5) })
      await run.until('the requests', () => started.size === 5)
      await injectNetworkFault(run, child, { refuse: true }, 'refused')
      open()
      await untilCount('answered requests', acknowledged, 5)
      healNetwork(run, child, { cut: false })
      child.send({ type: 'ask', numbers: range(5, 10) })
      await run.until('every reply', () => effectsOf(run, child).length >= 10)
      assert.deepEqual(sorted(effectsOf(run, child)), range(0, 10))
      await child.shutDown()
    }),
  },
  {
    ...WITH_REQUESTS,
    id: 'requests.asker-killed',
    name: 'an asker that is killed fails no responder, and what it leaves is swept',
    fault: 'process',
    run: withFaults({}, async (run, context) => {
      const started: number[] = []
      const [early, late] = [gate(), gate()]
      for (const { open } of [early, late]) context.onCleanup(open)
      const worker = await responder(context, QUERY, async ({ n }) => {
        started.push(n)
        await (n === 2 ? late : early).opened
        return n
      })
      const [acknowledged, failed] = [collectEvents(worker, 'acknowledged'), collectEvents(worker, 'retrying')]
      const transport = await context.transportWith(SHORTEST_LEASE)
      const join = (): ReturnType<typeof asker> => asker(context, QUERY, transport, 'worker')
      const survivor = await join()
      const victim = await run.startListener('asker', { timing: SHORTEST_LEASE })
      victim.send({ type: 'ask', numbers: [1, 2] })
      await untilCount('requests', started, 2)
      await victim.kill()
      // One reply goes to what the asker has left, and the other to nothing.
      early.open()
      await untilBroadcastDeleted(context, victim.broadcast ?? assert.fail('No reply was listened for'), join)
      late.open()
      await untilCount('answered requests', acknowledged, 2)
      assert.equal(await survivor.request(QUERY, { n: 3 }), 3)
      assertRepliesSent(context)
      assert.deepEqual(failed, [])
    }),
  },
]
