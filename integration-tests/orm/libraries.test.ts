import { AsyncResource } from 'node:async_hooks'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { ignore } from '@waybill/core/internal'
import { silentLogger } from '../support/connection.js'
import { range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { gate, until, untilCount } from '../support/wait.js'
import { Book, Booked, causesOf, Ledger, ONE_TRY, schemaOn, type Context } from './ledger.js'
import { booking, LIBRARIES, type Handle, type Library, type Target } from './libraries.js'

const urls = await need('postgres')
const NOTHING = { bookings: [], events: [] }

const both = (...numbers: number[]) => ({ bookings: numbers, events: numbers })
const fail = () => Promise.reject(new Error('on purpose'))

/** A booking with its event. */
async function enter(db: Handle, ctx: Context, n: number) {
  await db.book(n)
  await ctx.publish(Booked, { n })
}

/** A function that runs a task in the async context of this call, as some limiters do with a task that has waited. */
function thisContext(): <T>(task: () => Promise<T>) => Promise<T> {
  const resource = new AsyncResource('limiter')
  return (task) => resource.runInAsyncScope(task)
}

/** A booking with its event, both on exactly `trx`. */
async function enterOn(trx: Handle, sends: Pick<Context, 'publish'>, n: number) {
  await trx.book(n)
  await sends.publish(Booked, { n }, { tx: trx.tx() })
}

if (urls) {
  const { admin, target } = await schemaOn(urls.postgres)

  describe.each(Object.entries<(target: Target) => Library>(LIBRARIES))('%s', (_, open) => {
    const library = open(target)
    afterAll(() => library.end())
    const ledger = () => new Ledger(admin, target.schema, library.database)
    const run = (handler: (db: Handle, ctx: Context) => Promise<unknown>) =>
      ledger().run(async (ctx) => handler(await library.on(ctx.tx), ctx))

    function openWith(settings: Partial<Target>) {
      const other = open({ ...target, ...settings })
      onTestFinished(() => other.end().then(ignore))
      return other
    }

    describe('in its own transaction', () => {
      it('commits and rolls back its sends with its writes, and keeps the order of parallel sends', async () => {
        const books = ledger()
        await books.app.start()
        const write = async (trx: Handle, numbers: number[]) => {
          for (const n of numbers) await trx.book(n)
          await Promise.all(numbers.map((n) => books.app.publish(Booked, { n }, { tx: trx.tx() })))
          expect(trx.tx()).toBe(trx.tx())
        }
        await expect(library.db.transaction((trx) => write(trx, [9]).then(fail))).rejects.toThrow('on purpose')
        await library.db.transaction((trx) => write(trx, range(5)))
        expect(await books.outcome()).toEqual(both(...range(5)))
      })

      it('refuses a send on the database itself, and one on a transaction that has ended', async () => {
        const books = ledger()
        await books.app.start()
        const ended = await library.db.transaction((trx) => Promise.resolve(trx.tx()))
        for (const tx of [library.db.tx(), ended]) {
          await expect(books.app.publish(Booked, { n: 1 }, { tx })).rejects.toMatchObject({
            code: 'OUTBOX_WRITE_FAILED',
          })
        }
        expect(await books.outcome()).toEqual(NOTHING)
      })

      it("names the cause of a failed write, and not the message's headers", async () => {
        const { app } = ledger()
        await app.start()
        const sending = library.db.transaction(async (trx) => {
          await trx.raw('set transaction read only')
          await app.publish(Booked, { n: 1 }, { tx: trx.tx(), headers: { token: 'hunter2' } })
        })
        const text = causesOf(await sending.catch((error: unknown) => error))
        expect(text).toContain('read-only transaction')
        expect(text).not.toContain('hunter2')
      })
    })

    describe('on ctx.tx', () => {
      it('takes effect once through a failure, a killed connection and a copy, on a pool of one', async () => {
        const single = openWith({ max: 1 })
        const books = new Ledger(admin, target.schema, single.database)
        const duplicates = reports('duplicate', books.app)
        let runs = 0
        books.app.handle(Book, { ...ONE_TRY, retry: { attempts: 2, delayMs: 1 } }, async ({ n }, ctx) => {
          const db = await single.on(ctx.tx)
          await enter(db, ctx, n)
          if (++runs === 1) await fail()
          if (runs === 2) {
            const [{ pid }] = (await ctx.tx.query('select pg_backend_pid() as pid')).rows as [{ pid: number }]
            await admin.query('select pg_terminate_backend($1, 60000)', [pid])
          }
          await enter(db, ctx, n + runs)
        })
        await books.app.start()
        await Promise.all([books.app.send(Book, { n: 10 }), books.app.send(Book, { n: 10 })])
        await untilCount('duplicates', duplicates, 1)
        expect(await books.outcome()).toEqual(both(10, 13))
      })

      it('writes and reads each type as it does outside a handler', async () => {
        const plain = async (db: Handle) => {
          const row = await db.read(1)
          return { ...row, receipt: Uint8Array.from(row?.receipt ?? []) }
        }
        const outcome = await run(async (db) => {
          await db.book(1)
          expect(await plain(db)).toEqual(booking(1))
        })
        expect(outcome).toEqual({ bookings: [1], events: [] })
        expect(await plain(library.db)).toEqual(booking(1))
      })

      it("shows each of several handlers its own writes, and no other's", async () => {
        const books = ledger()
        const seen: unknown[] = []
        const written = gate()
        let count = 0
        books.app.handle(Book, { ...ONE_TRY, concurrency: 3 }, async ({ n }, ctx) => {
          const db = await library.on(ctx.tx)
          await db.book(n)
          if (++count === 3) written.open()
          await written.opened
          seen[n] = (await Promise.all(range(3).map((each) => db.read(each)))).flatMap((row) => row?.n ?? [])
          await until('all reads', () => Object.keys(seen).length === 3)
        })
        await books.app.start()
        await Promise.all(range(3).map((n) => books.app.send(Book, { n })))
        await until('all reads', () => Object.keys(seen).length === 3)
        await books.app.stop()
        expect(seen).toEqual([[0], [1], [2]])
      })

      it('refuses a commit, and then commits nothing', async () => {
        const { error, ...outcome } = await run(async (db, ctx) => {
          await enter(db, ctx, 1)
          await db.raw('commit').then(ignore, ignore)
        })
        expect([outcome, causesOf(error)]).toEqual([NOTHING, expect.stringContaining('must not begin, commit')])
      })

      it('refuses statements and nested transactions once the handler has ended', async () => {
        let kept = library.db
        await run((db) => Promise.resolve((kept = db)))
        for (const late of [kept.book(1), kept.transaction((trx) => Promise.resolve(trx.book(2)))].map(settled)) {
          expect(await late).toContain('after its handler ended')
        }
        expect((await admin.query('select from bookings')).rows).toEqual([])
      })

      it('ends the statement of a handler that times out, and refuses its next', async () => {
        const time = new SkippableClock()
        const books = new Ledger(admin, target.schema, library.database)
        const bus = books.anotherBus({ transport: time.on(books.transport) }, { timeoutMs: 10_000_000, relay: false })
        const sleep = `select pg_sleep(100) is null as ${books.namespace}`
        const isSleeping = async () =>
          (await admin.query(`select from pg_stat_activity where state = 'active' and trim(query) = $1`, [sleep])).rows
            .length > 0
        let late = ''
        bus.handle(Book, { ...ONE_TRY, timeoutMs: 20_000, graceMs: 0 }, async (_, ctx) => {
          const db = await library.on(ctx.tx)
          await db.book(1)
          await settled(db.raw(sleep))
          late = await settled(db.book(2))
        })
        await bus.start()
        await bus.send(Book, { n: 1 })
        await until('the statement', isSleeping)
        await time.skipUntil('the refusal', () => late !== '')
        await until('the end of the statement', async () => !(await isSleeping()))
        expect(late).toContain('after its handler ended or was interrupted')
        expect((await admin.query('select from bookings')).rows).toEqual([])
      })
    })

    describe('nested in ctx.tx', () => {
      it('takes back the writes and sends of a transaction that fails, at any depth', async () => {
        const outcome = await run(async (db, ctx) => {
          await enter(db, ctx, 1)
          await db.transaction(async (trx) => {
            await enter(trx, ctx, 2)
            // The outer handle is part of the nested transaction too, and the second booking breaks the primary key.
            await trx.transaction((inner) => enter(db, ctx, 3).then(() => inner.book(2))).catch(ignore)
            await trx.book(4)
            await ctx.publish(Booked, { n: 4 }, { tx: trx.tx() })
          })
          await db.transaction((trx) => trx.transaction((inner) => enter(inner, ctx, 5)).then(fail)).catch(ignore)
          await enter(db, ctx, 6)
        })
        expect(outcome).toEqual(both(1, 2, 4, 6))
      })

      it("never commits the handler's transaction", async () => {
        const outcome = await run((db, ctx) => db.transaction((trx) => enter(trx, ctx, 1)).then(fail))
        expect(outcome).toMatchObject({ ...NOTHING, error: { message: 'on purpose' } })
      })

      it('keeps what the handler writes and sends beside a transaction that fails', async () => {
        const outcome = await run(async (db, ctx) => {
          const [begun, sent] = [gate(), gate()]
          const nested = db.transaction(async (trx) => {
            await trx.book(1)
            begun.open()
            await sent.opened
            await ctx.publish(Booked, { n: 1 })
            await trx.book(1)
          })
          await begun.opened
          const beside = Promise.resolve(db.book(2))
          await ctx.publish(Booked, { n: 2 })
          await ctx.publish(Booked, { n: 3 })
          sent.open()
          await Promise.all([nested.catch(ignore), beside])
        })
        expect(outcome).toEqual({ bookings: [2], events: [2, 3] })
      })

      it("binds a nested handle's statements and sends to it, in the handler's async context", async () => {
        const books = ledger()
        const outcome = await books.run(async (ctx) => {
          const [db, outside] = [await library.on(ctx.tx), thisContext()]
          const work = (trx: Handle, n: number) =>
            outside(() => enterOn(trx, ctx, n).then(() => enterOn(trx, books.app, n + 1)))
          await db.transaction((trx) => work(trx, 1).then(fail)).catch(ignore)
          await db.transaction((trx) => work(trx, 3))
        })
        expect(outcome).toEqual(both(3, 4))
      })

      it("keeps a nested handle's work, and a bound task's, from a rollback whose async context they run in", async () => {
        const outcome = await run(async (db, ctx) => {
          const send = AsyncResource.bind(() => ctx.publish(Booked, { n: 2 }))
          await db.transaction(async (trx) => {
            let booked: Promise<unknown> | undefined
            const undone = trx.transaction(async (inner) => {
              await inner.book(9)
              booked = Promise.resolve(trx.book(1))
              await ctx.publish(Booked, { n: 1 }, { tx: trx.tx() })
              await send()
              await inner.book(9)
            })
            await undone.catch(() => booked)
          })
        })
        expect(outcome).toEqual({ bookings: [1], events: [1, 2] })
      })

      it("gives a send on a nested handle its derived id, and its place behind its key's slower send", async () => {
        const books = ledger()
        const [ids, called] = [new Set<string>(), gate()]
        const passed: unknown[] = []
        let runs = 0
        books.app.use({
          async send({ contract, payload }, next) {
            if (contract === Booked && (payload as { n: number }).n === 1) await called.opened
            if (contract === Booked) passed.push(payload)
            await next()
          },
        })
        books.app.handle(Book, { ...ONE_TRY, retry: { attempts: 2, delayMs: 1 } }, async (_, ctx) => {
          const db = await library.on(ctx.tx)
          await db.transaction(async (trx) => {
            void ctx.publish(Booked, { n: 1 })
            const second = ctx.publish(Booked, { n: 2 }, { tx: trx.tx() })
            called.open()
            ids.add((await second).id)
          })
          if (++runs === 1) await fail()
        })
        await books.app.start()
        await books.app.send(Book, { n: 0 })
        await untilCount('events', books.events, 2)
        expect([(await books.outcome()).events, ids.size, passed[0]]).toEqual([[1, 2], 1, { n: 1 }])
      })

      it.each([
        ['commits', () => Promise.resolve(), [1, 2, 3, 6, 8, 9, 10]],
        ['fails', fail, [1, 3, 8, 10]],
      ])("keeps the call order of the handler's sends and those of a transaction that %s", async (_, end, events) => {
        const outcome = await run(async (db, ctx) => {
          const send = (n: number) => ctx.publish(Booked, { n })
          const beside = AsyncResource.bind(send)
          const nested = db.transaction(async (trx) => {
            await beside(1)
            await send(2)
            await trx.raw('savepoint plain')
            await beside(3)
            await send(4)
            await trx.raw('rollback to plain')
            const inMiddle = AsyncResource.bind(send)
            const failing = trx.transaction(async (inner) => {
              await send(5)
              await inMiddle(6)
              await inner.raw('select 1 / 0').then(ignore, ignore)
              await send(7)
              await beside(8)
            })
            await failing.catch(ignore)
            await trx.transaction(() => send(9))
            await end()
          })
          await nested.catch(ignore)
          await send(10)
        })
        expect(outcome).toEqual({ bookings: [], events })
      })

      it('goes on after a send that follows the failed statement of a transaction', async () => {
        const outcome = await run(async (db, ctx) => {
          const send = () => ctx.publish(Booked, { n: 1 })
          await db.transaction(async (trx) => trx.raw('select 1 / 0').then(ignore, send)).catch(ignore)
          await enter(db, ctx, 2)
        })
        expect(outcome).toEqual(both(2))
      })

      it('refuses a send whose tx has rolled back, and goes on', async () => {
        const outcome = await run(async (db, ctx) => {
          let tx = db.tx()
          await db.transaction((trx) => ((tx = trx.tx()), fail())).catch(ignore)
          expect(await settled(ctx.publish(Booked, { n: 1 }, { tx }))).toContain('rolled back')
          await enter(db, ctx, 2)
        })
        expect(outcome).toEqual(both(2))
      })

      it("lets the parallel transactions of a batch's items fail alone", async () => {
        const books = ledger()
        const acknowledged = reports('acknowledged', books.app)
        books.app.handleBatch(Book, { ...ONE_TRY, size: 8, maxWaitMs: 60_000 }, async (items, batch) => {
          const db = await library.on(batch.tx)
          await Promise.all(
            items.map(async ({ payload: { n }, ctx }) => {
              const work = (trx: Handle) => trx.book(n).then(() => ctx.publish(Booked, { n }))
              await db.transaction(async (trx) => (await work(trx), n % 2 === 1 && fail())).catch(ignore)
              await ctx.publish(Booked, { n: n + 10 })
            }),
          )
        })
        await books.app.start()
        await Promise.all(range(8).map((n) => books.app.send(Book, { n })))
        await untilCount('acknowledgements', acknowledged, 8)
        const { bookings, events } = await books.outcome()
        expect(bookings).toEqual([0, 2, 4, 6])
        expect(events.sort((a, b) => a - b)).toEqual([...bookings, ...range(8).map((n) => n + 10)])
      })

      it('refuses what a callback still does after its rollback, and fails the run for a send without tx', async () => {
        const { error, ...outcome } = await run(async (db, ctx) => {
          const ended = gate()
          let rest: Promise<string[]> | undefined
          const nested = db.transaction(() => {
            rest = ended.opened.then(() => Promise.all([db.book(1), ctx.publish(Booked, { n: 1 })].map(settled)))
            return fail()
          })
          await nested.catch(() => ended.open())
          expect(await rest).toEqual([expect.stringContaining('rolled back'), expect.stringContaining('rolled back')])
        })
        expect([outcome, causesOf(error)]).toEqual([NOTHING, expect.stringMatching(/^A statement or a send came from/)])
      })

      it('commits nothing if the handler returns while a transaction is open', async () => {
        const { error, ...outcome } = await run(async (db, ctx) => {
          const half = gate()
          db.transaction((trx) => enter(trx, ctx, 1).then(() => (half.open(), gate().opened))).catch(ignore)
          await half.opened
        })
        expect([outcome, causesOf(error)]).toEqual([NOTHING, expect.stringContaining('was still running')])
      })

      it("refuses a higher isolation than the handler's", async () => {
        const { error, ...outcome } = await run((db, ctx) =>
          db.transaction((trx) => enter(trx, ctx, 1), 'serializable'),
        )
        expect([outcome, causesOf(error)]).toEqual([NOTHING, expect.stringContaining('asked for serializable')])
      })
    })

    it.each(['serializable', 'repeatable read'])(
      'has no complaint and no repeat at a default of %s',
      async (isolation) => {
        const strict = openWith({ isolation })
        const complaints: string[] = []
        const complain = (_: object, message: string) => void complaints.push(message)
        const options = { logger: { ...silentLogger, warn: complain, error: complain } }
        const books = new Ledger(admin, target.schema, strict.database, options, { pollMs: 5 })
        const buses = [books.app, books.anotherBus(options, { pollMs: 5 })]
        const duplicates = reports('duplicate', ...buses)
        for (const bus of buses) {
          bus.handle(Book, ONE_TRY, async ({ n }, ctx) => {
            const db = await strict.on(ctx.tx)
            await db.transaction((trx) => enter(trx, ctx, n), isolation === 'serializable' ? isolation : undefined)
          })
        }
        await Promise.all(buses.map((bus) => bus.start()))
        await Promise.all(range(40).map((n) => books.app.send(Book, { n: n >> 1 })))
        await untilCount('duplicates', duplicates, 20)
        const { bookings, events } = await books.outcome()
        expect([bookings, events.sort((a, b) => a - b), complaints]).toEqual([range(20), range(20), []])
      },
    )
  })
}

/** The messages of the rejection, or `resolved`. */
function settled(work: PromiseLike<unknown>): Promise<string> {
  return Promise.resolve(work).then(() => 'resolved', causesOf)
}
