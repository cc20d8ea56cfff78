import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import { CannotOccur } from '../../cannot-occur.js'
import type { Case } from '../../case.js'
import { collectEvents } from '../../context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, itemEvent, range, sorted } from '../../data.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { withBrokerDown } from '../../faults/inject.js'
import { verify } from '../../faults/verify.js'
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
    run: withFaults({}, async (run, context) => {
      const workers = await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start({ ...STEADY, pauseMs: 400 })
      await run.untilMore(300, 'effect', 'ordered')
      await run.hitFailpoint(workers[0], { at: 'before the effect', flavour: 'unordered', action: 'wait' })
      await withBrokerDown(run, context, async () => {
        workers[0].send({ type: 'resume' })
        await run.until('unhealthy workers', () => workers.every(({ status }) => status === 'unhealthy'))
      })
      await run.untilMore(100, 'accepted', 'ordered')
      await verify(run)
    }),
  },
  {
    id: 'restart.idle-worker',
    name: 'while the broker is down each send settles, and an idle worker resumes after a short and a long outage',
    guarantee: 'restart',
    fault: 'broker',
    run: withFaults({ timing: { sendTimeoutMs: 4000 } }, async (run, context) => {
      const worker = await run.startWorker()
      for (const outageMs of [0, LONG_OUTAGE_MS, undefined]) {
        run.load.start(STEADY)
        await run.untilMore(100, 'accepted', 'ordered')
        await run.load.stop()
        assert.ok(await run.drained(), 'Delivery did not resume')
        if (outageMs === undefined) break
        await withBrokerDown(run, context, async () => {
          const sends = (['ordered', 'ordered', 'unordered'] as const).map((flavour) => run.load.send(flavour, 0))
          const [ids] = await Promise.all([Promise.all(sends), delay(outageMs)])
          assert.ok(
            ids.every((id) => run.counts.of('accepted', id) === 0),
            'A send resolved with no broker',
          )
          await run.until(
            'an unhealthy status',
            () => worker.status === 'unhealthy' && run.bus.health().status === 'unhealthy',
          )
        })
      }
      await verify(run)
    }),
  },
  {
    id: 'restart.just-created',
    name: 'a broker that is killed just after it created a queue or a group loses nothing that it stored there',
    guarantee: 'restart',
    fault: 'broker',
    async run(context) {
      const broker = context.environment.broker ?? assert.fail('The case has no broker of its own')
      const [Work, Happened] = [itemCommand({ ...BY_KEY, partitions: 2 }), itemEvent({ partitions: 2 })]
      const items = range(0, 20).map((n) => ({ n, key: `k${n}` }))
      const [commands, events] = [new Set<number>(), new Set<number>()]

      const sender = await context.sender(Work)
      await Promise.all(items.map((item) => sender.send(Work, item)))
      await broker.kill()
      await broker.restart()
      const worker = context.bus()
      worker.handle(Work, AT_LEAST_ONCE, ({ n }) => commands.add(n))
      await worker.start()
      await until('every command', () => commands.size === items.length, RECOVERY_MS)

      const member = context.bus('member')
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
    async run(context) {
      const { setResourceAlarm } = context.environment.broker ?? {}
      if (setResourceAlarm === undefined) throw new CannotOccur('the broker has no resource alarm')
      const Work = itemCommand()
      const finish = gate()
      const handled: number[] = []
      const bus = context.bus('worker', { transport: await context.transportWith({ sendTimeoutMs: 5000 }) })
      const acknowledged = collectEvents(bus, 'acknowledged')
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
    run: withFaults({}, async (run, context) => {
      const cluster = context.environment.cluster ?? assert.fail('The case has no cluster of its own')
      await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start(STEADY)
      for (let round = 0; round < 2; round++) {
        await run.untilMore(200, 'effect', 'ordered')
        // Finding the leader takes a while. The first entry excuses lost leases from now on, and the second starts the
        // recovery time.
        run.record({ type: 'fault', what: 'the leader is about to die', victim: '*' })
        await cluster.killLeader(context.namespace)
        run.record({ type: 'fault', what: 'the leader is dead', victim: '*' })
        // The two remaining nodes must deliver a new message of every key, behind what was already waiting.
        const probes = await Promise.all(range(0, STEADY.keys).map((key) => run.load.send('ordered', key)))
        await run.until(
          'every key to flow on two nodes',
          () => probes.every((id) => run.counts.of('effect', id) > 0),
          90_000,
        )
        await run.untilMore(100, 'effect', 'unordered')
        await cluster.revive()
        run.record({ type: 'healed', what: 'the node is back', victim: '*' })
      }
      await verify(run)
    }),
  },
]
