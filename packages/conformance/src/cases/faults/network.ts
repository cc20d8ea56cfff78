import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import type { Actor } from '../../faults/actor.js'
import { drilled, STEADY, type Drill } from '../../faults/drill.js'
import { MAIN_GROUP, type Load } from '../../faults/part.js'
import { heal, strike } from '../../faults/strikes.js'
import { quiet } from '../../wait.js'

const failedSends = ({ tally }: Drill, { name }: Actor): number =>
  tally.count('rejected', name) + tally.count('unknown', name)

const unsettledSends = (drill: Drill, sender: Actor): number =>
  drill.tally.count('sent', sender.name) - drill.tally.count('accepted', sender.name) - failedSends(drill, sender)

/** For each of two processes that send on the same keys. */
const HALF: Load = { ...STEADY, pauseMs: 2 * STEADY.pauseMs }

export const networkCases: Case[] = [
  {
    id: 'outages.repeated-cuts',
    name: 'connections that are cut again and again come back, and nothing is lost',
    guarantee: 'outages',
    fault: 'network',
    run: drilled({}, async (drill) => {
      const actors = await Promise.all([
        drill.sender(),
        drill.worker({ proxied: true }),
        drill.worker({ proxied: true }),
      ])
      actors[0].tell({ type: 'load', load: HALF })
      drill.sending.start(HALF)
      for (const actor of [...actors, ...actors]) {
        await drill.flow()
        await drill.until(`${actor.name} to be healthy`, () => actor.status === 'healthy')
        drill.record({ type: 'fault', what: 'a cut', victim: actor.name })
        heal(drill, actor, { cut: true })
      }
      assert.ok(
        actors.every(({ proxy }) => proxy.hits.cut > 0),
        'A cut hit no connection',
      )
      await drill.flow()
      await drill.verify()
    }),
  },
  {
    id: 'outages.silent-broker',
    name: 'a worker whose broker never answers times out, is unhealthy, and recovers',
    guarantee: 'outages',
    fault: 'network',
    run: drilled({}, async (drill) => {
      const worker = await drill.worker({ proxied: true })
      drill.sending.start(STEADY)
      await drill.flow()
      await strike(drill, worker, { blackHole: true }, 'held')
      await drill.until('an unhealthy status', () => worker.status === 'unhealthy')
      heal(drill, worker, { cut: false })
      await drill.flow()
      await drill.verify()
    }),
  },
  {
    id: 'leases.worker-cut-off',
    name: 'a worker that is cut off in the middle of a handler is told, and another takes over',
    guarantee: 'leases',
    fault: 'network',
    run: drilled({}, async (drill) => {
      const [victim] = await Promise.all([drill.worker({ proxied: true }), drill.worker()])
      drill.sending.start(STEADY)
      await drill.flow()
      const id = await drill.trap(victim, { at: 'before the effect', flavour: 'ordered', action: 'wait' })
      await strike(drill, victim, { blackHole: true }, 'held')
      await drill.until(`the other worker to take over ${id}`, () => drill.tally.count('effect', id) > 0)
      await drill.until(`the signal of ${id} to abort`, () => drill.tally.count('lease-lost', id) > 0)
      heal(drill, victim, { cut: false })
      victim.tell({ type: 'go on' })
      await drill.more(20, 'acknowledged', victim.name)
      await drill.verify()
      const late = drill.history
        .read()
        .some(
          (entry) =>
            entry.type === 'acknowledged' &&
            entry.id === id &&
            entry.group === MAIN_GROUP &&
            entry.actor === victim.name,
        )
      assert.ok(!late, 'The late result was acknowledged')
    }),
  },
  {
    id: 'order.latency',
    name: 'latency that comes and goes reorders nothing',
    guarantee: 'order',
    fault: 'network',
    run: drilled({}, async (drill) => {
      const actors = await Promise.all([
        drill.sender(),
        drill.worker({ proxied: true }),
        drill.worker({ proxied: true }),
      ])
      const load = { keys: 12, burst: 4, pauseMs: 2000 }
      actors[0].tell({ type: 'load', load })
      drill.sending.start(load)
      for (const round of [0, 1, 2, 3]) {
        // No victim: every lease must hold.
        drill.record({ type: 'fault', what: 'latency' })
        for (const [index, { proxy }] of actors.entries()) proxy.set({ latencyMs: [5, 150, 40][(index + round) % 3] })
        await drill.flow()
      }
      assert.ok(
        actors.every(({ proxy }) => proxy.hits.delayed > 0),
        'The latency hit nothing',
      )
      await drill.verify()
    }),
  },
  {
    id: 'order.racing-senders',
    name: 'senders that race on one key keep its order, and two groups agree on it where the broker has one order for both',
    guarantee: 'order',
    fault: 'network',
    run: drilled({ event: 'ordered', handling: { handlerMs: 2, followUps: 0.04 } }, async (drill) => {
      const [sender] = await Promise.all([drill.sender(), drill.worker()])
      drill.record({ type: 'fault', what: 'latency' })
      sender.proxy.set({ latencyMs: 5 })
      const load = { keys: 3, burst: 4, pauseMs: 500 }
      sender.tell({ type: 'load', load })
      drill.sending.start(load, ['ordered'])
      await Promise.all([drill.more(100, 'accepted', sender.name), drill.more(200, 'effect', 'ordered')])
      assert.ok(sender.proxy.hits.delayed > 0, 'The latency hit nothing')
      await drill.verify()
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
    run: drilled({ handling: { handlerMs: 2 } }, async (drill) => {
      const [sender] = await Promise.all([drill.sender(), drill.worker()])
      sender.proxy.set({ latencyMs: 10 })
      sender.tell({ type: 'load', load: { keys: 1, burst: 20, pauseMs: 0 } })
      for (let round = 0; round < 3; round++) {
        await drill.more(25, 'accepted', 'ordered')
        await strike(drill, sender, { swallow }, 'swallowed')
        await quiet()
        assert.ok(unsettledSends(drill, sender) > 0, 'No send was waiting for its confirmation')
        heal(drill, sender, { cut: true })
        sender.proxy.set({ latencyMs: 10 })
      }
      await drill.flow()
      await drill.verify()
      assert.equal(
        failedSends(drill, sender) + unsettledSends(drill, sender),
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
    run: drilled({}, async (drill) => {
      const worker = await drill.worker({ proxied: true })
      drill.sending.start(STEADY)
      await drill.flow()
      const id = await drill.trap(worker, { at: 'after the effect', flavour: 'ordered', action: 'wait' })
      worker.proxy.set({ swallow: 'requests' })
      worker.tell({ type: 'go on' })
      await drill.until(
        `the handler of ${id} to end`,
        () => drill.tally.count('ended', id) >= drill.tally.count('started', id),
      )
      await drill.until('a request to be swallowed', () => worker.proxy.hits.swallowed > 0)
      await quiet()
      assert.equal(drill.tally.count('acknowledged', id), 0, `${id} was reported as acknowledged`)
      heal(drill, worker, { cut: true })
      await drill.until(`${id} to be acknowledged`, () => drill.tally.count('acknowledged', id) > 0)
      await drill.verify()
    }),
  },
  {
    id: 'stored.black-hole',
    name: 'sends into a black hole all settle, and none resolves unstored',
    guarantee: 'stored',
    fault: 'network',
    run: drilled({ timing: { sendTimeoutMs: 3000 } }, async (drill) => {
      const [sender] = await Promise.all([drill.sender(), drill.worker()])
      sender.tell({ type: 'load', load: STEADY })
      await drill.flow()
      await strike(drill, sender, { blackHole: true }, 'held')
      await drill.until(
        'sends to fail',
        () => drill.tally.count('unknown', sender.name) > 0 && failedSends(drill, sender) >= 10,
      )
      await drill.until('an unhealthy status', () => sender.status === 'unhealthy')
      heal(drill, sender, { cut: false })
      await drill.resent(sender)
      await drill.more(100, 'accepted', sender.name)
      await drill.verify()
      assert.equal(unsettledSends(drill, sender), 0, 'A send never settled')
    }),
  },
  ...(
    [
      ['refuses connections', { refuse: true }, 'refused'],
      ['never answers', { blackHole: true }, 'held'],
    ] as const
  ).map(([trouble, weather, hit]): Case => ({
    id: `draining.broker-${trouble.replace(' ', '-')}`,
    name: `stop() returns while the broker ${trouble}, and nothing reconnects afterwards`,
    guarantee: 'draining',
    fault: 'network',
    run: drilled({}, async (drill) => {
      const [victim] = await Promise.all([drill.worker({ proxied: true }), drill.worker()])
      drill.sending.start(STEADY)
      await drill.more(10, 'effect', victim.name)
      await strike(drill, victim, weather, hit)
      await victim.stop(1000, 5000)
      const { connections } = victim.proxy.hits
      heal(drill, victim, { cut: false })
      // Longer than the longest backoff of a reconnect.
      await delay(3000)
      assert.equal(victim.proxy.hits.connections, connections, 'The stopped bus connected again')
      await victim.dismiss()
      await drill.verify()
    }),
  })),
]
