import { PGlite } from '@electric-sql/pglite'
import { applicationOf } from '@waybill/core/operating'
import { afterEach, expect, it, vi } from 'vitest'
import { createBus, type Bus, type BusOptions, type TransactionalBus } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import type { ConnectionContext, Transport } from 'waybill/transport'
import { problemsOf } from '../support/fixture.js'
import { AT_LEAST_ONCE, Happened, ONE, Plain } from './rig.js'

const logger = { debug() {}, info() {}, warn() {}, error() {} }
const buses: Bus[] = []
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000 })

afterEach(() => Promise.all(buses.splice(0).map((bus) => bus.stop())))

/** `Plain` goes over `commands`, and `Happened` over `events`. */
function routedBus(commands: Transport, events: Transport, options: Partial<BusOptions> = {}): Bus {
  const routes = [{ contracts: [Happened], transport: events }]
  const bus = createBus({ service: 'routed', transport: commands, routes, logger, ...options })
  buses.push(bus)
  return bus
}

/** What arrives of `Happened` on one transport alone. */
async function listenOn(transport: Transport): Promise<unknown[]> {
  const seen: unknown[] = []
  const bus = createBus({ service: 'listener', transport, logger })
  buses.push(bus)
  bus.subscribe(Happened, AT_LEAST_ONCE, (payload) => seen.push(payload))
  await bus.start()
  return seen
}

it('sends, handles and dead-letters each contract on the transport of its route', async () => {
  const [commands, events] = [memory(), memory()]
  const [onCommands, onEvents] = [await listenOn(commands), await listenOn(events)]
  const bus = routedBus(commands, events)
  bus.handle(Plain, AT_LEAST_ONCE, (payload, ctx) => ctx.publish(Happened, payload))
  bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, () => Promise.reject(new Error('no')))
  await bus.start()
  await bus.send(Plain, ONE)

  await eventually(async () =>
    expect((await bus.stats()).subscriptions).toMatchObject([{ deadLetters: 0 }, { deadLetters: 1 }]),
  )
  await eventually(() => expect(onEvents).toEqual([ONE]))
  expect(await bus.deadLetters(Happened).purge()).toBe(1)
  expect(onCommands).toEqual([])
})

it("relays an outbox row to the transport of its route, and to no other of the bus's", async () => {
  const database = await PGlite.create()
  const [commands, events] = [memory(), memory()]
  const [onCommands, onEvents] = [await listenOn(commands), await listenOn(events)]
  const bus = routedBus(commands, events, { store: postgresStore(database) }) as TransactionalBus<unknown>
  bus.handle(Plain, { delivery: 'effectively-once' }, (payload, ctx) => ctx.publish(Happened, payload))
  await bus.start()
  await database.transaction((tx) => bus.send(Plain, ONE, { tx }))

  await eventually(() => expect(onEvents).toEqual([ONE]))
  await eventually(async () => expect((await bus.stats()).store).toMatchObject({ inbox: 1, outboxBacklog: 0 }))
  expect(onCommands).toEqual([])
  await bus.stop()
  await database.close()
})

it("judges each contract by the capabilities of its own route's transport", async () => {
  const events = memory()
  const withoutReplay = { ...events, name: 'Other', capabilities: { ...events.capabilities, replay: false } }
  const [refused, accepted] = [routedBus(memory(), withoutReplay), routedBus(withoutReplay, memory())]
  for (const bus of [refused, accepted]) bus.subscribe(Happened, { ...AT_LEAST_ONCE, from: 'beginning' }, () => {})

  await expect(refused.start()).rejects.toThrow('Other does not keep an event')
  await expect(accepted.start()).resolves.toBeUndefined()
})

it('creates the topology of every route for a bus that may not', async () => {
  const bus = routedBus(memory(), memory(), { provision: false })
  bus.handle(Plain, AT_LEAST_ONCE, () => {})
  bus.subscribe(Happened, AT_LEAST_ONCE, () => {})
  await expect(bus.start()).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })

  const operator = await applicationOf(bus)?.connect()
  await operator?.apply(() => {})
  await operator?.close()
  await expect(bus.start()).resolves.toBeUndefined()
})

it('refuses a contract that is in two routes', () => {
  const routes = [memory(), memory()].map((transport) => ({ contracts: [Happened], transport }))
  expect(() => routedBus(memory(), memory(), { routes })).toThrow('"happened" is in two routes')
})

/** A memory broker that a test can take away and bring back. */
function unreliable(): { transport: Transport; setDown: (down: boolean) => void } {
  const base = memory()
  const contexts: ConnectionContext[] = []
  let isDown = false
  const connect: Transport['connect'] = (context) => {
    contexts.push(context)
    return isDown ? Promise.reject(new Error('refused')) : base.connect(context)
  }
  function setDown(down: boolean): void {
    isDown = down
    if (down) for (const context of contexts.splice(0)) context.lost(new Error('reset'))
  }
  return { transport: { ...base, connect }, setDown }
}

it.each([
  ['the default broker', 'at start()'],
  ['the default broker', 'later'],
  ["a route's broker", 'at start()'],
  ["a route's broker", 'later'],
])('an outage of %s, %s, stops only its own contracts, shows in health(), and ends', async (which, when) => {
  const [{ transport: failing, setDown }, working] = [unreliable(), memory()]
  const options = { sendBuffer: { messages: 1 } }
  const onDefault = which === 'the default broker'
  const bus = onDefault ? routedBus(failing, working, options) : routedBus(working, failing, options)
  const seen: number[] = []
  bus.handle(Plain, AT_LEAST_ONCE, ({ n }) => seen.push(n))
  bus.subscribe(Happened, AT_LEAST_ONCE, ({ n }) => seen.push(n))
  const send = (n: number) => bus.send(Plain, { ...ONE, n })
  const publish = (n: number) => bus.publish(Happened, { ...ONE, n })
  const [toFailing, toWorking] = onDefault ? [send, publish] : [publish, send]
  setDown(when === 'at start()')
  await bus.start()
  setDown(true)

  const waiting = toFailing(1)
  await expect(toFailing(2)).rejects.toMatchObject({ code: 'SEND_BUFFER_FULL' })
  await toWorking(3)
  await eventually(() => expect(seen).toEqual([3]))
  await eventually(() => expect(problemsOf(bus)).toContain(failing.address))
  expect(problemsOf(bus)).not.toContain(working.address)

  setDown(false)
  await waiting
  await eventually(() => expect([seen, bus.health().status]).toEqual([[3, 1], 'healthy']))
})

it('does not start if no broker can be reached', async () => {
  const [commands, events] = [unreliable(), unreliable()]
  for (const { setDown } of [commands, events]) setDown(true)
  await expect(routedBus(commands.transport, events.transport).start()).rejects.toMatchObject({
    code: 'BROKER_UNREACHABLE',
  })
})
