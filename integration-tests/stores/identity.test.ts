import { Redis } from 'ioredis'
import { describe, expect, it, onTestFinished } from 'vitest'
import { command, event, type Bus, type Contract, type Transport } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { redisDedupe } from 'waybill/redis'
import { channelOf, ignore, systemClock, type Message } from '@waybill/core/internal'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { until } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Charged, ONE_TRY, poolOn } from './bank.js'

const urls = await need('postgres', 'redis')

const Sale = command('bank.sale', { schema: z.object({ till: z.string() }) })

type Foreign = Pick<Message, 'id' | 'source'> & { type?: string }

/** Sends as another producer would, one after another. */
async function sendForeign(transport: Transport, contract: Contract, namespace: string, ...messages: Foreign[]) {
  const life = new AbortController()
  const context = {
    service: 'foreign',
    logger: silentLogger,
    clock: systemClock,
    signal: life.signal,
    lost: ignore,
    report: ignore,
  }
  const connection = await transport.connect(context)
  for (const attributes of messages) {
    const bytes = Buffer.from(JSON.stringify({ till: attributes.source }))
    const message = { type: contract.name, sentAt: Date.now(), headers: {}, ...attributes, body: bytes }
    await connection.send(channelOf(contract, namespace), [message])
  }
  await connection.close()
  life.abort()
}

const TILLS = [
  { id: '1', source: '/tills/a' },
  { id: '1', source: '/tills/b' },
  { id: '1', source: 'till-c', type: 'com.shop.sale' },
  { id: '1', source: 'till-d', type: 'com.shop.sale' },
]

async function outcomes(bus: Bus, count: number, act: () => unknown) {
  const [processed, duplicates] = [reports('processed', bus), reports('duplicate', bus)]
  await act()
  await until(`${count} outcomes`, () => processed.length + duplicates.length >= count)
  return { processed: processed.length, duplicates: duplicates.length }
}

describe.each(bothDatabases(urls?.postgres))('the inbox on %s', (_, open) => {
  it('knows a foreign CloudEvent by source and id, and one of its own by the id alone', async () => {
    const bank = await open()
    const tills: string[] = []
    const bus = bank.busWithStore()
    bus.handle(Sale, ONE_TRY, ({ till }) => tills.push(till))
    const senders = ['shop', 'urn:shop/2'].map((service) => bank.bus({ service }))
    await Promise.all([bus, ...senders].map((each) => each.start()))
    const counts = await outcomes(bus, 10, async () => {
      await sendForeign(bank.transport, Sale, bank.namespace, ...TILLS, ...TILLS)
      for (const sender of senders) await sender.send(Sale, { till: 'own' }, { id: '1' })
    })
    expect(counts).toEqual({ processed: 5, duplicates: 5 })
    expect(tills.sort()).toEqual([...TILLS.map(({ source }) => source), 'own'].sort())
  })

  it("takes the contract's type and a plain source for foreign on an existing resource, and its own for its own", async () => {
    const bank = await open()
    const Adopted = command(Sale.name, {
      schema: Sale.schema,
      existing: { ...kafkaTopic('sales'), transport: 'memory' },
    })
    const bus = bank.busWithStore()
    bus.handle(Adopted, ONE_TRY, ignore)
    const senders = ['shop', 'web'].map((service) => bank.bus({ service }))
    await Promise.all([bus, ...senders].map((each) => each.start()))
    const foreign = ['till-a', 'till-b'].map((source) => ({ id: '1', source }))
    expect(await outcomes(bus, 2, () => sendForeign(bank.transport, Adopted, bank.namespace, ...foreign))).toEqual({
      processed: 2,
      duplicates: 0,
    })
    const own = () => Promise.all(senders.map((sender) => sender.send(Adopted, { till: 'own' }, { id: '2' })))
    expect(await outcomes(bus, 2, own)).toEqual({ processed: 1, duplicates: 1 })
  })

  it("lets a row of the first release match any source, and does not prolong that row's life", async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    bus.handle(Sale, ONE_TRY, ignore)
    await bus.start()
    const inbox = `${bank.schema}.waybill_inbox`
    await bank.rows(`insert into ${inbox} values ($1, $2, '1', now() + interval '1 hour')`, [
      bank.namespace,
      channelOf(Sale, bank.namespace).name,
    ])
    const counts = await outcomes(bus, 4, () => sendForeign(bank.transport, Sale, bank.namespace, ...TILLS))
    expect(counts).toEqual({ processed: 0, duplicates: 4 })
    expect(await bank.rows(`select expires_at <= now() + interval '1 hour' as kept from ${inbox}`)).toEqual([
      { kept: true },
    ])
  })

  it('gives the follow-ups of two sources with one id different ids', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    bus.handle(Sale, ONE_TRY, (_, ctx) => ctx.publish(Charged, { n: 1 }))
    bus.subscribe(Charged, ONE_TRY, ignore)
    await bus.start()
    const counts = await outcomes(bus, 8, () => sendForeign(bank.transport, Sale, bank.namespace, ...TILLS))
    expect(counts).toEqual({ processed: 8, duplicates: 0 })
  })

  /** Ages the inbox by so many days, and lets a bus with the default store and no handler clean it up. */
  async function idsAfter(bank: Bank, days: number) {
    const inbox = `${bank.schema}.waybill_inbox`
    const earlier = (column: string) => `${column} = ${column} - interval '${days} days'`
    await bank.rows(`update ${inbox} set ${earlier('expires_at')}, ${earlier('seen_at')}`)
    await bank.rows(`insert into ${inbox} values ('', 'other', 'expired', now() - interval '1 day')`)
    const cleaner = bank.busWithStore({}, { service: 'cleaner' })
    await cleaner.start()
    await until(
      'the cleaning',
      async () => (await bank.rows(`select from ${inbox} where expires_at < now()`)).length === 0,
    )
    await cleaner.stop()
    return bank.count('inbox')
  }

  const DAY_MS = 86_400_000
  const Kept = event(Charged.name, { schema: Charged.schema, retentionMs: 90 * DAY_MS })

  async function handleOnce(bank: Bank, contract: typeof Charged, store = {}, transport = bank.transport) {
    const bus = bank.busWithStore(store, { transport })
    const control = bus.subscribe(contract, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    await outcomes(bus, 1, () => bus.publish(contract, { n: 1 }))
    return { bus, control }
  }

  it.each([{}, { inboxRetentionMs: 1 }])('skips what a rewind brings back on day 89 of 90, with %j', async (store) => {
    const bank = await open()
    const { bus, control } = await handleOnce(bank, Kept, store)
    control.pause()
    await control.drained()
    expect(await idsAfter(bank, 89)).toBe(1)
    await bus.rewind(Kept, { to: 'beginning' })
    expect(await outcomes(bus, 1, () => control.resume())).toEqual({ processed: 0, duplicates: 1 })
    expect([await idsAfter(bank, 179), await idsAfter(bank, 2)]).toEqual([1, 0])
  })

  it('keeps the ids that it already has for longer when retentionMs grows', async () => {
    const bank = await open()
    await (await handleOnce(bank, Charged)).bus.stop()
    const next = bank.busWithStore()
    next.subscribe(Kept, ONE_TRY, ignore)
    await next.start()
    await next.stop()
    expect([await idsAfter(bank, 89), await idsAfter(bank, 92)]).toEqual([1, 0])
  })

  it('keeps ids for as long as the broker really keeps events', async () => {
    const bank = await open()
    const connect: Transport['connect'] = async (context) => ({
      ...(await bank.transport.connect(context)),
      replayWindowMs: () => Promise.resolve(Infinity),
    })
    await handleOnce(bank, Charged, {}, { ...bank.transport, connect })
    expect(await idsAfter(bank, 10_000)).toBe(1)
  })

  it('skips a dead letter that is redriven years after another copy was handled', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    let broken = false
    bus.handle(Sale, ONE_TRY, () => (broken ? Promise.reject(new Error('declined')) : undefined))
    const letters = reports('dead-lettered', bus)
    await bus.start()
    const send = (...messages: Foreign[]) => sendForeign(bank.transport, Sale, bank.namespace, ...messages)
    await outcomes(bus, 1, () => send({ id: 'never failed', source: '/tills/a' }))
    broken = true
    await send(...TILLS)
    await until('the dead letters', () => letters.length === TILLS.length)
    broken = false
    await outcomes(bus, TILLS.length, () => send(...TILLS))
    expect(await idsAfter(bank, 1000)).toBe(TILLS.length)
    const counts = await outcomes(bus, TILLS.length, () => bus.deadLetters(Sale).redrive())
    expect(counts).toEqual({ processed: 0, duplicates: TILLS.length })
  })

  it('forgets an id after inboxRetentionMs, once its channel cannot bring it back', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ inboxRetentionMs: 20 * DAY_MS })
    bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    await outcomes(bus, 1, () => bus.send(Charge, { n: 1 }))
    expect([await idsAfter(bank, 19), await idsAfter(bank, 2)]).toEqual([1, 0])
    await outcomes(bus, 1, () => bus.send(Charge, { n: 1 }))
    expect(await bank.bookings()).toEqual([1, 1])
  })
})

if (urls) {
  it('has dedupe know a foreign CloudEvent by source and id', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const client = new Redis(urls.redis)
    onTestFinished(() => client.disconnect())
    const bus = bank.bus()
    const dedupe = redisDedupe(client, { ttlMs: 120_000, timeoutMs: 20_000 })
    bus.handle(Sale, { delivery: 'at-least-once', dedupe }, ignore)
    await bus.start()
    const counts = await outcomes(bus, 8, () => sendForeign(bank.transport, Sale, bank.namespace, ...TILLS, ...TILLS))
    expect(counts).toEqual({ processed: 4, duplicates: 4 })
  })
}
