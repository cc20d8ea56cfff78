import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import { CannotOccur, type Case } from '../../case.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, itemEvent, range, sorted } from '../../data.js'
import { drilled, STEADY } from '../../faults/drill.js'
import { outage } from '../../faults/strikes.js'
import { reports } from '../../scene.js'
import { gate, until, untilCount } from '../../wait.js'

/** The NATS client's own reconnecting gives up after ten tries, two seconds apart. */
const LONG_OUTAGE_MS = 22_000

/** More than the default lease, which a broker may wait out for a worker that it knew before the kill. */
const RECOVERY_MS = 60_000

export const serverCases: Case[] = [
  {
    id: 'restart.under-load',
    name: 'a broker that is killed with sends and handlers in flight loses and reorders nothing',
    guarantee: 'restart',
    fault: 'broker',
    run: drilled({}, async (drill, scene) => {
      const workers = await Promise.all([drill.worker(), drill.worker()])
      drill.sending.start({ ...STEADY, pauseMs: 400 })
      await drill.more(300, 'effect', 'ordered')
      await drill.trap(workers[0], { at: 'before the effect', flavour: 'unordered', action: 'wait' })
      await outage(drill, scene, async () => {
        workers[0].tell({ type: 'go on' })
        await drill.until('unhealthy workers', () => workers.every(({ status }) => status === 'unhealthy'))
      })
      await drill.more(100, 'accepted', 'ordered')
      await drill.verify()
    }),
  },
  {
    id: 'restart.idle-worker',
    name: 'while the broker is down each send settles, and an idle worker resumes after a short and a long outage',
    guarantee: 'restart',
    fault: 'broker',
    run: drilled({ timing: { sendTimeoutMs: 4000 } }, async (drill, scene) => {
      const worker = await drill.worker()
      for (const outageMs of [0, LONG_OUTAGE_MS, undefined]) {
        drill.sending.start(STEADY)
        await drill.more(100, 'accepted', 'ordered')
        await drill.sending.stop()
        assert.ok(await drill.drained(), 'Delivery did not resume')
        if (outageMs === undefined) break
        await outage(drill, scene, async () => {
          const sends = (['ordered', 'ordered', 'unordered'] as const).map((flavour) => drill.sending.send(flavour, 0))
          const [ids] = await Promise.all([Promise.all(sends), delay(outageMs)])
          assert.ok(
            ids.every((id) => drill.tally.count('accepted', id) === 0),
            'A send resolved with no broker',
          )
          await drill.until(
            'an unhealthy status',
            () => worker.status === 'unhealthy' && drill.bus.health().status === 'unhealthy',
          )
        })
      }
      await drill.verify()
    }),
  },
  {
    id: 'restart.just-created',
    name: 'a broker that is killed just after it created a queue or a group loses nothing that it stored there',
    guarantee: 'restart',
    fault: 'broker',
    async run(scene) {
      const broker = scene.setting.broker ?? assert.fail('The case has no broker of its own')
      const [Work, Happened] = [itemCommand({ ...BY_KEY, partitions: 2 }), itemEvent({ partitions: 2 })]
      const items = range(0, 20).map((n) => ({ n, key: `k${n}` }))
      const [commands, events] = [new Set<number>(), new Set<number>()]

      const sender = await scene.sender(Work)
      await Promise.all(items.map((item) => sender.send(Work, item)))
      await broker.kill()
      await broker.restart()
      const worker = scene.bus()
      worker.handle(Work, AT_LEAST_ONCE, ({ n }) => commands.add(n))
      await worker.start()
      await until('every command', () => commands.size === items.length, RECOVERY_MS)

      const member = scene.bus('member')
      const subscription = member.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => events.add(n))
      subscription.pause()
      await member.start()
      await Promise.all(items.map((item) => member.publish(Happened, item)))
      await broker.kill()
      await broker.restart()
      subscription.resume()
      await until('every event', () => events.size === items.length, RECOVERY_MS)
      await until('a healthy status', () => member.health().status === 'healthy', RECOVERY_MS)
    },
  },
  {
    id: 'outages.resource-alarm',
    name: 'under a resource alarm a send rejects, consumers go on, and stop() returns',
    guarantee: 'outages',
    fault: 'broker',
    async run(scene) {
      const { setResourceAlarm } = scene.setting.broker ?? {}
      if (setResourceAlarm === undefined) throw new CannotOccur('the broker has no resource alarm')
      const Work = itemCommand()
      const finish = gate()
      const handled: number[] = []
      const bus = scene.bus('worker', { transport: await scene.transportWith({ sendTimeoutMs: 5000 }) })
      const acknowledged = reports(bus, 'acknowledged')
      bus.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1 }, ({ n }) => finish.opened.then(() => handled.push(n)))
      await bus.start()
      await Promise.all(range(0, 50).map((n) => bus.send(Work, { n })))
      await setResourceAlarm(true)
      await assert.rejects(bus.send(Work, { n: 50 }), { code: 'SEND_TIMEOUT' })
      await until('an unhealthy status', () => bus.health().status === 'unhealthy')
      finish.open()
      await untilCount('acknowledgements', acknowledged, 50)
      assert.deepEqual(sorted(handled), range(0, 50))
      void bus.stop({ timeoutMs: 2000 })
      await until('stop() to return', () => bus.health().status === 'stopped', 6000)
    },
  },
  {
    id: 'failover.leader-killed',
    name: 'a cluster of three that loses its leader, twice, loses and reorders nothing',
    guarantee: 'failover',
    fault: 'cluster',
    run: drilled({}, async (drill, scene) => {
      const cluster = scene.setting.cluster ?? assert.fail('The case has no cluster of its own')
      await Promise.all([drill.worker(), drill.worker()])
      drill.sending.start(STEADY)
      for (let round = 0; round < 2; round++) {
        await drill.more(200, 'effect', 'ordered')
        // Finding the leader takes a while, so leases are in doubt from here, and the clock starts at the kill.
        drill.record({ type: 'fault', what: 'the leader is about to die', victim: '*' })
        await cluster.killLeader(scene.namespace)
        drill.record({ type: 'fault', what: 'the leader is dead', victim: '*' })
        // Two nodes must do it all: a message for every key, on top of what was waiting.
        const probes = await Promise.all(range(0, STEADY.keys).map((key) => drill.sending.send('ordered', key)))
        await drill.until(
          'every key to flow on two nodes',
          () => probes.every((id) => drill.tally.count('effect', id) > 0),
          90_000,
        )
        await drill.more(100, 'effect', 'unordered')
        await cluster.revive()
        drill.record({ type: 'healed', what: 'the node is back', victim: '*' })
      }
      await drill.verify()
    }),
  },
]
