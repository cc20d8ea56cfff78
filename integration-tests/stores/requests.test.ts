import { describe, expect, it } from 'vitest'
import { query, type TransactionContext } from 'waybill'
import { z } from 'zod'
import { reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { changed } from '../support/transports.js'
import { eventually, gate } from '../support/wait.js'
import { bothDatabases, Charged, ONE_TRY, type Sql } from './bank.js'

const urls = await need('postgres')

const Debit = query('bank.debit', { schema: z.int(), reply: z.object({ run: z.int(), note: z.string() }) })

describe.each(bothDatabases(urls?.postgres))('an effectively-once responder on %s', (_, open) => {
  it('runs a request once with its sends, and gives its reply to whoever asks again', async () => {
    const bank = await open()
    const receipts = await bank.receipts()
    const [bus, other] = [bank.busWithStore(), bank.bus({ service: 'https://other' })]
    let runs = 0
    bus.respond(Debit, ONE_TRY, async (n, ctx) => {
      await bank.book(ctx.tx, n)
      await ctx.publish(Charged, { n })
      return { run: ++runs, note: '💸\0' }
    })
    await Promise.all([bus.start(), other.start()])
    const replies = await Promise.all([bus, bus, other].map((asker) => asker.request(Debit, 5, { id: 'debit-1' })))
    expect(replies).toEqual(Array(3).fill({ run: 1, note: '💸\0' }))
    expect(await bank.bookings()).toEqual([5])
    await eventually(() => expect(receipts).toEqual([5]))
  })

  it('rolls back when its reply is invalid, so that the request can be asked again', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    let run = 0.5
    bus.respond(Debit, ONE_TRY, (n, { tx }) => bank.book(tx, n).then(() => ({ run, note: '' })))
    await bus.start()
    await expect(bus.request(Debit, 5, { id: 'debit-1' })).rejects.toMatchObject({ code: 'REQUEST_FAILED' })
    expect(await bank.bookings()).toEqual([])
    run = 1
    expect(await bus.request(Debit, 5, { id: 'debit-1' })).toMatchObject({ run: 1 })
  })

  it('commits nothing of a run that a middleware ends without a reply', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    bus.use({ handle: ({ ctx }) => bank.book((ctx as TransactionContext<Sql>).tx, 1) })
    bus.respond(Debit, ONE_TRY, () => ({ run: 1, note: '' }))
    await bus.start()
    await expect(bus.request(Debit, 5)).rejects.toMatchObject({ code: 'REQUEST_FAILED' })
    expect(await bank.bookings()).toEqual([])
  })

  it('lets no copy of a request commit once its asker has been told that it failed', async () => {
    const bank = await open()
    const transport = changed(bank.transport, (real) => ({
      consume: (subscription, intake) =>
        real.consume(subscription, {
          ...intake,
          deliver: (each) => intake.deliver({ ...each, ack: () => Promise.resolve() }),
        }),
    }))
    const [failing, successor, asker] = [bank.busWithStore({}, { transport }), bank.busWithStore(), bank.bus()]
    const acknowledged = reports('acknowledged', successor)
    failing.respond(Debit, ONE_TRY, () => Promise.reject(new Error('not now')))
    successor.respond(Debit, ONE_TRY, (n, { tx }) => bank.book(tx, n).then(() => ({ run: 2, note: '' })))
    await Promise.all([failing.start(), asker.start()])
    await expect(asker.request(Debit, 5, { timeoutMs: 200_000 })).rejects.toMatchObject({ code: 'REQUEST_FAILED' })
    await failing.stop()
    await successor.start()
    await eventually(() => expect(acknowledged).toHaveLength(1))
    expect(await bank.bookings()).toEqual([])
  })

  it('leaves the reply to its successor if it dies between the commit and the reply', async () => {
    const bank = await open()
    const committed = gate()
    const transport = changed(bank.transport, () => ({
      send() {
        committed.open()
        return Promise.reject(new Error('the process is dying'))
      },
    }))
    const [dying, successor, asker] = [bank.busWithStore({}, { transport }), bank.busWithStore(), bank.bus()]
    const duplicates = reports('duplicate', successor)
    dying.respond(Debit, ONE_TRY, () => ({ run: 1, note: '' }))
    successor.respond(Debit, ONE_TRY, () => ({ run: 2, note: '' }))
    await Promise.all([dying.start(), asker.start()])
    const reply = asker.request(Debit, 5, { timeoutMs: 200_000 })
    await committed.opened
    await dying.stop({ timeoutMs: 0 })
    await successor.start()
    expect([await reply, duplicates.length]).toEqual([{ run: 1, note: '' }, 1])
  })
})
