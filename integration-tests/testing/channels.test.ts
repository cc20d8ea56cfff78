import { expect, expectTypeOf, it } from 'vitest'
import { channel, event, PermanentError } from 'waybill'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { AT_LEAST_ONCE, ONE, Plain } from '../bus/rig.js'
import { busOn, seeds, stopwatch } from './setup.js'

const order = z.object({ order: z.string() })
const placed = { schema: order.extend({ cents: z.int() }) }
const events = { placed, paid: { schema: order } }
const orderBy = (message: { order: string }) => message.order
const Orders = channel('orders', { events, orderBy })
const MODES = [{}, ...seeds(10).map((seed) => ({ hostile: { seed } }))]

it('sent and deadLetters take one type or the whole channel, and tell types with one id apart', async () => {
  const Namesake = event('orders', { schema: order })
  const kit = createTestKit()
  const bus = busOn(kit)
  const paid = () => Promise.reject(new PermanentError('no'))
  bus.subscribe(Orders, { ...AT_LEAST_ONCE, group: 'g' }, { placed: () => undefined, paid })
  await bus.start()
  await bus.publish(Orders.events.placed, { order: 'a', cents: 5 }, { id: 'a' })
  await bus.publish(Orders.events.paid, { order: 'a' }, { id: 'a' })
  await bus.publish(Namesake, { order: 'b' })
  await kit.idle()
  expect(kit.sent(Orders).map(({ type, id }) => `${type} ${id}`)).toEqual(['orders.placed a', 'orders.paid a'])
  expect(kit.sent(Orders.events.placed)).toMatchObject([{ payload: { cents: 5 } }])
  expect(kit.sent(Namesake)).toMatchObject([{ payload: { order: 'b' } }])
  expect(kit.deadLetters(Orders)).toMatchObject([{ type: 'orders.paid' }])
  expect(kit.deadLetters(Orders.events.paid, { group: 'g' })).toMatchObject([{ id: 'a' }])
  expect([kit.deadLetters(Orders.events.placed), kit.deadLetters(Namesake)]).toEqual([[], []])
  type Placed = { order: string; cents: number }
  expectTypeOf(kit.sent(Orders.events.placed)).items.toHaveProperty('payload').toEqualTypeOf<Placed>()
  expectTypeOf(kit.deadLetters(Orders)).items.toHaveProperty('payload').toEqualTypeOf<Placed | { order: string }>()
})

it('hostile mode delivers and repeats both of two types that a handler sends with one id', async () => {
  const repeated = new Set<string>()
  for (const seed of seeds(10)) {
    const kit = createTestKit({ hostile: { seed } })
    const bus = busOn(kit)
    const runs: string[] = []
    bus.handle(Plain, AT_LEAST_ONCE, async (_, ctx) => {
      await ctx.publish(Orders.events.placed, { order: 'a', cents: 5 }, { id: 'a' })
      await ctx.publish(Orders.events.paid, { order: 'a' }, { id: 'a' })
    })
    bus.subscribe(Orders, AT_LEAST_ONCE, { placed: () => runs.push('placed'), paid: () => runs.push('paid') })
    await bus.start()
    await bus.send(Plain, ONE)
    await kit.idle()
    expect([...new Set(runs)]).toEqual(['placed', 'paid'])
    for (const [index, type] of runs.entries()) if (runs.indexOf(type) < index) repeated.add(type)
  }
  expect(repeated.size).toBe(2)
})

it.each([{}, { orderBy }])('idle leaves an unknown type held, and drain ends the hold (%#)', async (ordering) => {
  const Older = channel('orders', { events: { placed }, ...ordering })
  const Newer = channel('orders', { events, ...ordering })
  for (const mode of MODES.slice(0, 4)) {
    const kit = createTestKit({ ...mode, maxRuns: 10 })
    const [older, newer] = [busOn(kit), busOn(kit)]
    const elapsed = stopwatch(kit)
    older.subscribe(Older, AT_LEAST_ONCE, { placed: () => undefined })
    await Promise.all([older.start(), newer.start()])
    await newer.publish(Newer.events.paid, { order: 'a' })
    await kit.idle()
    expect(kit.deadLetters(Older)).toEqual([])
    await kit.drain()
    expect(kit.deadLetters(Newer.events.paid)).toMatchObject([{ reason: 'unknown-type' }])
    expect(elapsed()).toBe(600_000)
  }
})

it('a newer worker gets the type that an older one held, in its order', async () => {
  for (const mode of MODES) {
    const kit = createTestKit(mode)
    const [older, newer, sender] = [busOn(kit), busOn(kit), busOn(kit)]
    const seen = new Set<string>()
    older.subscribe(channel('orders', { events: { placed }, orderBy }), AT_LEAST_ONCE, {
      placed: () => seen.add('old'),
    })
    newer.subscribe(Orders, AT_LEAST_ONCE, { placed: () => seen.add('placed'), paid: () => seen.add('paid') })
    await Promise.all([older.start(), sender.start()])
    await sender.publish(Orders.events.paid, { order: 'a' })
    await sender.publish(Orders.events.placed, { order: 'a', cents: 5 })
    await kit.idle()
    await older.stop()
    await newer.start()
    await kit.idle()
    expect([...seen]).toEqual(['paid', 'placed'])
  }
})
