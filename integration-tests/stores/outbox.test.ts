import { describe, expect, it } from 'vitest'
import type { Transport } from 'waybill/transport'
import { range } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { gate, quiet, until, untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charged, Entry, poolOn } from './bank.js'

const urls = await need('postgres')

/** `transport`, with something to wait for before each batch. */
function delayed(transport: Transport, before: () => Promise<void>): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      return { ...connection, send: (...batch) => before().then(() => connection.send(...batch)) }
    },
  }
}

/** The numbers of one account, in the order of their first arrival. */
function firstArrivals(entries: { account: string; n: number }[], account: string) {
  return [...new Set(entries.filter((entry) => entry.account === account).map(({ n }) => n))]
}

describe.each(bothDatabases(urls?.postgres))('the outbox on %s', (_, open) => {
  it('sends what commits, with its id and metadata, and nothing that rolls back', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    const seen: unknown[] = []
    bus.handle(Entry, { delivery: 'at-least-once' }, (entry, { id, key, headers, correlationId }) =>
      seen.push({ entry, id, key, headers, correlationId }),
    )
    await bus.start()
    const failing = bank.transaction(async (tx) => {
      await bus.send(Entry, { account: 'a\0💸', n: 1 }, { tx })
      throw new Error('declined')
    })
    await expect(failing).rejects.toThrow('declined')
    const entry = { account: 'a\0💸', n: 2, note: '\0\ud800' }
    const metadata = { id: 'id\0💸', headers: { tenant: '\0é' }, correlationId: 'chain' }
    const receipt = await bank.transaction((tx) => bus.send(Entry, entry, { tx, ...metadata }))

    await untilCount('entries', seen, 1)
    await until('an empty outbox', async () => (await bank.count('outbox')) === 0)
    expect(receipt).toEqual({ id: metadata.id, stored: true, duplicate: false })
    expect(seen).toEqual([{ entry, key: entry.account, ...metadata }])
  })

  it('rejects a send in a transaction that has failed', async () => {
    const bank = await open()
    const bus = bank.busWithStore()
    await bus.start()
    const sent = bank.transaction((tx) => tx.query('select 1 / 0').catch(() => bus.publish(Charged, { n: 1 }, { tx })))
    await expect(sent).rejects.toMatchObject({ code: 'OUTBOX_WRITE_FAILED', outcome: 'rejected' })
  })

  it('leaves the rows of a bus with relay: false to a relay that knows no contract, in the same namespace', async () => {
    const bank = await open()
    const entries = await bank.entries()
    const writer = bank.busWithStore({ relay: false })
    await writer.start()
    await bank.busWithStore({}, { namespace: 'other' }).start()
    const { id } = await bank.transaction((tx) => writer.send(Entry, { account: 'a', n: 1 }, { tx }))
    await quiet()
    await writer.stop()
    expect([entries, await bank.count('outbox')]).toEqual([[], 1])

    await bank.busWithStore({}, { service: 'relay' }).start()
    await untilCount('entries', entries, 1)
    expect(entries).toEqual([{ id, account: 'a', n: 1 }])
  })

  it('sends at stop() what has just been committed', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ pollMs: 600_000 })
    await bus.start()
    await bank.transaction((tx) => bus.publish(Charged, { n: 1 }, { tx }))
    await bus.stop()
    expect(await bank.count('outbox')).toBe(0)
  })

  it("keeps each key's order with three relays, across batches", async () => {
    const bank = await open()
    const entries = await bank.entries()
    const buses = [
      bank.busWithStore({ pollMs: 5 }),
      bank.busWithStore({ pollMs: 5 }),
      bank.busWithStore({ pollMs: 5 }),
    ] as const
    await Promise.all(buses.map((bus) => bus.start()))
    const accounts = ['a', 'b', 'c']
    await Promise.all(
      accounts.map(async (account) => {
        for (const n of range(50)) await bank.transaction((tx) => buses[0].send(Entry, { account, n }, { tx }))
      }),
    )
    await bank.transaction((tx) =>
      Promise.all(range(550).map((n) => buses[1].send(Entry, { account: 'd', n }, { tx }))),
    )
    await until('every entry', () => new Set(entries.map(({ id }) => id)).size === 700)
    for (const account of accounts) expect(firstArrivals(entries, account)).toEqual(range(50))
    expect(firstArrivals(entries, 'd')).toEqual(range(550))
  })

  it('keeps the order when a relay stalls in mid-batch and another takes over', async () => {
    const bank = await open()
    const entries = await bank.entries()
    const [stalled, resume] = [gate(), gate()]
    let batches = 0
    const stall = async () => {
      if (++batches !== 3) return
      stalled.open()
      await resume.opened
    }
    const slow = bank.busWithStore({}, { transport: delayed(bank.transport, stall) })
    await slow.start()
    await bank.transaction((tx) => Promise.all(range(10).map((n) => slow.send(Entry, { account: 'a', n }, { tx }))))
    await stalled.opened
    await bank.busWithStore().start()
    await until('the takeover', async () => {
      await bank.rows(`update ${bank.schema}.waybill_relay_leases set expires_at = now()`)
      return entries.length > 2
    })
    resume.open()
    await until('every entry', () => firstArrivals(entries, 'a').length === 10)
    expect(firstArrivals(entries, 'a')).toEqual(range(10))
    expect(new Set(entries.map(({ id }) => id)).size).toBe(10)
  })
})

if (urls) {
  it('does not skip a transaction that commits after a later one', async () => {
    const bank = await Bank.on(poolOn(urls.postgres))
    const receipts = await bank.receipts()
    const bus = bank.busWithStore()
    await bus.start()
    await bank.transaction(async (early) => {
      await bus.publish(Charged, { n: 1 }, { tx: early })
      await bank.transaction((tx) => bus.publish(Charged, { n: 2 }, { tx }))
      await untilCount('receipts', receipts, 1)
    })
    await untilCount('receipts', receipts, 2)
    expect(receipts).toEqual([2, 1])
  })
}
