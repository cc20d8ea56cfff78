import { describe, expect, it } from 'vitest'
import { migrating, type Bus, type BusOptions, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import type { PostgresStoreOptions } from 'waybill/postgres'
import { answering, unreachable } from '../support/connection.js'
import { problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { gate, quiet, until, untilCount } from '../support/wait.js'
import { Bank, Charge, Charged, Entry, ONE_TRY, poolOn } from './bank.js'

const urls = await need('postgres')

const ACCOUNTS = ['a', 'b', 'c']
const PAST = new Date(Date.now() - 60_000)

/** Its skips move the time of day too, so a test decides when the cut comes. */
class CutClock extends SkippableClock {
  private aheadMs = 0

  override now(): number {
    return super.now() + this.aheadMs
  }

  skipTo(time: number): void {
    const ms = time - this.now()
    this.aheadMs += ms
    this.skip(ms)
  }
}

/** `transport`, whose sends wait for `opened`, and do not time out meanwhile. */
function sendingAfter(transport: Transport, opened: Promise<void>): Transport {
  return {
    ...transport,
    timing: { ...transport.timing, requestTimeoutMs: 300_000, sendTimeoutMs: 300_000 },
    async connect(context) {
      const connection = await transport.connect(context)
      return { ...connection, send: (...batch) => opened.then(() => connection.send(...batch)) }
    },
  }
}

async function open() {
  const bank = await Bank.on(poolOn(urls?.postgres ?? ''))
  return { bank, from: bank.transport, to: memory() }
}

async function started(bank: Bank, options: Partial<BusOptions>, store: PostgresStoreOptions = {}) {
  const bus = bank.busWithStore({ pollMs: 20, ...store }, options)
  await bus.start()
  return bus
}

/** A bus that leaves its rows in the outbox. */
const writerOn = (bank: Bank, transport: Transport, service = 'bank') =>
  started(bank, { transport, service }, { relay: false })

const write = (bank: Bank, bus: Bus, accounts: string[], ns: number[], note?: string) =>
  bank.transaction((tx) =>
    Promise.all(
      ns.flatMap((n) => accounts.map((account) => bus.send(Entry, { account, n, note }, { tx, id: `${account}${n}` }))),
    ),
  )

const numbers = (entries: { account: string; n: number }[], account: string) =>
  entries.filter((entry) => entry.account === account).map(({ n }) => n)

async function receiptsOn(bank: Bank, transport: Transport) {
  const seen: number[] = []
  const bus = bank.bus({ service: 'receipts', transport })
  bus.subscribe(Charged, { delivery: 'at-least-once' }, ({ n }) => seen.push(n))
  await bus.start()
  return seen
}

const untilRows = (bank: Bank, count: number) => expect.poll(() => bank.count('outbox')).toBe(count)

describe.runIf(urls)('the outbox across a cut', () => {
  it("sends a deep backlog once and in each key's order, with the batch that waits through the pause", async () => {
    const { bank, from, to } = await open()
    const clock = new CutClock()
    const maxClockErrorMs = 10_000
    const cut = clock.now() + 600_000
    const confirmations = gate()
    const slow = sendingAfter(to, confirmations.opened)
    const transport = migrating({ from: clock.on(from), to: slow, cutAt: new Date(cut), maxClockErrorMs })
    const [onOld, onNew] = [await bank.entries(), await bank.entries({ transport: to })]
    const bus = await started(bank, { transport })
    await write(bank, bus, ACCOUNTS, [0])
    await untilRows(bank, 0)

    clock.skipTo(cut - 2 * maxClockErrorMs)
    await write(bank, bus, ACCOUNTS, range(400).slice(1))
    // A relay renews its lease only while it is at work, so it has read its batch by then.
    const expiries = new Set<string>()
    await until('a renewed lease', async () => {
      const leases = await bank.rows<{ at: string }>(
        `select expires_at::text as at from ${bank.schema}.waybill_relay_leases`,
      )
      for (const { at } of leases) expiries.add(at)
      return expiries.size > 1
    })
    clock.skipTo(cut + 3 * maxClockErrorMs)
    await write(bank, bus, ACCOUNTS, [400, 401])
    // While that batch is unconfirmed, the other relay must not read its rows again.
    await quiet()
    confirmations.open()
    await untilRows(bank, 0)
    await write(bank, bus, ACCOUNTS, [402])

    await until('the last entries', () => ACCOUNTS.every((account) => numbers(onNew, account).includes(402)))
    for (const account of ACCOUNTS)
      expect([numbers(onOld, account), numbers(onNew, account)]).toEqual([[0], range(403).slice(1)])
  })

  it('sends the rows for both brokers in order from a process that has never reached the old one', async () => {
    const { bank, from, to } = await open()
    const alias = { ...from, address: 'memory://another-name' }
    const entries = await bank.entries({ transport: to })
    await write(bank, await writerOn(bank, migrating({ from: alias, to }), 'other'), ACCOUNTS, [0])
    await write(bank, await writerOn(bank, from), ACCOUNTS, [1])
    const transport = migrating({ from: unreachable(from), to, cutAt: PAST })
    await write(bank, await writerOn(bank, transport), ACCOUNTS, [2])
    const origins = await bank.rows(`select distinct origin from ${bank.schema}.waybill_outbox`)
    expect(origins).toHaveLength(3)

    await started(bank, { transport })
    await untilCount('entries', entries, 9)
    for (const account of ACCOUNTS) expect(numbers(entries, account)).toEqual([0, 1, 2])
  })

  it('holds back a key behind a row for the old broker that is set aside, and calls no row stranded', async () => {
    const { bank, from, to } = await open()
    const narrow = { ...to, capabilities: { ...to.capabilities, maxBodyBytes: { command: 100, event: 100 } } }
    const entries = await bank.entries({ transport: to })
    const before = await writerOn(bank, migrating({ from, to }))
    await write(bank, before, ['a'], [0], 'x'.repeat(100))
    const bus = await started(bank, { transport: migrating({ from: unreachable(from), to: narrow, cutAt: PAST }) })
    await until('the row to be set aside', async () => (await bus.stats()).store?.setAside === 1)
    await write(bank, bus, ['a', 'b'], [1])
    await untilCount('entries', entries, 1)
    expect((await bus.stats()).store).toMatchObject({ setAside: 1, blocked: 1 })
    await bus.stop()

    let refusing = true
    const full = answering(to, () => (refusing ? 'refused' : undefined))
    await bank.rows(`update ${bank.schema}.waybill_origins set relayed_at = null`)
    await bank.rows(
      `update ${bank.schema}.waybill_outbox set set_aside_at = null, error = null where error is not null`,
    )
    const next = await started(bank, { transport: migrating({ from: unreachable(from), to: full, cutAt: PAST }) })
    expect((await next.stats()).store).toMatchObject({ outboxBacklog: 2, stranded: 0 })
    refusing = false
    await untilCount('entries', entries, 3)
    expect(entries.map(({ id }) => id)).toEqual(['b1', 'a0', 'a1'])
  })

  it.for([
    ['up', (from: Transport) => from],
    ['down', unreachable],
  ] as const)("leaves alone a service's rows for a third broker, while the old one is %s", async ([, reach]) => {
    const { bank, from, to } = await open()
    const entries = await bank.entries({ transport: to })
    const third = memory()
    await write(bank, await writerOn(bank, third, 'other'), ['other'], [0])
    await write(bank, await writerOn(bank, { ...memory(), address: from.address }, 'namesake'), ['namesake'], [0])
    await write(bank, await writerOn(bank, migrating({ from, to })), ['a'], [0])

    await started(bank, { transport: migrating({ from: reach(from), to, cutAt: PAST }) })
    await untilCount('entries', entries, 1)
    await untilRows(bank, 2)
    const onThird = await bank.entries({ transport: third })
    await started(bank, { transport: third, service: 'other' })
    await untilCount('entries', onThird, 1)
    expect([...entries, ...onThird].map(({ id }) => id)).toEqual(['a0', 'other0'])
  })

  it.for([
    ['before', undefined],
    ['after', PAST],
  ] as const)('gives the old broker the rows that know of no migration, %s the cut', async ([, cutAt]) => {
    const { bank, from, to } = await open()
    const entries = await bank.entries()
    const writer = await writerOn(bank, from, 'other')
    await write(bank, writer, ['a'], [0])
    // The first release wrote neither column.
    await bank.rows(`update ${bank.schema}.waybill_outbox set origin = '', key_hash = null`)
    await write(bank, writer, ['a'], [1])
    const publisher = await writerOn(bank, to)
    const onNew = await receiptsOn(bank, to)
    await bank.transaction((tx) => publisher.publish(Charged, { n: 1 }, { tx }))

    // The new broker's relay is at work while the old one's cannot be.
    const first = await started(bank, { transport: migrating({ from: unreachable(from), to }) })
    await untilCount('events', onNew, 1)
    await first.stop()
    expect(await bank.count('outbox')).toBe(2)

    await started(bank, { transport: migrating({ from, to, cutAt }) })
    await untilCount('entries', entries, 2)
    expect(numbers(entries, 'a')).toEqual([0, 1])
  })

  it('knows on the new broker an id that it handled on the old one', async () => {
    const { bank, from, to } = await open()
    const worker = bank.busWithStore({}, { transport: migrating({ from, to }) })
    worker.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    const duplicates = reports('duplicate', worker)
    await worker.start()
    for (const cutAt of [undefined, PAST]) {
      const sender = await started(bank, { transport: migrating({ from, to, cutAt }) })
      await bank.transaction((tx) => sender.send(Charge, { n: 1 }, { tx }))
      await untilRows(bank, 0)
      await expect.poll(() => bank.bookings()).toEqual([1])
      await sender.stop()
    }
    await untilCount('duplicates', duplicates, 1)
    expect(await bank.bookings()).toEqual([1])
  })
})

describe.runIf(urls)('the outbox of a bus with routes', () => {
  it("sends an effectively-once handler's message on another broker, whose outage holds up no other rows", async () => {
    const { bank, from: commands, to: events } = await open()
    const [entries, receipts] = [await bank.entries(), await receiptsOn(bank, events)]
    let refusing = true
    const routes = [{ contracts: [Charged], transport: answering(events, () => (refusing ? 'refused' : undefined)) }]
    const bus = bank.busWithStore({ pollMs: 20 }, { transport: commands, routes })
    bus.handle(Charge, ONE_TRY, async ({ n }, ctx) => {
      await ctx.publish(Charged, { n })
      await ctx.send(Entry, { account: 'a', n })
    })
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await untilCount('entries', entries, 1)
    await expect.poll(() => problemsOf(bus)).toMatch(new RegExp(`Relaying to \\S+ for memory at ${events.address}: `))

    refusing = false
    await untilCount('receipts', receipts, 1)
    await expect.poll(() => problemsOf(bus)).toBe('')
    expect(receipts).toEqual([1])
  })

  it('shows the trouble of each relay in health()', async () => {
    const { bank, from: commands, to: events } = await open()
    const bus = await started(bank, { transport: commands, routes: [{ contracts: [Charged], transport: events }] })
    await bank.rows(`alter table ${bank.schema}.waybill_relay_leases rename to gone`)
    const expected = [commands, events].map(({ address }) => `Reading the outbox for memory at ${address}`)
    await expect
      .poll(() =>
        bus
          .health()
          .problems.map(({ component }) => component)
          .sort(),
      )
      .toEqual(expected.sort())
  })
})
