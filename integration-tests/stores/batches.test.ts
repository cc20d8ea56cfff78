import { describe, expect, it } from 'vitest'
import { channel, command, PermanentError, type BatchItem, type SubscriptionControl } from 'waybill'
import { z } from 'zod'
import { deadLettersOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { changed } from '../support/transports.js'
import { eventually, gate, untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Charged, Entry, ONE_TRY, poolOn, type Sql } from './bank.js'

const urls = await need('postgres')

/** A batch leaves only when it is full. */
const batchOf = (size: number) => ({ ...ONE_TRY, size, maxWaitMs: 600_000 })

async function bookAll(bank: Bank, items: readonly BatchItem<{ n: number }>[], tx: Sql) {
  const numbers = items.map(({ payload }) => payload.n)
  await tx.query(`insert into ${bank.schema}.bookings select unnest($1::int[])`, [numbers])
}

describe.each(bothDatabases(urls?.postgres))('effectively-once batches on %s', (_, open) => {
  it('commit all writes, ids and sends in one transaction, and skip copies within a batch and from before', async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    const [acknowledged, duplicates] = [reports('acknowledged', bus), reports('duplicate', bus)]
    bus.handleBatch(Charge, batchOf(4), async (items, { tx }) => {
      await bookAll(bank, items, tx)
      for (const { payload, ctx } of items) await ctx.publish(Charged, payload)
    })
    await bus.start()
    for (const [round, numbers] of [
      [1, 2, 1, 3],
      [3, 4, 2, 5],
      [1, 2, 3, 4],
    ].entries()) {
      await Promise.all(numbers.map((n) => bus.send(Charge, { n })))
      await untilCount('acknowledgements', acknowledged, 4 * (round + 1))
    }
    expect([await bank.bookings(), duplicates.length]).toEqual([[1, 2, 3, 4, 5], 7])
    expect(await bank.rows(`select distinct xmin::text from ${bank.schema}.bookings`)).toHaveLength(2)
    await eventually(() => expect(receipts.sort()).toEqual([1, 2, 3, 4, 5]))
  })

  type Failing = (bank: Bank, items: readonly BatchItem<{ n: number }>[], tx: Sql) => Promise<unknown>
  it.each<[string, Failing]>([
    [
      'fails an item',
      (bank, items, tx) => {
        items.find(({ payload }) => payload.n === 3)?.fail(new PermanentError('three'))
        return bookAll(bank, items, tx)
      },
    ],
    [
      'throws',
      async (bank, items, tx) => {
        await bookAll(bank, items, tx)
        if (items.some(({ payload }) => payload.n === 3)) throw new Error('three')
      },
    ],
    [
      'fails each item whose statement fails, as all do after the first',
      async (bank, items, tx) => {
        for (const { payload, fail } of items)
          await tx.query(`insert into ${bank.schema}.bookings values (nullif($1, 3))`, [payload.n]).catch(fail)
      },
    ],
    [
      'hides a failed statement',
      async (bank, items, tx) => {
        await bookAll(bank, items, tx)
        if (items.some(({ payload }) => payload.n === 3)) await tx.query('select 1/0').catch(() => 0)
      },
    ],
    [
      'leaves a send to fail',
      (bank, items, tx) => {
        for (const { payload, ctx } of items) if (payload.n === 3) void ctx.publish(Charged, { n: 0.5 })
        return bookAll(bank, items, tx)
      },
    ],
  ])('charge only that item, and commit the others once, if the handler %s', async (_, handle) => {
    const bank = await open()
    const bus = bank.busWithStore()
    const acknowledged = reports('acknowledged', bus)
    bus.handleBatch(Charge, batchOf(8), (items, { tx }) => handle(bank, items, tx))
    await bus.start()
    await Promise.all(range(8).map((n) => bus.send(Charge, { n })))
    await untilCount('acknowledgements', acknowledged, 8)
    expect(await bank.bookings()).toEqual([0, 1, 2, 4, 5, 6, 7])
    expect(await deadLettersOf(bus, Charge)).toMatchObject([{ id: 'charge-3', attempts: 1 }])
    expect(await bank.count('inbox')).toBe(7)
  })

  it('do not take a copy for a duplicate of one that was rolled back, nor claim the id of an invalid message', async () => {
    const bank = await open()
    const Loose = command(Charge.name, { schema: z.unknown() })
    const bus = bank.busWithStore()
    const acknowledged = reports('acknowledged', bus)
    bus.handleBatch(Charge, batchOf(3), (items, { tx }) => bookAll(bank, items, tx))
    await bus.start()
    await Promise.all(['one', 1, 2].map((n) => bus.send(Loose, { n }, { id: n === 2 ? 'two' : 'one' })))
    await untilCount('acknowledgements', acknowledged, 3)
    expect(await bank.bookings()).toEqual([1, 2])
  })

  it("commit a key's messages in order, and none behind one that waits for its retry", async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const atRetry: number[][] = []
    const processed = reports('processed', bus)
    const options = { ...batchOf(6), maxWaitMs: 50, retry: { attempts: 2, delayMs: 1 } }
    const control: SubscriptionControl = bus.handleBatch(Entry, options, async (items, { tx }) => {
      for (const { payload, ctx, fail } of items) {
        if (payload.n === 2 && ctx.attempt === 1) fail(new Error('not yet'))
        if (payload.n === 2 && ctx.attempt === 2) {
          const { rows } = await tx.query(`select n from ${bank.schema}.bookings order by n`)
          atRetry.push((rows as { n: number }[]).map(({ n }) => n))
        }
      }
      await bookAll(bank, items, tx)
    })
    control.pause()
    await bus.start()
    await Promise.all(range(6).map((n) => bus.send(Entry, { account: 'a', n }, { id: String(n) })))
    control.resume()
    await untilCount('successes', processed, 6)
    expect([atRetry, processed.map(({ id }) => Number(id)), await bank.bookings()]).toEqual([
      [[0, 1]],
      range(6),
      range(6),
    ])
  })

  it("tell other producers' messages with one id apart by their sources", async () => {
    const bank = await open()
    const transport = changed(bank.transport, (real) => ({
      send: (channel, batch) =>
        real.send(
          channel,
          batch.map((each) => ({ ...each, id: 'one', source: `/tills/${each.id}` })),
        ),
    }))
    const bus = bank.busWithStore({}, { transport })
    const acknowledged = reports('acknowledged', bus)
    bus.handleBatch(Charge, batchOf(3), (items, { tx }) => bookAll(bank, items, tx))
    await bus.start()
    for (const n of [1, 2, 2, 1, 2, 3]) await bus.send(Charge, { n })
    await untilCount('acknowledgements', acknowledged, 6)
    expect(await bank.bookings()).toEqual([1, 2, 3])
  })

  it('tell two types of a channel with one id apart, as single handlers do', async () => {
    const bank = await open()
    const type = { schema: z.object({ n: z.int() }), id: () => 'order-1' }
    const Orders = channel('orders', { events: { placed: type, paid: type } })
    const bus = bank.busWithStore()
    const acknowledged = reports('acknowledged', bus)
    const book = ({ n }: { n: number }, { tx }: { tx: Sql }) => bank.book(tx, 10 * n)
    bus.subscribeBatch(Orders, batchOf(3), (items, { tx }) => bookAll(bank, items, tx))
    bus.subscribe(Orders, { ...ONE_TRY, group: 'single' }, { placed: book, paid: book })
    await bus.start()
    await bus.publish(Orders.events.placed, { n: 1 })
    for (const n of [2, 2]) await bus.publish(Orders.events.paid, { n })
    await untilCount('acknowledgements', acknowledged, 6)
    expect(await bank.bookings()).toEqual([1, 2, 10, 20])
  })
})

if (urls) {
  it.each(['read committed', 'serializable'])(
    'runs each id once when batches overlap at %s, and uses no attempt',
    async (level) => {
      const options = `-c default_transaction_isolation=${level.replace(' ', '\\ ')}`
      const bank = await Bank.on(poolOn(urls.postgres, { options }))
      const bus = bank.busWithStore()
      const [acknowledged, dead] = [reports('acknowledged', bus), reports('dead-lettered', bus)]
      const [entered, finish] = [gate(), gate()]
      bus.handleBatch(Charge, { ...batchOf(50), maxWaitMs: 100, concurrency: 4 }, async (items, { tx }) => {
        await bookAll(bank, items, tx)
        entered.open()
        await finish.opened
      })
      await bus.start()
      await Promise.all(range(50).map((n) => bus.send(Charge, { n })))
      await entered.opened
      await Promise.all(range(100).map((n) => bus.send(Charge, { n: 99 - n })))
      const waiting = `select 1 from pg_stat_activity where wait_event_type = 'Lock' and query like '%${bank.schema}".waybill_claim%'`
      await eventually(async () => expect(await bank.rows(waiting)).not.toEqual([]))
      finish.open()
      await untilCount('acknowledgements', acknowledged, 150)
      expect([await bank.bookings(), dead]).toEqual([range(100), []])
    },
  )

  it('ends the statement of a batch that has timed out, so that its locks fail no other item', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const time = new SkippableClock()
    const bus = bank.busWithStore({}, { transport: time.on(bank.transport) })
    let hangs = true
    bus.handleBatch(Charge, { ...batchOf(3), timeoutMs: 3_600_000 }, async (items, { tx }) => {
      await tx.query(`lock table ${bank.schema}.bookings`)
      await bookAll(bank, items, tx)
      if (hangs) await tx.query(`select pg_sleep(300) as ${bank.schema}`)
    })
    await bus.start()
    await Promise.all(range(3).map((n) => bus.send(Charge, { n })))
    const sleeping = `select 1 from pg_stat_activity where wait_event = 'PgSleep' and query like '%${bank.schema}'`
    await eventually(async () => expect(await bank.rows(sleeping)).toHaveLength(1))
    hangs = false
    time.skip(3_600_000)
    await eventually(async () => expect(await bank.rows(sleeping)).toEqual([]))
    await eventually(async () => expect(await bank.bookings()).toEqual([0, 1, 2]))
  })

  it("claims the largest batch without a lock for each id, and gives the handler the database's lock timeout", async () => {
    const bank = await Bank.on(poolOn(urls.postgres, { options: '-c lock_timeout=77s' }))
    const bus = bank.busWithStore()
    const seen: unknown[] = []
    bus.handleBatch(Charge, batchOf(10_000), async (items, { tx }) => {
      const locks = 'select count(*) < 100 from pg_locks where pid = pg_backend_pid()'
      seen.push(
        items.length,
        ...(await tx.query(`select current_setting('lock_timeout') as timeout, (${locks}) as few`)).rows,
      )
    })
    await bus.start()
    await Promise.all(range(10_000).map((n) => bus.send(Charge, { n })))
    await eventually(() => expect(seen).toEqual([10_000, { timeout: '77s', few: true }]))
  })
}
