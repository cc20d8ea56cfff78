import { createProbe } from '@waybill/memory/probe'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { describe, expect, it } from 'vitest'
import { command, PermanentError, type Handler, type TransactionContext } from 'waybill'
import { channelOf, ignore, parseBrokerUrl, type Transport } from '@waybill/core/internal'
import { breakable } from '../support/connection.js'
import { deadLettersOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { gate, until, untilCount } from '../support/wait.js'
import { bothDatabases, Charge, Charged, ONE_TRY, type Bank, type Sql } from './bank.js'

const urls = await need('postgres')

/** Handles one charge with a single attempt, and tells what came of it. */
async function outcomeOf(
  bank: Bank,
  handler: Handler<{ n: number }, TransactionContext<Sql>>,
  bus = bank.busWithStore(),
) {
  const acknowledged = reports('acknowledged', bus)
  const processed = reports('processed', bus)
  bus.handle(Charge, ONE_TRY, handler)
  await bus.start()
  await bus.send(Charge, { n: 1 })
  await untilCount('acknowledgements', acknowledged, 1)
  return {
    processed: processed.length,
    bookings: await bank.bookings(),
    inbox: await bank.count('inbox'),
    error: (await deadLettersOf(bus, Charge))[0]?.error,
  }
}

const rolledBack = (error: RegExp) => ({
  processed: 0,
  bookings: [],
  inbox: 0,
  error: expect.stringMatching(error) as unknown,
})

/** `transport`, but each message arrives with this id and none from the broker, as another producer's might. */
function withForeignId(transport: Transport, id: () => string | undefined): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      return {
        ...connection,
        consume: (subscription, intake) =>
          connection.consume(subscription, {
            ...intake,
            deliver: (one) => intake.deliver({ ...one, brokerId: undefined, message: { ...one.message, id: id() } }),
          }),
      }
    },
  }
}

describe.each(bothDatabases(urls?.postgres))('the inbox on %s', (_, open) => {
  it('commits the id, the writes and the sends together', async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const outcome = await outcomeOf(bank, async ({ n }, ctx) => {
      await bank.book(ctx.tx, n)
      void ctx.publish(Charged, { n })
    })
    expect(outcome).toEqual({ processed: 1, bookings: [1], inbox: 1, error: undefined })
    await untilCount('receipts', receipts, 1)
  })

  it('acknowledges a duplicate without running the handler, and reports it', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const [duplicates, acknowledged] = [reports('duplicate', bus), reports('acknowledged', bus)]
    let runs = 0
    bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n + runs++))
    await bus.start()
    for (const count of [1, 2, 3]) {
      await bus.send(Charge, { n: 1 })
      await untilCount('acknowledgements', acknowledged, count)
    }
    expect(runs).toBe(1)
    expect(duplicates.map(({ id }) => id)).toEqual(['charge-1', 'charge-1'])
    expect(await bank.bookings()).toEqual([1])
  })

  it('keeps the ids of groups and of namespaces apart', async () => {
    const bank = await open()
    for (const namespace of ['one', 'two']) {
      const bus = bank.busWithStore({}, { namespace })
      const processed = reports('processed', bus)
      for (const group of ['a', 'b']) bus.subscribe(Charged, { ...ONE_TRY, group }, ({ n }, { tx }) => bank.book(tx, n))
      await bus.start()
      await bus.publish(Charged, { n: 1 }, { id: 'same' })
      await untilCount('runs', processed, 2)
    }
    expect(await bank.bookings()).toEqual([1, 1, 1, 1])
  })

  it('rolls a failed run back, so that the retry and the redrive really run', async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    const [dead, processed] = [reports('dead-lettered', bus), reports('processed', bus)]
    let runs = 0
    bus.handle(Charge, { ...ONE_TRY, retry: { attempts: 2, delayMs: 1 } }, async (_, ctx) => {
      await bank.book(ctx.tx, ++runs)
      await ctx.publish(Charged, { n: runs })
      if (runs < 3) throw new Error('declined')
    })
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await untilCount('dead letters', dead, 1)
    expect([runs, await bank.bookings(), await bank.count('inbox'), await bank.count('outbox')]).toEqual([2, [], 0, 0])

    await bus.deadLetters(Charge).redrive()
    await untilCount('successes', processed, 1)
    await untilCount('receipts', receipts, 1)
    expect([await bank.bookings(), receipts]).toEqual([[3], [3]])
  })

  it('rolls back at a PermanentError', async () => {
    const bank = await open()
    const outcome = await outcomeOf(bank, async ({ n }, { tx }) => {
      await bank.book(tx, n)
      throw new PermanentError('no such account')
    })
    expect(outcome).toEqual(rolledBack(/no such account/))
  })

  it('gives copies that arrive at the same moment one effect', async () => {
    const bank = await open()
    const buses = [bank.busWithStore(), bank.busWithStore()] as const
    const [received, acknowledged] = [reports('received', ...buses), reports('acknowledged', ...buses)]
    let runs = 0
    for (const bus of buses) {
      bus.handle(Charge, ONE_TRY, async ({ n }, { tx }) => {
        runs++
        await bank.book(tx, n)
        await untilCount('copies', received, 6)
      })
      await bus.start()
    }
    await Promise.all(range(6).map(() => buses[0].send(Charge, { n: 1 })))
    await untilCount('acknowledgements', acknowledged, 6)
    expect([runs, await bank.bookings(), await deadLettersOf(buses[0], Charge)]).toEqual([1, [1], []])
  })

  it('runs the second copy when the first, which it met, fails', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const [received, acknowledged] = [reports('received', bus), reports('acknowledged', bus)]
    let runs = 0
    bus.handle(Charge, ONE_TRY, async (_, { tx }) => {
      await bank.book(tx, ++runs)
      await untilCount('copies', received, 2)
      if (runs === 1) throw new Error('declined')
    })
    await bus.start()
    await Promise.all(range(2).map(() => bus.send(Charge, { n: 1 })))
    await untilCount('acknowledgements', acknowledged, 2)
    expect(await bank.bookings()).toEqual([2])
  })

  it('fails a handler that swallows an SQL error, and names the error that failed the transaction', async () => {
    const bank = await open()
    const outcome = await outcomeOf(bank, async ({ n }, { tx }) => {
      await bank.book(tx, n)
      await tx.query('savepoint s')
      await tx.query('select nonsense').catch(() => tx.query('rollback to s'))
      await tx.query('select 1 / 0').catch(ignore)
      await bank.book(tx, n).catch(ignore)
    })
    expect(outcome).toEqual(rolledBack(/division by zero/))
  })

  it('commits a handler that recovers through a savepoint', async () => {
    const bank = await open()
    const outcome = await outcomeOf(bank, async (_, { tx }) => {
      await bank.book(tx, 1)
      await tx.query('savepoint s')
      await bank.book(tx, 2)
      await tx.query('select 1 / 0').catch(() => tx.query('rollback to savepoint s'))
      await bank.book(tx, 3)
    })
    expect(outcome).toEqual({ processed: 1, bookings: [1, 3], inbox: 1, error: undefined })
  })

  it.each(['commit', 'ROLLBACK', 'select 1; end', '/* a /* b */ c */ commit'])(
    "refuses a handler's own %s, even if it catches the refusal",
    async (statement) => {
      const bank = await open()
      const outcome = await outcomeOf(bank, async (_, { tx }) => {
        await bank.book(tx, 1)
        await tx.query(statement).catch(ignore)
        await bank.book(tx, 2)
      })
      expect(outcome).toEqual(rolledBack(/must not begin, commit or roll back/))
    },
  )

  it('commits no half of what a handler did not await', async () => {
    const bank = await open()
    const outcome = await outcomeOf(bank, (_, { tx }) => {
      const transfer = async () => {
        for (const n of range(100)) await bank.book(tx, n)
      }
      transfer().catch(ignore)
    })
    expect(outcome).toEqual(rolledBack(/still running/))
  })

  it('fails a handler whose commit breaks a deferred constraint', async () => {
    const bank = await open()
    await bank.rows(`alter table ${bank.schema}.bookings add unique (n) deferrable initially deferred`)
    const outcome = await outcomeOf(bank, async (_, ctx) => {
      await bank.book(ctx.tx, 1)
      await bank.book(ctx.tx, 1)
      await ctx.publish(Charged, { n: 1 })
    })
    expect(outcome).toEqual(rolledBack(/duplicate key/))
    expect(await bank.count('outbox')).toBe(0)
  })

  it('rolls back although a middleware catches the error', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    bus.use({ handle: (_, next) => next().catch(ignore) })
    const handler = async (_: unknown, { tx }: { tx: Sql }) => {
      await bank.book(tx, 1)
      throw new Error('declined')
    }
    expect(await outcomeOf(bank, handler, bus)).toEqual(rolledBack(/declined/))
  })

  it('rolls back although the handler catches a failed send', async () => {
    const bank = await open()
    const outcome = await outcomeOf(bank, async (_, ctx) => {
      await bank.book(ctx.tx, 1)
      await ctx.publish(Charged, { n: 0.5 }).catch(ignore)
    })
    expect(outcome).toEqual(rolledBack(/bank.charged/))
  })

  it('refuses ctx.tx once its handler has ended', async () => {
    const bank = await open()
    const kept: Sql[] = []
    await outcomeOf(bank, (_, { tx }) => kept.push(tx))
    await expect(Promise.all(kept.map((tx) => bank.book(tx, 1)))).rejects.toMatchObject({ code: 'HANDLER_ENDED' })
  })

  it('rolls back a handler that times out, refuses its late work, and goes on while it hangs', async () => {
    const bank = await open()
    const time = new SkippableClock()
    const bus = bank.busWithStore({ timeoutMs: 600_000 }, { transport: time.on(bank.transport) })
    const [dead, processed] = [reports('dead-lettered', bus), reports('processed', bus)]
    const [booked, hang] = [gate(), gate()]
    const late: unknown[] = []
    bus.handle(Charge, { ...ONE_TRY, timeoutMs: 60_000, graceMs: 0 }, async ({ n }, ctx) => {
      await bank.book(ctx.tx, n)
      if (n === 2) return
      booked.open()
      await hang.opened
      for (const work of [bank.book(ctx.tx, 99), ctx.publish(Charged, { n })].map((each) =>
        each.catch((e: unknown) => e),
      )) {
        late.push(await work)
      }
    })
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await booked.opened
    time.skip(60_000)
    await untilCount('dead letters', dead, 1)
    await bus.send(Charge, { n: 2 })
    await untilCount('successes', processed, 1)
    hang.open()
    await untilCount('refusals', late, 2)

    expect(dead).toMatchObject([{ id: 'charge-1', error: { code: 'HANDLER_TIMEOUT' } }])
    expect(late).toMatchObject([{ code: 'HANDLER_ENDED' }, { code: 'HANDLER_ENDED' }])
    expect([await bank.bookings(), await bank.count('inbox'), await bank.count('outbox')]).toEqual([[2], 1, 0])
  })

  it('rolls back a handler that loses its lease, and runs the message again at no cost in attempts', async () => {
    const bank = await open()
    const { transport, disconnect } = breakable(bank.transport)
    let runs = 0
    let late: unknown
    const handler = async (_: unknown, { tx, signal }: TransactionContext<Sql>) => {
      await bank.book(tx, ++runs)
      if (runs > 1) return
      setImmediate(disconnect)
      await once(signal, 'abort')
      late = await bank.book(tx, 99).catch((error: unknown) => error)
    }
    const outcome = await outcomeOf(bank, handler, bank.busWithStore({}, { transport }))
    expect(outcome).toEqual({ processed: 1, bookings: [2], inbox: 1, error: undefined })
    expect(late).toMatchObject({ code: 'HANDLER_ENDED', cause: { code: 'LEASE_LOST' } })
  })

  it('rolls back a handler that outlasts stop(), and another process then runs it', async () => {
    const bank = await open()
    const first = bank.busWithStore()
    const booked = gate()
    first.handle(Charge, ONE_TRY, async (_, { tx }) => {
      await bank.book(tx, 99)
      booked.open()
      await gate().opened
    })
    await first.start()
    await first.send(Charge, { n: 1 })
    await booked.opened
    await first.stop({ timeoutMs: 10 })

    const second = bank.busWithStore()
    const processed = reports('processed', second)
    second.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await second.start()
    await untilCount('successes', processed, 1)
    expect(await bank.bookings()).toEqual([1])
  })

  it('tells ids with NUL, emoji and SQL in them apart', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const acknowledged = reports('acknowledged', bus)
    const ids = ['a', 'a\0', 'a\0b', '💸', '💳', "'; --", '\\x61', 'é'.repeat(127)]
    bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    for (const [n, id] of [...ids.entries(), ...ids.entries()]) await bus.send(Charge, { n }, { id })
    await untilCount('acknowledgements', acknowledged, 2 * ids.length)
    expect(await bank.bookings()).toEqual(range(ids.length))
  })

  it('recognises a foreign id that is too long for an index', async () => {
    const bank = await open()
    const stem = randomBytes(8000).toString('hex')
    const ids = [`${stem}a`, `${stem}b`, `${stem}a`]
    const bus = bank.busWithStore({}, { transport: withForeignId(bank.transport, () => ids.shift()) })
    const acknowledged = reports('acknowledged', bus)
    bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    for (const n of [1, 2, 3]) {
      await bus.send(Charge, { n })
      await untilCount('acknowledgements', acknowledged, n)
    }
    expect(await bank.bookings()).toEqual([1, 2])
  })

  it("takes a foreign message's id from the contract, and makes a dead letter of one that has none", async () => {
    const bank = await open()
    const Anonymous = command('bank.anonymous', { schema: Charge.schema })
    const bus = bank.busWithStore({}, { transport: withForeignId(bank.transport, () => undefined) })
    const acknowledged = reports('acknowledged', bus)
    for (const contract of [Charge, Anonymous]) bus.handle(contract, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    const probe = createProbe(parseBrokerUrl(`memory://${bank.namespace}`))
    for (const [contract, n] of [
      [Charge, 1],
      [Charge, 1],
      [Anonymous, 2],
    ] as const) {
      await probe.sendRaw(channelOf(contract, bank.namespace), Buffer.from(JSON.stringify({ n })))
    }
    await untilCount('acknowledgements', acknowledged, 3)
    expect(await bank.bookings()).toEqual([1])
    expect(await deadLettersOf(bus, Anonymous)).toMatchObject([{ reason: 'missing-id', attempts: 0 }])
  })

  it('removes expired ids in batches of at most 1,000, and keeps the others', async () => {
    const bank = await open()
    const { schema } = bank
    await outcomeOf(bank, ignore)
    for (const statement of [
      `create table ${schema}.batches (size integer)`,
      `create function ${schema}.note() returns trigger language plpgsql
       as 'begin insert into ${schema}.batches select count(*) from gone; return null; end'`,
      `create trigger note after delete on ${schema}.waybill_inbox referencing old table as gone
       execute function ${schema}.note()`,
      `insert into ${schema}.waybill_inbox select '', 's', int4send(n), now() - interval '1 s' from generate_series(1, 2500) n`,
    ]) {
      await bank.rows(statement)
    }
    await bank.busWithStore().start()
    await until('the sweep', async () => (await bank.count('inbox')) <= 1)

    expect(await bank.rows(`select max(size), sum(size)::int from ${schema}.batches`)).toEqual([
      { max: 1000, sum: 2500 },
    ])
    expect(
      await bank.rows(
        `select round(extract(epoch from expires_at - now()) / 86400)::int as days from ${schema}.waybill_inbox`,
      ),
    ).toEqual([{ days: 30 }])
  })
})
