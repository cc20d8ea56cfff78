import assert from 'node:assert/strict'
import { untilBroadcastDeleted } from '../../broadcast-resources.js'
import type { Case } from '../../case.js'
import { AT_MOST_ONCE, comparable, keyed, range, sorted } from '../../data.js'
import { LISTENER_CONTRACTS, POISON } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { healNetwork, injectNetworkFault } from '../../faults/inject.js'
import type { WorkerProcess } from '../../faults/worker.js'
import { quiet, untilCount } from '../../wait.js'
import { listener, WITH_BROADCAST } from '../broadcast.js'

/** The numbers that these processes have handled, in order. */
export function effectsOf({ history }: FaultRun, ...children: WorkerProcess[]): number[] {
  const names = children.map(({ name }) => name)
  return history.read().flatMap((entry) => (entry.type === 'effect' && names.includes(entry.busName) ? +entry.id : []))
}

async function publish(
  { bus }: FaultRun,
  kind: keyof typeof LISTENER_CONTRACTS,
  from: number,
  to: number,
  text?: string,
): Promise<void> {
  await Promise.all(
    range(from, to).map((n) => bus.publish(LISTENER_CONTRACTS[kind], { ...keyed(n), text }, { id: `${n}` })),
  )
}

export const listenerCases: Case[] = [
  {
    id: 'broadcast.subscriber-killed',
    name: 'what a killed broadcast subscriber leaves goes, and troubles neither publishers nor the living',
    ...WITH_BROADCAST,
    fault: 'process',
    run: withFaults({}, async (run, context) => {
      const transport = await context.transportWith({ leaseMs: context.environment.leaseMs })
      const join = (): ReturnType<typeof listener> => listener(context, LISTENER_CONTRACTS.broadcast, transport)
      const survivor = await join()
      const victim = await run.startListener('broadcast')
      await publish(run, 'broadcast', 0, 10)
      await run.until('the events', () => effectsOf(run, victim).length >= 10)
      await victim.kill()
      await publish(run, 'broadcast', 10, 20)
      await untilBroadcastDeleted(context, victim.broadcast ?? assert.fail('No broadcast was consumed'), join)
      await publish(run, 'broadcast', 20, 30)
      await untilCount('events for the survivor', survivor.seen, 30)
      assert.deepEqual([sorted(survivor.seen), survivor.gaps], [range(0, 30), []])
    }),
  },
  {
    id: 'broadcast.connection-cut',
    name: 'a broadcast subscriber whose connection is cut misses nothing, and keeps its order',
    ...WITH_BROADCAST,
    fault: 'network',
    run: withFaults({}, async (run) => {
      await publish(run, 'broadcast', 0, 5)
      const child = await run.startListener('broadcast', { proxied: true })
      const firsts = (): number[] => [...new Set(effectsOf(run, child))]
      // The first cut comes before the subscriber has had any event, and so before it has a position to resume from.
      for (const from of [5, 45]) {
        await injectNetworkFault(run, child, { refuse: true }, 'refused')
        await publish(run, 'broadcast', from, from + 20)
        healNetwork(run, child, { cut: false })
        await publish(run, 'broadcast', from + 20, from + 40)
        await run.until(`the events up to ${from + 40}`, () => firsts().length >= from + 35)
      }
      const { broadcast } = LISTENER_CONTRACTS
      assert.deepEqual(comparable(broadcast, firsts()), comparable(broadcast, range(5, 85)))
      assert.equal(child.gaps, 0, 'A gap was reported')
      await child.shutDown()
    }),
  },
  {
    id: 'transient.worker-killed',
    name: 'a transient message that killed its worker does not come again',
    guarantee: 'transient',
    fault: 'process',
    run: withFaults({}, async (run, context) => {
      // A bus in this process creates the topology, so that the context can delete it.
      const setupBus = context.bus()
      setupBus.subscribe(LISTENER_CONTRACTS.transient, AT_MOST_ONCE, () => undefined)
      await setupBus.start()
      await setupBus.stop()
      const first = await run.startListener('transient')
      await publish(run, 'transient', 0, 20)
      await run.until('the events', () => effectsOf(run, first).length >= 20)
      await publish(run, 'transient', 20, 21, POISON)
      await run.until('the worker to die', () => !first.alive)
      const second = await run.startListener('transient')
      // For longer than a lease, after which the broker would give out again what the first worker held.
      const until = performance.now() + context.environment.leaseMs + 2000
      for (let n = 21; second.alive && performance.now() < until; n++) {
        await publish(run, 'transient', n, n + 1)
        await quiet()
      }
      await run.until('events for the second worker', () => effectsOf(run, second).length > 0)
      const repeated = effectsOf(run, second).filter((n) => n <= 20)
      assert.deepEqual(repeated, [], `These came again: ${repeated.join(', ')}`)
    }),
  },
]
