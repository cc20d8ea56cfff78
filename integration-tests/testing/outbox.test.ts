import type { PGlite } from '@electric-sql/pglite'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { setTimeout as realSleep } from 'node:timers/promises'
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest'
import { command, createBus, PermanentError, query } from 'waybill'
import { postgresStore, type PostgresStoreOptions } from 'waybill/postgres'
import { createTestKit, type TestKit } from 'waybill/testing'
import { z } from 'zod'
import { AT_LEAST_ONCE, broken, Happened, lettersOf, ONE, Ordered, Plain, refusal, step } from '../bus/rig.js'
import { emptyPGlite } from '../support/pglite.js'
import { DAY_MS, seeds, silent, stopwatch } from './setup.js'

const ONCE = { delivery: 'effectively-once' } as const
const PATIENT = { patienceMs: 60_000 }

const db = await emptyPGlite()
beforeAll(() => db.exec('create table booked (n int)'))
beforeEach(() => db.exec('truncate booked').then(() => undefined))
afterAll(() => db.close())

/** The same database with the delay of a network, so that nothing of the store is over within one turn of the loop. */
const distant = {
  query: (text: string, values?: unknown[]) => realSleep(2).then(() => db.query(text, values)),
  transaction: ((work) => realSleep(2).then(() => db.transaction(work))) as PGlite['transaction'],
}

function busOn({ transport }: TestKit, database: typeof distant = db, options?: PostgresStoreOptions) {
  const bus = createBus({ service: 'tests', transport, logger: silent, store: postgresStore(database, options) })
  onTestFinished(() => bus.stop())
  return bus
}

const booked = async () => (await db.query<{ n: number }>('select n from booked order by n')).rows.map(({ n }) => n)

it.each([
  ['near', db],
  ['distant', distant],
])('idle follows a chain through the outbox of a %s database, relayed by another bus', async (_, database) => {
  const kit = createTestKit(PATIENT)
  const [bus, relay] = [busOn(kit, database, { relay: false }), busOn(kit, database)]
  const elapsed = stopwatch(kit)
  bus.handle(Plain, ONCE, async ({ key, n }, ctx) => {
    await ctx.tx.query('insert into booked values ($1)', [n])
    await (n < 3 ? ctx.send(Plain, { key, n: n + 1 }) : ctx.publish(Happened, { key, n }))
  })
  await bus.start()
  await relay.start()
  await db.transaction((tx) => bus.send(Plain, ONE, { tx }))
  await kit.idle()
  expect(kit.sent(Happened)).toMatchObject([{ payload: { n: 3 } }])
  expect(await booked()).toEqual([1, 2, 3])
  expect(elapsed()).toBe(0)
})

it('shows nothing that was rolled back, and takes a delay through the outbox', async () => {
  const kit = createTestKit(PATIENT)
  const bus = busOn(kit)
  const elapsed = stopwatch(kit)
  let seenAt: number | undefined
  bus.handle(Plain, ONCE, async (each, ctx) => {
    await ctx.publish(Happened, each, { delayMs: 7 * DAY_MS })
    if (ctx.attempt === 1) broken()
  })
  bus.subscribe(Happened, AT_LEAST_ONCE, () => (seenAt = elapsed()))
  await bus.start()
  await bus.send(Plain, ONE)
  await kit.idle()
  expect(kit.sent(Happened)).toEqual([])
  await kit.drain()
  expect(seenAt).toBe(1000 + 7 * DAY_MS)
})

it('reaches the timeout of a handler that holds the only connection', async () => {
  const kit = createTestKit({ patienceMs: 200 })
  const bus = busOn(kit)
  bus.handle(Plain, { ...ONCE, timeoutMs: 500 }, async (_, ctx) => {
    await ctx.tx.query('insert into booked values ($1)', [ctx.attempt])
    if (ctx.attempt === 1) await once(ctx.signal, 'abort')
  })
  await bus.start()
  await bus.send(Plain, ONE)
  await kit.advance(1500)
  expect(await booked()).toEqual([2])
})

it('is idle while a full channel keeps a row in the outbox, which drain gives up on', async () => {
  const Capped = command('capped', { schema: step, maxMessages: 1 })
  const kit = createTestKit({ ...PATIENT, maxRuns: 10 })
  const bus = busOn(kit)
  const control = bus.handle(Capped, AT_LEAST_ONCE, () => undefined)
  control.pause()
  await bus.start()
  await db.transaction((tx) => Promise.all([bus.send(Capped, ONE, { tx }), bus.send(Capped, ONE, { tx })]))
  await kit.idle()
  expect(kit.sent(Capped)).toHaveLength(1)
  expect((await refusal(kit.drain)).message).toContain('no handler runs')
  control.resume()
  await kit.drain()
  expect(kit.sent(Capped)).toHaveLength(2)
})

it.each([Plain, Ordered])('in hostile mode the inbox of $name absorbs every repeat', async (contract) => {
  const counts = { duplicate: 0, 'lease-lost': 0, 'dead-lettered': 0 }
  for (const seed of seeds(15)) {
    await db.exec('truncate booked')
    const kit = createTestKit({ ...PATIENT, hostile: { seed } })
    const bus = busOn(kit)
    for (const name of ['duplicate', 'lease-lost', 'dead-lettered'] as const) bus.on(name, () => counts[name]++)
    bus.handle(contract, { ...ONCE, retry: { attempts: 1 } }, async (each, ctx) => {
      await ctx.tx.query('insert into booked values ($1)', [each.n])
      await ctx.publish(Happened, each)
    })
    await bus.start()
    for (const n of [1, 2, 3]) await bus.send(contract, { key: 'a', n })
    await kit.idle()
    expect(await booked(), `seed ${seed}`).toEqual([1, 2, 3])
    expect(kit.sent(Happened), `seed ${seed}`).toHaveLength(3)
    await bus.stop()
  }
  expect(counts.duplicate).toBeGreaterThanOrEqual(15)
  expect(counts['lease-lost']).toBeGreaterThan(0)
  expect(counts['dead-lettered']).toBe(0)
})

it('in hostile mode an effectively-once responder charges once, however often it is asked', async () => {
  const Charge = query('charge', { schema: step, reply: z.string() })
  for (const seed of seeds(4)) {
    await db.exec('truncate booked')
    const kit = createTestKit({ ...PATIENT, hostile: { seed } })
    const bus = busOn(kit)
    bus.respond(Charge, ONCE, async ({ n }, { tx }) => {
      await tx.query('insert into booked values ($1)', [n])
      return randomUUID()
    })
    await bus.start()
    const ask = () => bus.request(Charge, ONE, { id: `charge-${seed}` })
    expect(await ask()).toBe(await ask())
    await kit.idle()
    expect(await booked()).toEqual([1])
    await bus.stop()
  }
})

it.each([undefined, { seed: 1 }])('idle runs what a redrive or a purge resumes, with hostile: %j', async (hostile) => {
  const kit = createTestKit({ ...PATIENT, hostile })
  const bus = busOn(kit, distant)
  const elapsed = stopwatch(kit)
  bus.handle(Ordered, { ...ONCE, onDeadLetter: 'park-key' }, async ({ n }, { tx }) => {
    if (n < 0) throw new PermanentError('negative')
    await tx.query('insert into booked values ($1)', [n])
  })
  let parked = 0
  bus.on('parked', () => parked++)
  await bus.start()
  for (const n of [-1, 2, -3, 4]) await bus.send(Ordered, { key: 'a', n })
  await kit.idle()
  expect([await booked(), kit.deadLetters(Ordered)]).toMatchObject([[], [{ payload: { n: -1 } }]])
  expect(parked > 3, 'parked messages come again').toBe(hostile !== undefined)
  expect(await lettersOf(bus, Ordered)).toMatchObject([{ parked: 3 }])
  await bus.deadLetters(Ordered).redrive({ keys: ['a'], repair: () => ONE })
  await kit.idle()
  expect([await booked(), kit.deadLetters(Ordered)]).toMatchObject([[1, 2], [{ payload: { n: -3 } }]])
  await bus.deadLetters(Ordered).purge({ keys: ['a'] })
  await kit.idle()
  expect([await booked(), kit.deadLetters(Ordered), elapsed()]).toEqual([[1, 2, 4], [], 0])
})
