import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import { STEADY, MAIN_GROUP, type Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { healNetwork, injectNetworkFault } from '../../faults/inject.js'
import { LEASE_PAST_FAULT, swallowAcknowledgement } from '../../faults/swallow-acknowledgement.js'
import { verify } from '../../faults/verify.js'
import type { WorkerProcess } from '../../faults/worker.js'
import { quiet } from '../../wait.js'

const failedSends = ({ counts }: FaultRun, { name }: WorkerProcess): number =>
  counts.of('rejected', name) + counts.of('unknown', name)

const unsettledSends = (run: FaultRun, sender: WorkerProcess): number =>
  run.counts.of('sent', sender.name) - run.counts.of('accepted', sender.name) - failedSends(run, sender)

/** Half of `STEADY`, for each of two processes that send on the same keys. */
const HALF: Load = { ...STEADY, pauseMs: 2 * STEADY.pauseMs }

export const networkCases: Case[] = [
  {
    id: 'outages.repeated-cuts',
    name: 'connections that are cut again and again come back, and nothing is lost',
    guarantee: 'outages',
    fault: 'network',
    run: withFaults({}, async (run) => {
      const children = await Promise.all([
        run.startSender(),
        run.startWorker({ proxied: true }),
        run.startWorker({ proxied: true }),
      ])
      children[0].send({ type: 'load', load: HALF })
      run.load.start(HALF)
      for (const child of [...children, ...children]) {
        await run.untilProgress()
        await run.until(`${child.name} to be healthy`, () => child.status === 'healthy')
        run.record({ type: 'fault', what: 'a cut', victim: child.name })
        healNetwork(run, child, { cut: true })
      }
      assert.ok(
        children.every(({ proxy }) => proxy.hits.cut > 0),
        'A cut hit no connection',
      )
      await run.untilProgress()
      await verify(run)
    }),
  },
  {
    id: 'outages.silent-broker',
    name: 'a worker whose broker never answers times out, is unhealthy, and recovers',
    guarantee: 'outages',
    fault: 'network',
    run: withFaults({}, async (run) => {
      const worker = await run.startWorker({ proxied: true })
      run.load.start(STEADY)
      await run.untilProgress()
      await injectNetworkFault(run, worker, { blackHole: true }, 'held')
      await run.until('an unhealthy status', () => worker.status === 'unhealthy')
      healNetwork(run, worker, { cut: false })
      await run.untilProgress()
      await verify(run)
    }),
  },
  {
    id: 'leases.worker-cut-off',
    name: 'a worker that is cut off in the middle of a handler is told, and another takes over',
    guarantee: 'leases',
    fault: 'network',
    run: withFaults({}, async (run) => {
      const [victim] = await Promise.all([run.startWorker({ proxied: true }), run.startWorker()])
      run.load.start(STEADY)
      await run.untilProgress()
      const id = await run.hitFailpoint(victim, { at: 'before the effect', flavour: 'ordered', action: 'wait' })
      await injectNetworkFault(run, victim, { blackHole: true }, 'held')
      await run.until(`the other worker to take over ${id}`, () => run.counts.of('effect', id) > 0)
      await run.until(`the signal of ${id} to abort`, () => run.counts.of('lease-lost', id) > 0)
      healNetwork(run, victim, { cut: false })
      victim.send({ type: 'resume' })
      await run.untilMore(20, 'acknowledged', victim.name)
      await verify(run)
      const late = run.history
        .read()
        .some(
          (entry) =>
            entry.type === 'acknowledged' &&
            entry.id === id &&
            entry.group === MAIN_GROUP &&
            entry.busName === victim.name,
        )
      assert.ok(!late, 'The late result was acknowledged')
    }),
  },
  {
    id: 'order.latency',
    name: 'latency that comes and goes reorders nothing',
    guarantee: 'order',
    fault: 'network',
    run: withFaults({}, async (run) => {
      const children = await Promise.all([
        run.startSender(),
        run.startWorker({ proxied: true }),
        run.startWorker({ proxied: true }),
      ])
      const load = { keys: 12, burst: 4, pauseMs: 2000 }
      children[0].send({ type: 'load', load })
      run.load.start(load)
      for (const round of [0, 1, 2, 3]) {
        // The fault names no victim, so the checker excuses no lost lease.
        run.record({ type: 'fault', what: 'latency' })
        for (const [index, { proxy }] of children.entries()) proxy.set({ latencyMs: [5, 150, 40][(index + round) % 3] })
        await run.untilProgress()
      }
      assert.ok(
        children.every(({ proxy }) => proxy.hits.delayed > 0),
        'The latency hit nothing',
      )
      await verify(run)
    }),
  },
  {
    id: 'order.racing-senders',
    name: 'senders that race on one key keep its order, and two groups agree on it where the broker has one order for both',
    guarantee: 'order',
    fault: 'network',
    run: withFaults({ event: 'ordered', handlers: { handlerMs: 2, followUps: 0.04 } }, async (run) => {
      const [sender] = await Promise.all([run.startSender(), run.startWorker()])
      run.record({ type: 'fault', what: 'latency' })
      sender.proxy.set({ latencyMs: 5 })
      const load = { keys: 3, burst: 4, pauseMs: 500 }
      sender.send({ type: 'load', load })
      run.load.start(load, ['ordered'])
      await Promise.all([run.untilMore(100, 'accepted', sender.name), run.untilMore(200, 'effect', 'ordered')])
      assert.ok(sender.proxy.hits.delayed > 0, 'The latency hit nothing')
      await verify(run)
    }),
  },
  ...(
    [
      [
        'replies',
        'a swallowed confirmation, amid 20 sends of one key that are not awaited, loses and reorders nothing',
      ],
      ['requests', 'sends that never reach the broker before the connection drops are sent again'],
    ] as const
  ).map(([swallow, name]): Case => ({
    id: `stored.swallowed-${swallow}`,
    name,
    guarantee: 'stored',
    fault: 'network',
    run: withFaults({ handlers: { handlerMs: 2 } }, async (run) => {
      const [sender] = await Promise.all([run.startSender(), run.startWorker()])
      sender.proxy.set({ latencyMs: 10 })
      sender.send({ type: 'load', load: { keys: 1, burst: 20, pauseMs: 0 }, flavours: ['ordered'] })
      // With no pause, unordered bursts would flood the worker. One still begins during each fault, which lasts a second.
      sender.send({ type: 'load', load: { keys: 1, burst: 20, pauseMs: 400 }, flavours: ['unordered'] })
      for (let round = 0; round < 3; round++) {
        await run.untilMore(25, 'accepted', 'ordered')
        await injectNetworkFault(run, sender, { swallow }, 'swallowed')
        await quiet()
        assert.ok(unsettledSends(run, sender) > 0, 'No send was waiting for its confirmation')
        healNetwork(run, sender, { cut: true })
        sender.proxy.set({ latencyMs: 10 })
      }
      await run.untilProgress()
      await verify(run)
      assert.equal(
        failedSends(run, sender) + unsettledSends(run, sender),
        0,
        'A send failed though the outage was short',
      )
    }),
  })),
  {
    id: 'acknowledgement.swallowed',
    name: 'a swallowed acknowledgement is not reported as made, and loses and reorders nothing',
    guarantee: 'acknowledgement',
    fault: 'network',
    run: withFaults({ timing: LEASE_PAST_FAULT }, (run) => swallowAcknowledgement(run, STEADY)),
  },
  {
    id: 'stored.black-hole',
    name: 'sends into a black hole all settle, and none resolves unstored',
    guarantee: 'stored',
    fault: 'network',
    run: withFaults({ timing: { sendTimeoutMs: 3000 } }, async (run) => {
      const [sender] = await Promise.all([run.startSender(), run.startWorker()])
      sender.send({ type: 'load', load: STEADY })
      await run.untilProgress()
      await injectNetworkFault(run, sender, { blackHole: true }, 'held')
      await run.until(
        'sends to fail',
        () => run.counts.of('unknown', sender.name) > 0 && failedSends(run, sender) >= 10,
      )
      await run.until('an unhealthy status', () => sender.status === 'unhealthy')
      healNetwork(run, sender, { cut: false })
      await run.untilResent(sender)
      await run.untilMore(100, 'accepted', sender.name)
      await verify(run)
      assert.equal(unsettledSends(run, sender), 0, 'A send never settled')
    }),
  },
  ...(
    [
      ['refuses connections', { refuse: true }, 'refused'],
      ['never answers', { blackHole: true }, 'held'],
    ] as const
  ).map(([trouble, fault, hit]): Case => ({
    id: `draining.broker-${trouble.replace(' ', '-')}`,
    name: `stop() returns while the broker ${trouble}, and nothing reconnects afterwards`,
    guarantee: 'draining',
    fault: 'network',
    run: withFaults({}, async (run) => {
      const [victim] = await Promise.all([run.startWorker({ proxied: true }), run.startWorker()])
      run.load.start(STEADY)
      await run.untilMore(10, 'effect', victim.name)
      await injectNetworkFault(run, victim, fault, hit)
      await victim.stop(1000, 5000)
      const { connections } = victim.proxy.hits
      healNetwork(run, victim, { cut: false })
      // Longer than the longest backoff of a reconnect.
      await delay(3000)
      assert.equal(victim.proxy.hits.connections, connections, 'The stopped bus connected again')
      await victim.shutDown()
      await verify(run)
    }),
  })),
]
