// `tsc` is what runs these checks. Their functions are never called.
import { expectTypeOf, it } from 'vitest'
import { channel, command, query } from 'waybill'
import type { Bus, BusOptions, Transaction, TransactionalBus } from 'waybill'
import { z } from 'zod'

interface Tx extends Transaction {
  readonly own: true
}

const Placed = z.object({ orderId: z.string(), at: z.string().transform((text) => new Date(text)) })
const Paid = z.object({ orderId: z.string(), cents: z.int() })
const Orders = channel('orders', {
  orderBy: (message) => message.orderId,
  events: { placed: { schema: Placed }, paid: { schema: Paid, id: (paid) => paid.cents.toFixed() } },
})
const Jobs = channel('jobs', { commands: { pay: { schema: Paid } } })
const Quote = query('quote', { schema: Placed, reply: z.int().transform(BigInt) })
const Pay = command('pay', { schema: Paid, orderBy: ({ orderId }) => orderId })
const ONCE = { delivery: 'at-least-once' } as const
const handler = () => undefined

it("a channel's key and ids get the payloads of its types", () => {
  expectTypeOf(() => [
    channel('c', {
      // @ts-expect-error Only one type has that field.
      orderBy: (message) => String(message.cents),
      events: { a: { schema: Placed }, b: { schema: Paid } },
    }),
    // @ts-expect-error That is another type's field.
    channel('c', { events: { a: { schema: Placed, id: (placed) => String(placed.cents) }, b: { schema: Paid } } }),
  ]).toBeFunction()
  expectTypeOf([Orders, Quote]).toExtend<NonNullable<BusOptions['sends']>>()
})

it('one type of a channel is sent, and all of them are handled', () => {
  expectTypeOf(async (bus: Bus) => {
    await bus.publish(Orders.events.placed, { orderId: 'o', at: 'noon' })
    await bus.send(Jobs.commands.pay, { orderId: 'o', cents: 1 })
    bus.subscribe(
      Orders,
      { ...ONCE, group: 'g', onUnknownType: 'skip' },
      { placed: ({ at }) => at.getTime(), paid: 'ignore' },
    )
    bus.handle(Jobs, ONCE, { pay: ({ cents }) => cents.toFixed() })
    bus.deadLetters(Orders)
    // @ts-expect-error That is another type's payload.
    await bus.publish(Orders.events.placed, { orderId: 'o', cents: 1 })
    // @ts-expect-error The whole channel has no payload.
    await bus.publish(Orders, { orderId: 'o', cents: 1 })
    // @ts-expect-error An event is published.
    await bus.send(Orders.events.paid, { orderId: 'o', cents: 1 })
    // @ts-expect-error A type has no handler.
    bus.subscribe(Orders, ONCE, { placed: handler })
    // @ts-expect-error The channel has no such type.
    bus.subscribe(Orders, ONCE, { placed: handler, paid: handler, lost: handler })
    // @ts-expect-error Each type has its own handler.
    bus.subscribe(Orders, ONCE, handler)
    // @ts-expect-error One type cannot be subscribed to.
    bus.subscribe(Orders.events.paid, ONCE, handler)
    // @ts-expect-error Its dead letters are the channel's.
    bus.deadLetters(Orders.events.paid)
    // @ts-expect-error Only a channel has unknown types.
    bus.handle(Pay, { ...ONCE, onUnknownType: 'skip' }, handler)
  }).toBeFunction()
})

it('a batch has typed items, and a transaction only with effectively-once', () => {
  expectTypeOf((bus: TransactionalBus<Tx>) => {
    bus.handleBatch(Pay, { delivery: 'effectively-once', size: 5, onDeadLetter: 'park-key' }, (items, { tx }) => {
      expectTypeOf(tx).toEqualTypeOf<Tx>()
      expectTypeOf(items[0]?.payload.cents).toEqualTypeOf<number | undefined>()
    })
    bus.subscribeBatch(Orders, ONCE, (items, batch) => {
      expectTypeOf(batch).not.toHaveProperty('tx')
      for (const item of items) if (item.type === 'placed') expectTypeOf(item.payload.at).toEqualTypeOf<Date>()
    })
    bus.subscribe(Orders, { delivery: 'effectively-once' }, { placed: (_, { tx }) => tx.own, paid: 'ignore' })
    // @ts-expect-error A batch has no rate limit.
    bus.handleBatch(Pay, { ...ONCE, rateLimit: { messages: 1 } }, handler)
    // @ts-expect-error A single handler has no size.
    bus.handle(Pay, { ...ONCE, size: 5 }, handler)
    // @ts-expect-error at-most-once keeps no order.
    bus.handle(Pay, { delivery: 'at-most-once', onDeadLetter: 'park-key' }, handler)
    // @ts-expect-error A broadcast keeps no dead letters.
    bus.subscribeBatch(Orders, { ...ONCE, broadcast: true, onDeadLetter: 'park-key' }, handler)
  }).toBeFunction()
})

it("a responder returns the reply's input, and a request resolves to its output", () => {
  expectTypeOf(async (bus: TransactionalBus<Tx>) => {
    const asked = { orderId: 'o', at: 'noon' }
    bus.respond(Quote, ONCE, ({ at }) => at.getTime())
    bus.respond(Quote, { delivery: 'effectively-once' }, (_, { tx }) => Promise.resolve(Number(tx.own)))
    const Decide = query('decide', { schema: Paid, reply: z.object({ status: z.enum(['approved', 'declined']) }) })
    bus.respond(Decide, ONCE, () => ({ status: 'approved' }))
    bus.respond(Decide, { delivery: 'effectively-once' }, async ({ cents }, { tx }) => {
      await tx.query('select', [])
      return { status: cents > 0 ? 'approved' : 'declined' }
    })
    // @ts-expect-error That is the reply's output.
    bus.respond(Quote, ONCE, () => 1n)
    // @ts-expect-error A query needs a reply.
    bus.respond(Quote, ONCE, handler)
    // @ts-expect-error A query is responded to.
    bus.handle(Quote, ONCE, handler)
    // @ts-expect-error A failed request parks nothing.
    bus.respond(Quote, { ...ONCE, onDeadLetter: 'park-key' }, () => 1)
    // @ts-expect-error A query is requested.
    await bus.send(Quote, asked)
    // @ts-expect-error A command has no reply.
    await bus.request(Pay, { orderId: 'o', cents: 1 })
    // @ts-expect-error A request cannot wait in the outbox.
    await bus.request(Quote, asked, { tx: { query: () => Promise.resolve() } })
    return bus.request(Quote, asked)
  }).returns.resolves.toEqualTypeOf<bigint>()
})
