import { channelOf } from '@waybill/core/internal'
import { describe, expect, it } from 'vitest'
import { channel, command, event } from 'waybill'
import { memory } from 'waybill/memory'
import type { Message } from 'waybill/transport'
import { AT_LEAST_ONCE, advance, broken, lettersOf, refusal, rig, settle, step, until, useRig } from './rig.js'
import { tampered, watched, type Step } from './rig.js'

useRig()

const orderBy = ({ key }: Step) => key
const placed = { schema: step }
const paid = { schema: step, id: orderBy }
const Old = channel('orders', { orderBy, events: { placed } })
const New = channel('orders', { orderBy, events: { placed, paid } })
const OldUnordered = channel('news', { commands: { placed } })
const NewUnordered = channel('news', { commands: { placed, paid } })

describe('a channel', () => {
  it('runs the types of a key in one order, each with its own handler, also past a retry', async () => {
    const { bus } = rig()
    const seen: string[] = []
    bus.subscribe(New, AT_LEAST_ONCE, {
      placed: ({ n }, { attempt }) => (attempt === 1 ? broken() : seen.push(`placed ${n}`)),
      paid: ({ n }, { id }) => seen.push(`paid ${n} as ${id}`),
    })
    await bus.start()
    await bus.publish(New.events.placed, { key: 'a', n: 1 })
    await bus.publish(New.events.paid, { key: 'a', n: 2 })
    await until(() => seen.length === 2, 100)
    expect(seen).toEqual(['placed 1', 'paid 2 as a'])
  })

  it("acknowledges an ignored type without its schema, and checks each other type with that type's", async () => {
    const transport = memory()
    const Strict = channel('orders', { orderBy, events: { placed: { schema: step.refine(() => false) }, paid } })
    const { bus, record } = rig({ transport })
    const acknowledged = record('acknowledged')
    bus.subscribe(Strict, { ...AT_LEAST_ONCE, group: 'ignores' }, { placed: 'ignore', paid: 'ignore' })
    bus.subscribe(Strict, { ...AT_LEAST_ONCE, group: 'checks' }, { placed: broken, paid: () => undefined })
    await bus.start()
    await bus.publish(New.events.placed, { key: 'a', n: 1 })
    await bus.publish(New.events.paid, { key: 'a', n: 2 })
    await until(() => acknowledged.length === 4)
    expect(await lettersOf(bus, Strict, 'ignores')).toEqual([])
    expect(await lettersOf(bus, Strict, 'checks')).toMatchObject([{ type: 'orders.placed', reason: 'invalid-payload' }])
  })

  it('gives the same follow-up of two types with one id two ids', async () => {
    const Both = channel('both', { commands: { first: paid, second: paid } })
    const Next = command('next', { schema: step })
    const { bus, record } = rig()
    const accepted = record('accepted')
    const follow = (payload: Step, ctx: Pick<typeof bus, 'send'>) => ctx.send(Next, payload)
    bus.handle(Both, AT_LEAST_ONCE, { first: follow, second: follow })
    await bus.start()
    for (const type of Object.values(Both.commands)) await bus.send(type, { key: 'a', n: 1 })
    await until(() => accepted.length === 4)
    expect(new Set(accepted.filter(({ contract }) => contract === 'next').map(({ id }) => id)).size).toBe(2)
  })

  it('has resources that do not depend on its types, and are not those of an event of its name', () => {
    const names = [Old, New, New.events.paid, event('orders', placed)].map((each) => channelOf(each, 'prod').name)
    expect(names.slice(0, 3)).toEqual(Array(3).fill('prod_orders_f0be245bc7cc'))
    expect(names[3]).not.toBe(names[0])
  })

  it("writes a type's own name, and its typeHeader in place of one that the caller gave", async () => {
    const Foreign = channel('legacy', { typeHeader: 'kind', events: { placed: { schema: step, type: 'com.Placed' } } })
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    await bus.start()
    await bus.publish(Foreign.events.placed, { key: 'a', n: 1 }, { headers: { kind: 'other', tenant: 't' } })
    expect(batches.flat()).toMatchObject([{ type: 'com.Placed', headers: { kind: 'com.Placed', tenant: 't' } }])
  })

  it('goes as a whole to the transport of its route', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ routes: [{ contracts: [New], transport }] })
    await bus.start()
    for (const type of Object.values(New.events)) await bus.publish(type, { key: 'a', n: 1 })
    expect(batches.flat().map(({ type }) => type)).toEqual(['orders.placed', 'orders.paid'])
  })
})

describe('a type that a worker does not know', () => {
  it('holds its key, and no other, until a newer worker takes over', async () => {
    const transport = memory()
    const [old, newer] = [rig({ transport }), rig({ transport })]
    const seen: string[] = []
    const note = ({ key, n }: Step) => seen.push(`${key}${n}`)
    old.bus.subscribe(Old, AT_LEAST_ONCE, { placed: note })
    newer.bus.subscribe(New, AT_LEAST_ONCE, { placed: note, paid: note })
    await old.bus.start()
    await old.bus.publish(New.events.paid, { key: 'a', n: 1 })
    await old.bus.publish(New.events.placed, { key: 'a', n: 2 })
    await old.bus.publish(New.events.placed, { key: 'b', n: 1 })
    await settle()
    await advance(599_000)
    await settle()
    expect(seen).toEqual(['b1'])
    expect((await old.bus.stats()).subscriptions).toMatchObject([{ unknownTypes: ['orders.paid'], deadLetters: 0 }])

    await old.bus.stop()
    await newer.bus.start()
    await until(() => seen.length === 3)
    expect(seen).toEqual(['b1', 'a1', 'a2'])
  })

  it('goes round an unordered channel without filling the prefetch or using an attempt', async () => {
    const transport = memory()
    const [old, newer] = [rig({ transport }), rig({ transport })]
    const attempts: number[] = []
    const processed = old.record('processed')
    old.bus.handle(OldUnordered, AT_LEAST_ONCE, { placed: () => undefined })
    newer.bus.handle(NewUnordered, AT_LEAST_ONCE, { placed: broken, paid: (_, ctx) => attempts.push(ctx.attempt) })
    await old.bus.start()
    for (let n = 0; n < 100; n++) await old.bus.send(NewUnordered.commands.paid, { key: `k${n}`, n })
    await old.bus.send(NewUnordered.commands.placed, { key: 'a', n: 1 })
    await until(() => processed.length === 1, 0)
    await advance(12_000)

    await old.bus.stop()
    await newer.bus.start()
    await until(() => attempts.length === 100, 500)
    expect(new Set(attempts)).toEqual(new Set([1]))
  })

  it('is held once for all its messages, and then each is a dead letter that a newer worker can redrive', async () => {
    const transport = memory()
    const [old, newer] = [rig({ transport }), rig({ transport })]
    const dead = old.record('dead-lettered')
    const seen: number[] = []
    old.bus.subscribe(Old, { ...AT_LEAST_ONCE, unknownTypeHoldMs: 5000 }, { placed: broken })
    newer.bus.subscribe(New, AT_LEAST_ONCE, { placed: broken, paid: ({ n }) => seen.push(n) })
    await old.bus.start()
    const startedAt = Date.now()
    for (const n of [1, 2, 3]) await old.bus.publish(New.events.paid, { key: 'a', n }, { id: `paid-${n}` })
    await until(() => dead.length === 3, 500)
    expect(Date.now() - startedAt).toBe(5000)
    expect((await lettersOf(old.bus, Old))[0]).toMatchObject({
      reason: 'unknown-type',
      type: 'orders.paid',
      attempts: 0,
    })

    await old.bus.stop()
    await newer.bus.start()
    await newer.bus.deadLetters(New).redrive()
    await until(() => seen.length === 3)
    expect(seen).toEqual([1, 2, 3])
  })

  it('is acknowledged at once with skip', async () => {
    const { bus, record } = rig()
    const acknowledged = record('acknowledged')
    bus.subscribe(Old, { ...AT_LEAST_ONCE, onUnknownType: 'skip' }, { placed: broken })
    await bus.start()
    await bus.publish(New.events.paid, { key: 'a', n: 1 })
    await until(() => acknowledged.length === 1, 0)
    expect(await lettersOf(bus, Old)).toEqual([])
  })

  it.each([
    ['holds the key that orderBy finds in a foreign body', { key: undefined }, []],
    ['is not held if the message names no type at all', { type: undefined }, ['unknown-type', 2]],
  ])('%s', async (_, foreign, expected) => {
    const strip = (message: Message) => (message.type === 'orders.paid' ? { ...message, ...foreign } : message)
    const transport = tampered((real) => ({
      consume: (subscription, intake) =>
        real.consume(subscription, {
          ...intake,
          deliver: (delivery) => intake.deliver({ ...delivery, message: strip(delivery.message as Message) }),
        }),
    }))
    const { bus } = rig({ transport })
    const seen: unknown[] = []
    bus.on('dead-lettered', ({ reason }) => seen.push(reason))
    bus.subscribe(Old, AT_LEAST_ONCE, { placed: ({ n }) => seen.push(n) })
    await bus.start()
    await bus.publish(New.events.paid, { key: 'a', n: 1 })
    await bus.publish(New.events.placed, { key: 'a', n: 2 })
    await settle()
    expect(seen).toEqual(expected)
  })
})

describe('a JavaScript caller is refused', () => {
  const loose = (value: unknown) => value as never
  const handlers = { placed: broken, paid: broken }

  it.each<[string, (bus: ReturnType<typeof rig>['bus']) => unknown, RegExp]>([
    ['publishing the whole channel', (bus) => bus.publish(New, loose({})), /whole channel "orders"/],
    ['sending a type of event', (bus) => bus.send(loose(New.events.paid), {}), /Use publish/],
    ['subscribing to one type', (bus) => bus.subscribe(loose(New.events.paid), AT_LEAST_ONCE, broken), /one type/],
    ["purging one type's letters", (bus) => bus.deadLetters(loose(New.events.paid)), /one type/],
    ['rewinding one type', (bus) => bus.rewind(loose(New.events.paid), { to: 'beginning' }), /one type/],
    ['a missing handler', (bus) => bus.subscribe(New, AT_LEAST_ONCE, loose({ placed: broken })), /paid: expected a/],
    ['a handler too many', (bus) => bus.subscribe(Old, AT_LEAST_ONCE, loose(handlers)), /"paid"/],
    ['one handler for all', (bus) => bus.subscribe(New, AT_LEAST_ONCE, loose(broken)), /handlers of the channel/],
    ['a channel of no types', () => channel('c', { events: {} }), /at least one type/],
    ['a channel of both kinds', () => channel('c', loose({ events: { placed }, commands: { placed } })), /events or/],
    ['an id for all types', () => channel('c', loose({ events: { placed }, id: orderBy })), /belongs to each type/],
    ['a key for one type', () => channel('c', loose({ events: { placed: { ...placed, orderBy } } })), /orderBy/],
    [
      'two types of one name',
      () => channel('c', { events: { placed, paid: { ...paid, type: 'c.placed' } } }),
      /already/,
    ],
    ['a reserved typeHeader', () => channel('c', { events: { placed }, typeHeader: 'ce_type' }), /reserved/],
  ])('%s', async (_, act, text) => {
    const { bus } = rig()
    if (/publish|sending|rewinding/.test(_)) await bus.start()
    expect((await refusal(() => act(bus))).message).toMatch(text)
  })
})
