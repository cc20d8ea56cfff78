import { readFile } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import type pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { command, event, type Transaction } from 'waybill'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { gate, until, untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Charged, Entry, ONE_TRY, poolOn, type Sql } from './bank.js'

const urls = await need('postgres')

async function refusalOf(sent: Promise<unknown>) {
  const error = (await sent.catch((thrown: unknown) => thrown)) as Error
  expect(error.message).toMatch(/outside a transaction/)
  expect(error).toMatchObject({ code: 'OUTBOX_WRITE_FAILED', outcome: 'rejected' })
}

/** What the adapters of ORMs make of a result. */
const RESULTS: [string, (result: { rows: unknown[] }) => unknown][] = [
  ['its result', (result) => result],
  ['its rows', ({ rows }) => rows],
  ['its rows and a count', ({ rows }) => [rows, rows.length]],
  ['a count', ({ rows }) => rows.length],
  ['nothing', () => undefined],
]

describe.each(bothDatabases(urls?.postgres))('a send with tx on %s', (_, open) => {
  it.each(RESULTS)(
    'is written in a transaction and refused outside one, through a query that returns %s',
    async (_, shape) => {
      const bank = await open()
      const bus = bank.busWithStore({ relay: false })
      await bus.start()
      const adapt = (sql: Sql): Transaction => ({
        query: async (text, values) => shape(await sql.query(text, values)),
      })
      await refusalOf(bus.publish(Charged, { n: 1 }, { tx: adapt(bank.database) }))
      expect(await bank.count('outbox')).toBe(0)
      await bank.transaction((tx) => bus.publish(Charged, { n: 1 }, { tx: adapt(tx) }))
      expect(await bank.count('outbox')).toBe(1)
    },
  )

  it("belongs to the savepoint of a handler's transaction in which it was called, awaited or not", async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    bus.use({ send: (_, next) => delay(20).then(next) })
    bus.handle(Charge, ONE_TRY, async (_, { tx, publish }) => {
      void publish(Charged, { n: 1 })
      await Promise.all([tx.query('savepoint optional'), bank.book(tx, 1)])
      void publish(Charged, { n: 2 })
      await tx.query('rollback to savepoint optional')
      await publish(Charged, { n: 3 })
    })
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await until('the last event', () => receipts.includes(3))
    expect([receipts, await bank.bookings()]).toEqual([[1, 3], []])
  })

  it('belongs to a savepoint that the handler has begun but not awaited', async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    const Slow = event(Charged.name, { schema: z.object({ n: z.int() }).refine(() => delay(20, true)) })
    bus.handle(Charge, ONE_TRY, async (_, { tx, publish, send }) => {
      await Promise.all([publish(Slow, { n: 1 }), tx.query('savepoint optional'), send(Entry, { account: 'a', n: 2 })])
      await tx.query('rollback to savepoint optional')
    })
    await bus.start()
    const accepted = reports('accepted', bus)
    await bus.send(Charge, { n: 1 })
    await untilCount('receipts', receipts, 1)
    await bus.stop()
    expect(accepted.map(({ contract }) => contract)).toEqual([Charge.name, Charged.name])
  })
})

if (urls) {
  async function started() {
    const pool = poolOn(urls?.postgres ?? '')
    const bank = await Bank.on(pool)
    const bus = bank.busWithStore({ relay: false })
    await bus.start()
    async function connect() {
      const client = await pool.connect()
      onTestFinished(() => client.release(true))
      return client
    }
    return { pool, bank, bus, connect }
  }

  /** Makes `client` count the most queries that it was running at once. */
  function countOverlaps(client: pg.PoolClient, count: { most: number }) {
    const query = client.query.bind(client) as (...args: unknown[]) => unknown
    let running = 0
    const counted = (...args: unknown[]) => {
      const result = query(...args)
      if (!(result instanceof Promise)) return result
      count.most = Math.max(count.most, ++running)
      return result.finally(() => running--)
    }
    Object.assign(client, { query: counted })
  }

  it('refuses a pool, and a client before begin and after commit', async () => {
    const { pool, bank, bus, connect } = await started()
    const client = await connect()
    await refusalOf(bus.publish(Charged, { n: 1 }, { tx: pool }))
    await refusalOf(bus.publish(Charged, { n: 2 }, { tx: client }))
    await client.query('begin')
    await bus.publish(Charged, { n: 3 }, { tx: client })
    await client.query('commit')
    await refusalOf(bus.publish(Charged, { n: 4 }, { tx: client }))
    expect(await bank.count('outbox')).toBe(1)
  })

  it.each([
    ['no transaction', ['rollback']],
    ['the next transaction', ['rollback', 'begin']],
    ['a transaction that undid its savepoint', ['rollback to savepoint before_send']],
  ])('writes nothing for unawaited sends that finish in %s, and harms no other', async (_, statements) => {
    const { bank, bus, connect } = await started()
    const tx = await connect()
    const validated = gate()
    const Slow = command('bank.slow', {
      schema: z.object({ n: z.int() }).refine(() => validated.opened.then(() => true)),
    })
    await tx.query('begin; savepoint before_send')
    const late = range(3).map((n) => refusalOf(bus.send(Slow, { n }, { tx })))
    for (const statement of statements) await tx.query(statement)
    const inTransaction = statements.at(-1) !== 'rollback'
    if (inTransaction) await bus.publish(Charged, { n: 1 }, { tx })
    validated.open()
    await Promise.all(late)
    if (inTransaction) expect((await tx.query('commit')).command).toBe('COMMIT')
    expect(await bank.rows(`select contract from ${bank.schema}.waybill_outbox`)).toEqual(
      inTransaction ? [{ contract: 'bank.charged' }] : [],
    )
  })

  it('commits none of the sends of one key that were still in line at the rollback', async () => {
    const { bank, bus, connect } = await started()
    const tx = await connect()
    await tx.query('begin')
    const sends = Promise.allSettled(range(20).map((n) => bus.send(Entry, { account: 'a', n }, { tx })))
    await tx.query('rollback')
    await tx.query('begin')
    await sends
    await tx.query('commit')
    expect(await bank.count('outbox')).toBe(0)
  })

  it("runs one query at a time for parallel sends, on the caller's client and on a handler's", async () => {
    const pool = poolOn(urls.postgres)
    const overlaps = { most: 0 }
    pool.on('connect', (client) => countOverlaps(client, overlaps))
    const bank = await Bank.on(pool)
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    bus.handle(Charge, ONE_TRY, (_, ctx) =>
      Promise.all(range(10).flatMap((n) => [ctx.publish(Charged, { n }), bank.book(ctx.tx, n)])),
    )
    await bus.start()
    await bank.transaction((tx) =>
      Promise.all([bus.send(Charge, { n: 1 }, { tx }), ...range(10).map((n) => bus.publish(Charged, { n }, { tx }))]),
    )
    await untilCount('receipts', receipts, 20)
    expect([overlaps.most, await bank.bookings()]).toEqual([1, range(10)])
  })

  it('relays transactions in the order of their turns on a row lock, though the later one sent first', async () => {
    const { bank, bus, connect } = await started()
    const entries = await bank.entries()
    const [first, second] = [await connect(), await connect()]
    const lock = `select from ${bank.schema}.bookings for update`
    await bank.book(first, 0)
    await Promise.all([first.query('begin'), second.query('begin')])
    await first.query(lock)
    for (const n of [2, 3]) await bus.send(Entry, { account: 'a', n }, { tx: second })
    const secondCommitted = second.query(lock).then(() => second.query('commit'))
    for (const n of [0, 1]) await bus.send(Entry, { account: 'a', n }, { tx: first })
    await first.query('commit')
    await secondCommitted
    await bank.busWithStore().start()
    await untilCount('entries', entries, 4)
    expect(entries.map(({ n }) => n)).toEqual(range(4))
  })

  it.each(['serializable', 'repeatable\\ read'])('works without a complaint or a repeat at %s', async (isolation) => {
    const bank = await Bank.on(poolOn(urls.postgres, { options: `-c default_transaction_isolation=${isolation}` }))
    const entries = await bank.entries()
    const complaints: string[] = []
    const complain = (_: object, message: string) => void complaints.push(message)
    const logger = { ...silentLogger, warn: complain, error: complain }
    const buses = [bank.busWithStore({ pollMs: 5 }, { logger }), bank.busWithStore({ pollMs: 5 }, { logger })] as const
    for (const bus of buses) bus.handle(Charge, ONE_TRY, ({ n }, ctx) => ctx.send(Entry, { account: `a${n % 7}`, n }))
    const duplicates = reports('duplicate', ...buses)
    await Promise.all(buses.map((bus) => bus.start()))
    await Promise.all(range(400).map((n) => buses[0].send(Charge, { n: n >> 1 })))
    await untilCount('duplicates', duplicates, 200)
    await until('every entry', async () => entries.length >= 200 && (await bank.count('outbox')) === 0)
    expect([entries.length, complaints]).toEqual([200, []])
  })

  it('has a commit with a message wait for the disk, though the database does not', async () => {
    const bank = await Bank.on(poolOn(urls.postgres, { options: '-c synchronous_commit=off' }))
    const settings: unknown[] = []
    const note = async (sql: Sql) => settings.push(...(await sql.query('show synchronous_commit')).rows)
    const bus = bank.busWithStore()
    bus.handle(Charge, ONE_TRY, (_, { tx }) => note(tx))
    await bus.start()
    await note(bank.database)
    await bank.transaction((tx) => bus.send(Charge, { n: 1 }, { tx }).then(() => note(tx)))
    await untilCount('settings', settings, 3)
    expect(settings).toEqual(['off', 'on', 'on'].map((value) => ({ synchronous_commit: value })))
  })

  it.each(['idle_in_transaction_session_timeout', 'transaction_timeout'])(
    "makes a dead letter of a message whose handler always outlasts the database's %s",
    async (limit) => {
      const pool = poolOn(urls.postgres)
      const bank = await Bank.on(pool)
      const bus = bank.busWithStore()
      bus.handle(Charge, { ...ONE_TRY, retry: { attempts: 2, delayMs: 1 } }, async (_, { tx }) => {
        const { rows } = await tx.query(`select pg_backend_pid() as pid, set_config('${limit}', '200', true)`)
        const [{ pid }] = rows as [{ pid: number }]
        const ended = async () => (await bank.rows('select from pg_stat_activity where pid = $1', [pid])).length === 0
        await until('the end of the session', ended)
      })
      const letters = reports('dead-lettered', bus)
      await bus.start()
      await bus.send(Charge, { n: 1 })
      await untilCount('dead letters', letters, 1)
      expect(letters).toMatchObject([
        { reason: 'attempts-exhausted', attempt: 2, error: { code: 'TRANSACTION_FAILED' } },
      ])
    },
  )

  it('migrates once a long transaction on the tables has ended, and lets others pass meanwhile', async () => {
    const pool = poolOn(urls.postgres)
    const bank = await Bank.on(pool)
    const tables = await readFile(new URL('fixtures/version-1-tables.sql', import.meta.url), 'utf8')
    await pool.query(tables.replaceAll('"waybill"', bank.schema))
    const waits = gate()
    const bus = bank.busWithStore({}, { logger: { ...silentLogger, warn: () => waits.open() } })
    let starting: Promise<void> | undefined
    await bank.transaction(async (tx) => {
      await tx.query(`select from ${bank.schema}.waybill_inbox`)
      starting = bus.start()
      await waits.opened
      expect(await bank.count('inbox')).toBe(0)
    })
    await starting
    expect(bus.health().status).toBe('healthy')
  })
}
