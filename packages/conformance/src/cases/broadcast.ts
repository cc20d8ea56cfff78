import { PermanentError, type Bus, type BusEvents, type SubscriptionControl } from '@waybill/core'
import type { Transport } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { broadcastResourcesOf, untilBroadcastDeleted } from '../broadcast-resources.js'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import {
  AT_LEAST_ONCE,
  AT_MOST_ONCE,
  comparable,
  itemEvent,
  keyed,
  range,
  SMALL_FLAVOURS,
  sorted,
  TRANSIENT,
  type ItemEvent,
} from '../data.js'
import { pause, quiet, until, untilCount } from '../wait.js'

/** The shortest `leaseMs` that a transport takes. A broadcast subscription outlives its consumer by ten leases. */
const SHORTEST_LEASE_MS = 1000

export const WITH_BROADCAST: Pick<Case, 'guarantee' | 'cannotOccur'> = {
  guarantee: 'broadcast',
  cannotOccur: ({ transport }) => (transport.capabilities.broadcast ? undefined : 'broadcast is refused'),
}

interface Listener {
  readonly bus: Bus
  readonly control: SubscriptionControl
  readonly seen: number[]
  readonly gaps: BusEvents['gap'][]
}

/** A running broadcast subscriber. All have the same service. */
export async function listener(context: CaseContext, contract: ItemEvent, transport?: Transport): Promise<Listener> {
  const seen: number[] = []
  const bus = context.bus('cache', { transport })
  const gaps = collectEvents(bus, 'gap')
  const delivery = contract.durability === 'transient' ? AT_MOST_ONCE : AT_LEAST_ONCE
  const control = bus.subscribe(contract, { ...delivery, broadcast: true }, ({ n }) => seen.push(n))
  await bus.start()
  return { bus, control, seen, gaps }
}

export const broadcastCases: Case[] = [
  ...[...SMALL_FLAVOURS, ['transient', TRANSIENT] as const].map(([flavour, options]): Case => ({
    ...WITH_BROADCAST,
    id: `broadcast.every-event.${flavour}`,
    name: `each broadcast subscriber gets every event from its start on, and leaves nothing when it stops (${flavour})`,
    async run(context) {
      const Happened = itemEvent(options)
      const sender = await context.sender(Happened)
      const publish = (from: number, to: number): Promise<unknown> =>
        Promise.all(range(from, to).map((n) => sender.publish(Happened, keyed(n))))
      const early = await listener(context, Happened)
      await publish(0, 20)
      // A transient event may still be on its way when its publish has resolved.
      await untilCount('events for the first subscriber', early.seen, 20)
      const late = await listener(context, Happened)
      await publish(20, 60)
      await untilCount('events for the first subscriber', early.seen, 60)
      await untilCount('events for the second subscriber', late.seen, 40)
      await early.bus.stop()
      await publish(60, 65)
      await untilCount('events for the second subscriber', late.seen, 45)
      assert.deepEqual(comparable(Happened, early.seen), comparable(Happened, range(0, 60)))
      assert.deepEqual(comparable(Happened, late.seen), comparable(Happened, range(20, 65)))
      const [stopped = assert.fail('no broadcast was consumed')] = context.broadcasts
      await until('the resources of the stopped subscriber to go', async () => {
        return (await broadcastResourcesOf(context, stopped)).length === 0
      })
    },
  })),
  {
    ...WITH_BROADCAST,
    id: 'broadcast.own-retries',
    name: "a broadcast subscriber has its own delays, retries and failures, and sees none of a group's",
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const [DELAYED, FLAKY, HOPELESS] = [1000, 1, 2]
      const options = { ...AT_LEAST_ONCE, retry: { delayMs: 20 } }
      const runs: string[] = []
      const bus = context.bus()
      const [dropped, dead] = [collectEvents(bus, 'dropped'), collectEvents(bus, 'dead-lettered')]
      const fail = (n: number, attempt: number): void => {
        if (n === FLAKY && attempt === 1) throw new Error('once')
        if (n === HOPELESS) throw new PermanentError('hopeless')
      }
      bus.subscribe(Happened, options, ({ n }, { attempt }) => fail(n, attempt))
      bus.subscribe(Happened, { ...options, broadcast: true }, ({ n }, { attempt, sentAt }) => {
        runs.push(n === DELAYED && Date.now() < sentAt.getTime() + n ? 'early' : `${n}/${attempt}`)
        fail(n, attempt)
      })
      const [bystander] = await Promise.all([listener(context, Happened), bus.start()])
      await bus.publish(Happened, { n: DELAYED }, { delayMs: DELAYED })
      for (const n of [FLAKY, HOPELESS]) await bus.publish(Happened, { n })
      await untilCount("the group's dead letters", dead, 1)
      await bus.deadLetters(Happened).redrive()
      await untilCount("the group's dead letters", dead, 2)
      await untilCount('runs', runs, 4)
      await untilCount('events for the bystander', bystander.seen, 3)
      await quiet()
      assert.deepEqual(runs.sort(), ['1/1', '1/2', '1000/1', '2/1'])
      assert.deepEqual(sorted(bystander.seen), [FLAKY, HOPELESS, DELAYED])
      assert.deepEqual([dropped.map(({ reason }) => reason), dead.length], [['permanent-error'], 2])
    },
  },
  {
    ...WITH_BROADCAST,
    id: 'broadcast.pause',
    name: 'a broadcast subscriber misses nothing in a short pause, and after a long one its copy is gone and it is told',
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const transport = await context.transportWith({ leaseMs: SHORTEST_LEASE_MS })
      const join = (): Promise<Listener> => listener(context, Happened, transport)
      const [away, idle] = [await join(), await join()]
      const [subscription = assert.fail('no broadcast was consumed')] = context.broadcasts
      const publish = (n: number): Promise<unknown> => idle.bus.publish(Happened, { n })
      // This subscriber has the target's lease, since on a busy machine a `join` can outlast ten of the shortest.
      const brieflyAway = await listener(context, Happened)
      await pause(brieflyAway.control)
      await publish(1)
      await join()
      brieflyAway.control.resume()
      await untilCount('events from the short pause', brieflyAway.seen, 1)
      assert.equal(brieflyAway.gaps.length, 0, 'a gap was reported after the short pause')
      await brieflyAway.bus.stop()
      await until('the first event', () => away.seen.includes(1))

      await pause(away.control)
      await publish(2)
      await untilBroadcastDeleted(context, subscription, join)
      await publish(3)
      away.control.resume()
      // An adapter that keeps only a position in the process has nothing to lose.
      await until('a gap, or all events', () => away.gaps.length > 0 || [2, 3].every((n) => away.seen.includes(n)))
      await until('new events to arrive', async () => (await publish(4), away.seen.includes(4)))
      await until('the events of the subscriber that stayed', () => [1, 2, 3, 4].every((n) => idle.seen.includes(n)))
      assert.equal(idle.gaps.length, 0, 'the copy of a live subscriber was deleted')
    },
  },
  {
    id: 'broadcast.refused',
    name: 'where broadcast is not declared, it is refused with the brokers that can',
    guarantee: 'broadcast',
    cannotOccur: ({ transport }) => (transport.capabilities.broadcast ? 'the broker can broadcast' : undefined),
    async run(context) {
      await assert.rejects(listener(context, itemEvent()), { code: 'UNSUPPORTED', message: /transports can/ })
    },
  },
]
