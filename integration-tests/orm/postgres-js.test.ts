import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { postgresStore } from 'waybill/postgres'
import { asPool, sqlOn } from 'waybill/postgres-js'
import { ignore } from '@waybill/core/internal'
import { problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { proxyTo } from '../support/tcp-proxy.js'
import { gate, until, untilCount } from '../support/wait.js'
import { Book, Booked, causesOf, Ledger, ONE_TRY, schemaOn } from './ledger.js'
import { POSTGRES_JS, sqlFor, type Target } from './libraries.js'

const urls = await need('postgres')

if (urls) {
  const { admin, target } = await schemaOn(urls.postgres)

  /** If a connection has leaked, ending the pool hangs and fails the test. */
  function open(version: 3 | 4, options: Parameters<typeof sqlFor>[2] = {}, settings: Partial<Target> = {}) {
    const sql = sqlFor(version, { ...target, ...settings }, options)
    onTestFinished(() => sql.end(), 20_000)
    return { sql, books: new Ledger(admin, target.schema, asPool(sql)) }
  }

  describe.each([3, 4] as const)('postgres.js %i', (version) => {
    it("relays and counts whatever the application's parsers and transforms make of values", async () => {
      const spoiled = { to: 114, from: [16, 17, 114, 701], parse: () => 'spoiled', serialize: undefined as never }
      const { pascal, camel } = POSTGRES_JS[version]
      const { books } = open(version, { types: { spoiled }, transform: version === 4 ? pascal : camel })
      expect(await books.run((ctx) => ctx.publish(Booked, { n: 1 }))).toEqual({ bookings: [], events: [1] })
      expect((await books.app.stats()).store).toMatchObject({ inbox: 1, outboxBacklog: 0, outboxOldestAgeMs: 0 })
    })

    it('has cursors, files, notifications and lists of statements in the transaction', async () => {
      const { sql, books } = open(version)
      const folder = await mkdtemp(join(tmpdir(), 'waybill-sql-'))
      onTestFinished(() => rm(folder, { recursive: true }))
      await writeFile(join(folder, 'book.sql'), 'insert into bookings values ($1)')
      const heard: string[] = []
      await sql.listen(books.namespace, (text) => heard.push(text))
      const outcome = await books.run(async (ctx) => {
        const trx = sqlOn(ctx.tx, sql)
        await trx.file(join(folder, 'book.sql'), [1])
        await trx.savepoint((inner) => [2, 3].map((n) => inner`insert into bookings values (${n})`))
        await trx
          .savepoint('named', async (inner) => {
            await inner.notify(books.namespace, 'taken back')
            await inner`select 1 / 0`
          })
          .catch(ignore)
        await trx.notify(books.namespace, 'kept')
        const read: unknown[] = []
        for await (const rows of trx`select n from bookings order by n`.cursor(2)) read.push([...rows])
        expect(read).toEqual([[{ n: 1 }, { n: 2 }], [{ n: 3 }]])
        expect(await ctx.tx.query('delete from bookings where n = $1 returning n', [3])).toEqual({
          rows: [{ n: 3 }],
          rowCount: 1,
          command: 'DELETE',
        })
      })
      await untilCount('notifications', heard, 1)
      expect([outcome, heard]).toEqual([{ bookings: [1, 2], events: [] }, ['kept']])
    })

    it("never runs a handler's statement on the connection that replaced its own", async () => {
      const { sql, books } = open(version, {}, { max: 1 })
      const acknowledged = reports('acknowledged', books.app)
      let runs = 0
      books.app.handle(Book, ONE_TRY, async (_, ctx) => {
        const trx = sqlOn(ctx.tx, sql)
        if (++runs === 1) {
          const [row] = await trx<{ pid: number }[]>`select pg_backend_pid() as pid`
          await admin.query('select pg_terminate_backend($1, 60000)', [row?.pid])
          await sql`select 'on the new connection'`
        }
        await trx`insert into bookings values (${runs})`
      })
      await books.app.start()
      await books.app.send(Book, { n: 1 })
      await untilCount('acknowledgements', acknowledged, 1)
      expect((await books.outcome()).bookings).toEqual([2])
    })

    it('uses no attempt when every connection is cut during statements', async () => {
      const proxy = await proxyTo(target.url)
      const { sql, books } = open(version, {}, { url: proxy.url })
      const acknowledged = reports('acknowledged', books.app)
      // Version 3 has an unhandled rejection of its own if a connection is cut while it opens, so all are open by then.
      for (const reserved of await Promise.all(range(sql.options.max).map(() => sql.reserve()))) reserved.release()
      const waiting = new Set<number>()
      books.app.handle(Book, { ...ONE_TRY, concurrency: 3 }, async ({ n }, ctx) => {
        const trx = sqlOn(ctx.tx, sql)
        await trx`insert into bookings values (${n})`
        if (waiting.has(n)) return
        const sleep = trx`select pg_sleep(100)`.execute()
        waiting.add(n)
        await sleep
      })
      await books.app.start()
      await Promise.all(range(3).map((n) => books.app.send(Book, { n })))
      await until('the statements', () => waiting.size === 3)
      proxy.cut()
      await untilCount('acknowledgements', acknowledged, 3)
      await until('health', () => problemsOf(books.app) === '')
      expect((await books.outcome()).bookings).toEqual(range(3))
    })

    it('lets a connection retire that reaches max_lifetime in a handler', async () => {
      const closed = gate()
      const { books } = open(version, { max_lifetime: 0.05, onclose: () => closed.open() }, { max: 1 })
      const outcome = await books.run(async (ctx) => {
        await ctx.tx.query('select pg_sleep(0.1)')
        await ctx.publish(Booked, { n: 1 })
      })
      await closed.opened
      expect(outcome).toEqual({ bookings: [], events: [1] })
    })
  })

  it("makes a dead letter on postgres.js 4 of a message whose handler outlasts the database's limit", async () => {
    const { error } = await open(4).books.run(async ({ tx }) => {
      const limit = `set_config('idle_in_transaction_session_timeout', '50', true)`
      const [{ pid }] = (await tx.query(`select pg_backend_pid() as pid, ${limit}`)).rows as [{ pid: number }]
      const ended = async () => (await admin.query('select from pg_stat_activity where pid = $1', [pid])).rowCount === 0
      await until('the end of the session', ended)
    })
    expect(causesOf(error)).toContain('The handler took too long for Postgres')
  })

  it('refuses a commit in a batch of postgres.js 4, and runs one that has none', async () => {
    const { sql, books } = open(4)
    const { error, bookings } = await books.run(async (ctx) => {
      const trx = sqlOn(ctx.tx, sql)
      const [, rows] = await trx.batch([trx`insert into bookings values (1)`, trx`select n from bookings`])
      expect([...rows]).toEqual([{ n: 1 }])
      await trx.batch([trx`select`, trx`commit`])
    })
    expect([bookings, causesOf(error)]).toEqual([[], expect.stringContaining('must not begin, commit')])
  })

  it.each([
    [{ fetch_types: false }, 'With fetch_types: false, asPool() needs postgres.js 4.'],
    [{ transform: POSTGRES_JS[3].pascal }, 'a transform that renames'],
    [{ transform: { row: () => ({}) } }, 'a transform of rows'],
  ])('refuses the options of postgres.js 3 that the store cannot work with: %#', (options, text) => {
    expect(() => asPool(sqlFor(3, target, options))).toThrow(text)
  })

  it('tells who passes sql itself to the store, or another pool to sqlOn, what to do', async () => {
    const { sql, books } = open(4)
    expect(() => postgresStore(sql as never)).toThrow('pass asPool(sql)')
    const { error } = await books.run((ctx) => sqlOn(ctx.tx, sqlFor(4, target))`select`)
    expect(causesOf(error)).toContain('the sql of postgresStore(asPool(sql))')
  })
}
