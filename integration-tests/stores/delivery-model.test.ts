import { describe, expect, it } from 'vitest'
import { command, event } from 'waybill'
import type { Transport } from 'waybill/transport'
import { deadLettersOf, problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { until, untilCount } from '../support/wait.js'
import { Bank, Charge, Charged, ONE_TRY, poolOn } from './bank.js'

const urls = await need('postgres')
const { schema } = Charge
const open = () => Bank.on(poolOn(urls?.postgres ?? ''))

describe.skipIf(urls === undefined)('the outbox', () => {
  it('keeps the rows of a full channel, and sends them all once there is room', async () => {
    const Capped = command('bank.capped', { schema, maxMessages: 2 })
    const bank = await open()
    const bus = bank.busWithStore()
    const seen: number[] = []
    const control = bus.handle(Capped, { delivery: 'at-least-once' }, ({ n }) => seen.push(n))
    control.pause()
    const setAside = reports('set-aside', bus)
    await bus.start()
    await bank.transaction((tx) => Promise.all(range(5).map((n) => bus.send(Capped, { n }, { tx }))))
    await until('a complaint', () => problemsOf(bus).includes('at its cap'))
    expect(await bank.count('outbox')).toBe(3)
    control.resume()
    await untilCount('commands', seen, 5)
    expect([seen.toSorted(), setAside]).toEqual([range(5), []])
  })

  it('does not repeat a transient message that may have left', async () => {
    const Tick = event('bank.tick', { schema, durability: 'transient' })
    const bank = await open()
    let batches = 0
    const transport: Transport = {
      ...bank.transport,
      connect: async (context) => ({
        ...(await bank.transport.connect(context)),
        send: () => Promise.reject(new Error(`reset ${++batches}`)),
      }),
    }
    const bus = bank.busWithStore({}, { transport })
    await bus.start()
    expect(await bank.transaction((tx) => bus.publish(Tick, { n: 1 }, { tx }))).toMatchObject({ stored: false })
    await until('an empty outbox', async () => (await bank.count('outbox')) === 0)
    expect(batches).toBe(1)
  })
})

describe.skipIf(urls === undefined)('the inbox', () => {
  it('takes a late copy of a message that was handled for a duplicate, not for one that expired', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const [processed, duplicates] = [reports('processed', bus), reports('duplicate', bus)]
    const control = bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await untilCount('successes', processed, 1)
    control.pause()
    await Promise.all([1, 2].map((n) => bus.send(Charge, { n }, { expiresInMs: 1 })))
    const sentAt = Date.now()
    await until('the expiry', () => Date.now() > sentAt + 1)
    const expired = reports('expired', bus)
    control.resume()
    await until('both verdicts', () => duplicates.length + expired.length === 2)
    expect(await deadLettersOf(bus, Charge)).toMatchObject([{ id: 'charge-2', reason: 'expired' }])
    expect([await bank.bookings(), await bank.count('inbox')]).toEqual([[1], 1])
  })

  it('lets a rewind run only what it has not recorded, and a new group run all', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const acknowledged = reports('acknowledged', bus)
    const control = bus.subscribe(Charged, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    await bus.start()
    for (const n of range(3)) await bus.publish(Charged, { n }, { id: `e${n}` })
    await untilCount('acknowledgements', acknowledged, 3)
    control.pause()
    await control.drained()
    // Restore the state that a backup from before the last event would hold.
    await bank.rows(`delete from ${bank.schema}.bookings where n = 2`)
    await bank.rows(`delete from ${bank.schema}.waybill_inbox where message_id = 'e2'`)
    await bus.rewind(Charged, { to: 'beginning' })
    control.resume()
    await untilCount('acknowledgements', acknowledged, 6)
    expect(await bank.bookings()).toEqual([0, 1, 2])

    const later = bank.busWithStore()
    const processed = reports('processed', later)
    later.subscribe(Charged, { ...ONE_TRY, group: 'new', from: 'beginning' }, ({ n }, { tx }) => bank.book(tx, 10 + n))
    await later.start()
    await untilCount('successes', processed, 3)
    expect(await bank.bookings()).toEqual([0, 1, 2, 10, 11, 12])
  })
})
