import { channel, PermanentError, type Context } from '@waybill/core'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import {
  AT_LEAST_ONCE,
  collect,
  comparable,
  item,
  itemCommand,
  itemEvent,
  keyed,
  range,
  SMALL_FLAVOURS,
  type Item,
} from '../data.js'
import { sendOrPublish } from '../either-kind.js'
import { until, untilCount } from '../wait.js'

const TYPES = { placed: { schema: item }, paid: { schema: item } }
const QUICK_RETRY = { ...AT_LEAST_ONCE, retry: { delayMs: 20 } }

type TypeName = keyof typeof TYPES

/** Two of each three are `paid`, so that each of the five keys has both types in a changing pattern. */
const typeOf = (n: number): TypeName => (n % 3 === 0 ? 'placed' : 'paid')

/** A handler for each type, which tells `handle` which of them was called. */
function handlers(
  handle: (type: TypeName, payload: Item, ctx: Context) => unknown,
): Record<TypeName, (payload: Item, ctx: Context) => unknown> {
  return {
    placed: (payload, ctx) => handle('placed', payload, ctx),
    paid: (payload, ctx) => handle('paid', payload, ctx),
  }
}

export const channelCases: Case[] = [
  {
    id: 'channels.one-order',
    name: 'the types of a channel keep one order for each key, across two workers and through retries',
    guarantee: 'channels',
    async run(context) {
      const Orders = channel('test.orders', { orderBy: ({ key }) => key, partitions: 4, events: TYPES })
      const seen: number[] = []
      const misdirected: number[] = []
      const workers = [context.bus(), context.bus()] as const
      for (const bus of workers) {
        const handle = async (type: TypeName, { n }: Item, { attempt }: Context): Promise<void> => {
          if (type !== typeOf(n)) misdirected.push(n)
          // The faster type would pass the slower one, if each had an order of its own.
          if (type === 'placed') await delay(20)
          if (n % 7 === 0 && attempt === 1) throw new Error('once')
          seen.push(n)
        }
        bus.subscribe(Orders, QUICK_RETRY, handlers(handle))
        await bus.start()
      }
      await Promise.all(range(0, 60).map((n) => workers[0].publish(Orders.events[typeOf(n)], keyed(n))))
      await untilCount('events', seen, 60)
      assert.deepEqual(misdirected, [], 'the handler of another type was called')
      assert.deepEqual(comparable(Orders, seen), comparable(Orders, range(0, 60)), `they ran as ${seen.join()}`)
    },
  },
  ...SMALL_FLAVOURS.flatMap(([flavour, { orderBy }]): Case[] => [
    {
      id: `channels.shared-id.${flavour}`,
      name: `two types with one id are both handled, and each keeps its type in a retry and a redrive (${flavour})`,
      guarantee: 'channels',
      async run(context) {
        const Orders = channel('test.orders', { orderBy, partitions: 1, commands: TYPES })
        const runs: string[] = []
        let mended = false
        const bus = context.bus()
        const [dead, processed] = [collectEvents(bus, 'dead-lettered'), collectEvents(bus, 'processed')]
        const handle = (type: TypeName, _: Item, { id, attempt }: Context): void => {
          runs.push(`${type} ${id}`)
          if (!mended) throw attempt === 1 ? new Error('once') : new PermanentError('for good')
        }
        bus.handle(Orders, { ...QUICK_RETRY, unknownTypeHoldMs: 1 }, handlers(handle))
        await bus.start()
        for (const type of Object.values(Orders.commands)) {
          const { duplicate } = await bus.send(type, { n: 1 }, { id: 'order-1' })
          assert.ok(!duplicate, `${type.name} was dropped as a duplicate of another type`)
        }
        await untilCount('dead letters', dead, 2)
        const letters = await collect(bus.deadLetters(Orders).list())
        const kept = letters.map(({ type, reason }) => `${type} ${reason}`).sort()
        const expected = ['test.orders.paid permanent-error', 'test.orders.placed permanent-error']
        assert.deepEqual(kept, expected, `the dead letters are: ${kept.join(', ')}`)
        mended = true
        assert.equal(await bus.deadLetters(Orders).redrive(), 2)
        await untilCount('redriven messages', processed, 2)
        assert.deepEqual(
          runs.sort(),
          ['paid order-1', 'placed order-1'].flatMap((run) => [run, run, run]),
        )
      },
    },
    {
      id: `channels.new-type.${flavour}`,
      name: `a type that the old worker of a rolling deploy does not know waits for the new one (${flavour})`,
      guarantee: 'channels',
      async run(context) {
        const shape = { orderBy, partitions: 2 }
        const Old = channel('test.orders', { ...shape, events: { placed: TYPES.placed } })
        const New = channel('test.orders', { ...shape, events: TYPES })
        const seen: number[] = []
        const [old, current] = [context.bus(), context.bus()]
        const letters = [collectEvents(old, 'dead-lettered'), collectEvents(current, 'dead-lettered')]
        old.subscribe(Old, AT_LEAST_ONCE, { placed: ({ n }) => seen.push(n) })
        current.subscribe(
          New,
          AT_LEAST_ONCE,
          handlers((_, { n }) => seen.push(n)),
        )
        await old.start()
        const sender = await context.sender(New)
        await Promise.all(range(0, 15).map((n) => sender.publish(New.events[typeOf(n)], keyed(n))))
        await until('the old worker to meet the new type', () =>
          context.log.some(({ fields }) => 'type' in fields && fields.type === New.events.paid.type),
        )
        await current.start()
        await old.stop()
        await until(
          () => `all 15 events; these ran: ${seen.join()}`,
          () => new Set(seen).size === 15,
        )
        // A log repeats what the old worker handled behind a message that it held.
        assert.deepEqual(comparable(New, [...new Set(seen)]), comparable(New, range(0, 15)))
        assert.deepEqual(letters.flat(), [])
      },
    },
  ]),
  ...(['command', 'event'] as const).map((kind): Case => ({
    id: `channels.foreign-types.${kind}`,
    name: `on an existing resource, a header or the CloudEvents type chooses the handler, and a message with neither is a dead letter (${kind})`,
    guarantee: 'channels',
    async run(context) {
      const foreign = await context.foreign(kind)
      const existing = foreign.resource
      const options = { existing, typeHeader: 'eventType' }
      const types = { placed: { schema: item, type: 'com.acme.Placed' }, paid: { schema: item, type: 'com.acme.Paid' } }
      const runs: string[] = []
      const record = handlers((type, { n }) => runs.push(`${type} ${n}`))
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      if (kind === 'event') bus.subscribe(channel('test.legacy', { ...options, events: types }), AT_LEAST_ONCE, record)
      else bus.handle(channel('test.legacy', { ...options, commands: types }), AT_LEAST_ONCE, record)
      await bus.start()
      // The probe's bare client sets no headers, so a bus that knows nothing of the channel stands in for the producer.
      const producer = await context.sender()
      const define = kind === 'event' ? itemEvent : itemCommand
      await sendOrPublish(producer, define({ existing }, types.placed.type), { n: 1 })
      await sendOrPublish(producer, define({ existing }), { n: 2 }, { headers: { eventType: types.paid.type } })
      await foreign.send(Buffer.from('{"n":3}'))
      await until('three outcomes', () => runs.length + dead.length >= 3)
      assert.deepEqual([runs.sort(), dead.map(({ reason }) => reason)], [['paid 2', 'placed 1'], ['unknown-type']])
    },
  })),
]
