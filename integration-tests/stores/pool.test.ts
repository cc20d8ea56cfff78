import pg from 'pg'
import { describe, expect, it } from 'vitest'
import { postgresStore } from 'waybill/postgres'
import { deadLettersOf, problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { gate, quiet, until, untilCount } from '../support/wait.js'
import { Bank, Charge, Charged, ONE_TRY, poolOn } from './bank.js'

const urls = await need('postgres')

it('refuses a pg Client, and a schema that could not stand in SQL', () => {
  // @ts-expect-error A client has one connection, which handlers cannot share.
  expect(() => postgresStore(new pg.Client())).toThrow(/a pg Pool \(not a Client\)/)
  expect(() => postgresStore(new pg.Pool(), { schema: 'a"; drop' })).toThrow(/lower-case/)
})

if (urls) {
  describe('the inbox on a pool', () => {
    /** Makes every commit that has written to `bookings` wait, until the function that it returns is called. */
    async function holdCommits(bank: Bank) {
      const { schema } = bank
      await bank.rows(`
        create function ${schema}.hold() returns trigger language plpgsql
          as $$begin perform pg_advisory_xact_lock(hashtext('${schema}')); return null; end$$;
        create constraint trigger hold after insert on ${schema}.bookings initially deferred
          for each row execute function ${schema}.hold()`)
      const holder = poolOn(urls?.postgres ?? '', { max: 1, idleTimeoutMillis: 0 })
      await holder.query('select pg_advisory_lock(hashtext($1))', [schema])
      return () => holder.query('select pg_advisory_unlock_all()')
    }

    it('shows nothing and acknowledges nothing until the commit is through', async () => {
      const bank = await Bank.on(poolOn(urls.postgres))
      const receipts = await bank.receipts()
      const release = await holdCommits(bank)
      const bus = bank.busWithStore()
      const [processed, acknowledged] = [reports('processed', bus), reports('acknowledged', bus)]
      const returned = gate()
      bus.handle(Charge, ONE_TRY, async ({ n }, ctx) => {
        await bank.book(ctx.tx, n)
        await ctx.publish(Charged, { n })
        returned.open()
      })
      await bus.start()
      await bus.send(Charge, { n: 1 })
      await returned.opened
      await quiet()
      expect([processed, acknowledged, receipts, await bank.bookings(), await bank.count('inbox')]).toEqual([
        [],
        [],
        [],
        [],
        0,
      ])

      await release()
      await untilCount('acknowledgements', acknowledged, 1)
      await untilCount('receipts', receipts, 1)
      expect(await bank.bookings()).toEqual([1])
    })

    it('does not call a commit failed whose answer came too late', async () => {
      const bank = await Bank.on(poolOn(urls.postgres))
      const release = await holdCommits(bank)
      const time = new SkippableClock()
      const database = poolOn(urls.postgres, { application_name: bank.schema })
      const bus = bank.busWithStore({ timeoutMs: 60_000 }, { database, transport: time.on(bank.transport) })
      const [duplicates, acknowledged] = [reports('duplicate', bus), reports('acknowledged', bus)]
      bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
      await bus.start()
      await bus.send(Charge, { n: 1 })
      const held = `select from pg_stat_activity where application_name = $1 and wait_event = 'advisory'`
      await until('the commit to wait', async () => (await bank.rows(held, [bank.schema])).length > 0)
      // Skip just past the store's timeout, so that only the commit times out.
      time.skip(60_000)
      await release()
      await untilCount('acknowledgements', acknowledged, 1)
      expect([await bank.bookings(), duplicates.length, await deadLettersOf(bus, Charge)]).toEqual([[1], 1, []])
    })

    it('leaves no connection or lock behind when a handler times out inside a statement', async () => {
      const bank = await Bank.on(poolOn(urls.postgres))
      const database = poolOn(urls.postgres, { max: 1, application_name: bank.schema })
      const bus = bank.busWithStore({}, { database })
      const dead = reports('dead-lettered', bus)
      bus.handle(Charge, { ...ONE_TRY, timeoutMs: 500, graceMs: 500 }, async ({ n }, { tx }) => {
        await bank.book(tx, n)
        await tx.query('select pg_sleep(600)')
      })
      await bus.start()
      await bus.send(Charge, { n: 1 })
      await untilCount('dead letters', dead, 1)
      await bus.stop()

      const busy = `select from pg_stat_activity where application_name = $1 and state <> 'idle'`
      await until('the server to end the statement', async () => (await bank.rows(busy, [bank.schema])).length === 0)
      expect([database.totalCount - database.idleCount, await bank.bookings()]).toEqual([0, []])
    })

    it('returns its connections with their settings as they were', async () => {
      const database = poolOn(urls.postgres, { max: 1 })
      const bank = await Bank.on(database)
      const bus = bank.busWithStore()
      const acknowledged = reports('acknowledged', bus)
      bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => tx.query(`select 1 / ${n}`))
      await bus.start()
      for (const n of [0, 1]) await bus.send(Charge, { n })
      await untilCount('acknowledgements', acknowledged, 2)
      expect(await bank.rows('show statement_timeout')).toEqual([{ statement_timeout: '0' }])
    })

    it.each(['handle', 'handleBatch'])(
      'leaves no backend of %s waiting for ever behind a lock on the inbox',
      async (method) => {
        const bank = await Bank.on(poolOn(urls.postgres))
        const bus = bank.busWithStore()
        const processed = reports('processed', bus)
        // `timeoutMs` sets the server's lock timeout. The handler itself returns at once, and cannot time out.
        const options = { ...ONE_TRY, timeoutMs: 1000, graceMs: 0 }
        if (method === 'handle') bus.handle(Charge, options, () => undefined)
        else bus.handleBatch(Charge, options, () => undefined)
        await bus.start()
        await bank.transaction(async (tx) => {
          await tx.query(`lock table ${bank.schema}.waybill_inbox`)
          await Promise.all([1, 2].map((n) => bus.send(Charge, { n })))
          await until("the server's own refusal", () => problemsOf(bus).includes('lock timeout'))
        })
        await untilCount('successes', processed, 2)
      },
    )

    it.each([1, 2, 4])('handles 32 at once on a pool of %i, while the relay keeps sending', async (max) => {
      const bank = await Bank.on(poolOn(urls.postgres, { max }))
      const receipts = await bank.receipts()
      const buses = [bank.busWithStore(), bank.busWithStore()] as const
      const processed = reports('processed', ...buses)
      let relayedMeanwhile = 0
      for (const bus of buses) {
        bus.handle(Charge, { ...ONE_TRY, concurrency: 16 }, async ({ n }, ctx) => {
          await bank.book(ctx.tx, n)
          await ctx.publish(Charged, { n })
          // On a pool of one, all take turns. A connection of the relay's own may be slower than all the handlers.
          if (max > 1 && n === 50) await untilCount('receipts', receipts, 1)
          relayedMeanwhile = receipts.length
        })
        await bus.start()
      }
      await Promise.all(range(100).map((n) => buses[0].send(Charge, { n })))
      await untilCount('successes', processed, 100)
      await until('every receipt', () => new Set(receipts).size === 100)
      expect(await bank.bookings()).toEqual(range(100))
      expect(relayedMeanwhile).toBeGreaterThan(0)
    })

    it.each([2, 4])(
      'leaves the relay and the application a connection of %i while every handler hangs',
      async (max) => {
        const bank = await Bank.on(poolOn(urls.postgres, { max }))
        const receipts = await bank.receipts()
        const bus = bank.busWithStore()
        const received = reports('received', bus)
        const hang = gate()
        bus.handle(Charge, { ...ONE_TRY, concurrency: 16 }, () => hang.opened)
        await bus.start()
        await Promise.all(range(16).map((n) => bus.send(Charge, { n })))
        await untilCount('deliveries', received, 16)
        await bank.transaction((tx) => bus.publish(Charged, { n: 1 }, { tx }))
        await untilCount('receipts', receipts, 1)
        hang.open()
      },
    )

    it.each(['repeatable\\ read', 'serializable'])(
      'gives copies one effect under a default isolation of %s',
      async (level) => {
        const bank = await Bank.on(poolOn(urls.postgres, { options: `-c default_transaction_isolation=${level}` }))
        const receipts = await bank.receipts()
        const buses = [bank.busWithStore(), bank.busWithStore()] as const
        const acknowledged = reports('acknowledged', ...buses)
        const retrying = reports('retrying', ...buses)
        for (const bus of buses) {
          bus.handle(Charge, { ...ONE_TRY, retry: { attempts: 20, delayMs: 5 } }, async ({ n }, ctx) => {
            await bank.book(ctx.tx, n)
            await ctx.publish(Charged, { n })
          })
          await bus.start()
        }
        await Promise.all(range(120).map((n) => buses[0].send(Charge, { n: Math.floor(n / 3) })))
        await until('every copy', () => acknowledged.length - retrying.length === 120)
        await until('every receipt', () => new Set(receipts).size === 40)
        expect(await bank.bookings()).toEqual(range(40))
      },
    )
  })
}
