// `tsc` is what runs these checks. Their functions are never called.
import { expectTypeOf, it } from 'vitest'
import { command, createBus, event } from 'waybill'
import type { Bus, Dedupe, Receipt, Store, Transaction, Transport } from 'waybill'
import { z } from 'zod'

interface Tx extends Transaction {
  readonly own: true
}

const schema = z.object({ at: z.string().transform((text) => new Date(text)) })
const Command = command('c', { schema })
const Event = event('e', { schema })
const payload = { at: 'noon' }
const handler = () => undefined

it('the compiler rejects the wrong kind of contract, and a wrong payload', () => {
  expectTypeOf(async (bus: Bus) => {
    // @ts-expect-error A command is sent.
    await bus.publish(Command, payload)
    // @ts-expect-error An event is published.
    await bus.send(Event, payload)
    // @ts-expect-error A command is handled.
    bus.subscribe(Command, { delivery: 'at-least-once' }, handler)
    // @ts-expect-error An event is subscribed to.
    bus.handle(Event, { delivery: 'at-least-once' }, handler)
    // @ts-expect-error A field is missing.
    await bus.send(Command, {})
    // @ts-expect-error That is the schema's output.
    await bus.publish(Event, { at: new Date() })
    bus.handle(Command, { delivery: 'at-least-once' }, async (_, ctx) => {
      // @ts-expect-error The same holds for ctx.
      await ctx.publish(Command, payload)
    })
    return bus.send(Command, payload)
  }).returns.resolves.toEqualTypeOf<Receipt>()
})

it("handlers, id and orderBy get the schema's output", () => {
  expectTypeOf((bus: Bus) => {
    const keyOf = (given: { at: Date }) => given.at.toISOString()
    command('c', { schema, id: keyOf, orderBy: keyOf })
    // @ts-expect-error That is the schema's input.
    command('c', { schema, orderBy: (given: { at: string }) => given.at })
    bus.handle(Command, { delivery: 'at-most-once' }, (given) => expectTypeOf(given).toEqualTypeOf<{ at: Date }>())
    bus.subscribe(Event, { delivery: 'at-most-once' }, (given) => expectTypeOf(given).toEqualTypeOf<{ at: Date }>())
  }).toBeFunction()
})

it('the compiler rejects options that do not go with the delivery mode or the bus', () => {
  expectTypeOf((transport: Transport, dedupe: Dedupe) => {
    const bus = createBus({ service: 's', transport })
    // @ts-expect-error There is no default.
    bus.handle(Command, {}, handler)
    // @ts-expect-error There is no store.
    bus.handle(Command, { delivery: 'effectively-once' }, handler)
    // @ts-expect-error There is no store.
    bus.subscribe(Event, { delivery: 'effectively-once' }, handler)
    // @ts-expect-error It is never retried.
    bus.handle(Command, { delivery: 'at-most-once', retry: { attempts: 2 } }, handler)
    // @ts-expect-error Only at-least-once takes it.
    bus.handle(Command, { delivery: 'at-most-once', dedupe }, handler)
    // @ts-expect-error Only events have groups.
    bus.handle(Command, { delivery: 'at-least-once', group: 'g' }, handler)
    return bus
  }).returns.toEqualTypeOf<Bus>()
})

it('a bus with a store is a Bus, and has ctx.tx only with effectively-once', () => {
  expectTypeOf((transport: Transport, store: Store<Tx>) => {
    const bus = createBus({ service: 's', transport, store })
    bus.handle(Command, { delivery: 'effectively-once' }, (given, ctx) => {
      expectTypeOf(given).toEqualTypeOf<{ at: Date }>()
      expectTypeOf(ctx.tx).toEqualTypeOf<Tx>()
    })
    bus.subscribe(Event, { delivery: 'effectively-once', group: 'g' }, (_, { tx }) =>
      expectTypeOf(tx).toEqualTypeOf<Tx>(),
    )
    bus.handle(Command, { delivery: 'at-least-once' }, (_, ctx) => expectTypeOf(ctx).not.toHaveProperty('tx'))
    bus.subscribe(Event, { delivery: 'at-most-once' }, (_, ctx) => expectTypeOf(ctx).not.toHaveProperty('tx'))
    return bus
  }).returns.toExtend<Bus>()
})
