import { waybill } from '@waybill/cli/fixture'
import { describe, expect, it } from 'vitest'
import { command, type Bus, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import { answering, breakable, unreachable } from '../support/connection.js'
import { problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { until, untilCount } from '../support/wait.js'
import { bothDatabases, Charged, Entry, type Bank } from './bank.js'

const urls = await need('postgres')

const numbers = (entries: { account: string; n: number }[], account: string) =>
  entries.filter((entry) => entry.account === account).map(({ n }) => n)

const write = (bank: Bank, bus: Bus, account: string, ns: number[], note?: string) =>
  bank.transaction((tx) =>
    Promise.all(ns.map((n) => bus.send(Entry, { account, n, note }, { tx, id: `${account}${n}` }))),
  )

const storeStats = async (bus: Bus) => (await bus.stats()).store

const narrow = (transport: Transport): Transport => ({
  ...transport,
  capabilities: { ...transport.capabilities, maxBodyBytes: { command: 100, event: 100 } },
})

/** Another broker with the same address as the bank's broker, like two AWS accounts in one region. */
const namesake = (bank: Bank): Transport => ({ ...memory(), address: bank.transport.address })

/** A transport that connects to whichever broker is set, or to none, and drops its connection at each change. */
function switchable(first: Transport) {
  let target = first
  const { transport, disconnect } = breakable({ ...first, connect: (context) => target.connect(context) })
  function set(next: Transport) {
    target = next
    disconnect()
  }
  return { transport, set }
}

/** Runs `waybill outbox` on an application that is like the bank's buses. */
const outbox = (bank: Bank, args: string, transport = bank.transport, stdin?: string) =>
  waybill(['outbox', ...args.split(' ')], {
    app: { default: bank.busWithStore({}, { transport }) },
    stdin,
    terminal: stdin !== undefined,
  })

async function listed(bank: Bank, args = '', transport?: Transport) {
  const { stdout } = await outbox(bank, `list --json ${args}`.trim(), transport)
  return (stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line) as { position: string })
}

/** Makes the heartbeats of stopped relays this much older. */
async function age(bank: Bank) {
  await bank.rows(`update ${bank.schema}.waybill_outbox set created_at = created_at - interval '1 minute'`)
  await bank.rows(`update ${bank.schema}.waybill_origins set relayed_at = relayed_at - interval '1 minute'`)
}

describe.each(bothDatabases(urls?.postgres))('a row of the outbox on %s', (_, open) => {
  /** The account "a" has a row that is set aside, and `behind` more. */
  async function withRowSetAside(behind: number) {
    const bank = await open()
    const entries = await bank.entries()
    const writer = bank.busWithStore({ relay: false })
    const relay = bank.busWithStore({}, { transport: narrow(bank.transport) })
    const setAside = reports('set-aside', relay)
    await writer.start()
    await write(bank, writer, 'a', [0], 'x'.repeat(100))
    await write(bank, writer, 'a', range(behind + 1).slice(1))
    await write(bank, writer, 'b', [0])
    await relay.start()
    await untilCount('entries', entries, 1)
    await until('the blocked rows', async () => (await storeStats(relay))?.blocked === behind)
    return { bank, entries, writer, relay, setAside }
  }

  it('is set aside for its size, holds back more than a batch of its key alone, and is retried in order', async () => {
    const { bank, entries, writer, relay, setAside } = await withRowSetAside(520)
    await write(bank, writer, 'a', [521])
    await write(bank, writer, 'b', [1])
    await untilCount('entries', entries, 2)
    await until('a complaint', () => problemsOf(writer).includes('behind a row of their key that is set aside'))
    expect(setAside).toMatchObject([{ contract: 'bank.entry', id: 'a0', error: { code: 'PAYLOAD_TOO_LARGE' } }])
    expect(await storeStats(relay)).toMatchObject({ setAside: 1, blocked: 521, outboxBacklog: 521 })
    expect(numbers(entries, 'a')).toEqual([])
    await relay.stop()

    await bank.busWithStore().start()
    expect(await outbox(bank, 'retry')).toMatchObject({ code: 0, stdout: 'Retried 1 row.\n' })
    await untilCount('entries', entries, 524)
    expect(numbers(entries, 'a')).toEqual(range(522))
    await until('health', () => problemsOf(writer) === '')
  })

  it('is listed and discarded with no broker, which lets its key go on', async () => {
    const { bank, entries } = await withRowSetAside(2)
    const down = unreachable(bank.transport)
    expect(await listed(bank, '', down)).toMatchObject([
      { state: 'set-aside', id: 'a0', key: 'a', service: 'bank', error: expect.stringMatching(/limit/) as string },
      { state: 'blocked', id: 'a1', body: '{"account":"a","n":1}', address: bank.transport.address },
      { state: 'blocked', id: 'a2' },
    ])
    expect((await outbox(bank, 'list --state blocked --limit 1', down)).stdout).toMatch(
      /^POSITION +STATE.*\n +\d+ +blocked +\S+ +bank\.entry +a1 +a +bank +memory:\S+ +-\n$/,
    )
    expect(await outbox(bank, 'discard', down)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--yes/) as string,
    })
    expect(await outbox(bank, 'discard', down, 'n\n')).toMatchObject({ code: 1, stdout: 'Discarded 0 rows.\n' })
    expect(await outbox(bank, 'discard --dry-run', down)).toMatchObject({ code: 0, stdout: 'Would discard 1 row.\n' })
    expect(await outbox(bank, 'discard --yes --id a1', down)).toMatchObject({ code: 1, stdout: 'Discarded 0 rows.\n' })
    expect(await bank.count('outbox')).toBe(3)

    expect(await outbox(bank, 'discard', down, 'y\n')).toMatchObject({ code: 0, stdout: 'Discarded 1 row.\n' })
    await untilCount('entries', entries, 3)
    expect(numbers(entries, 'a')).toEqual([1, 2])
  })

  it('lets its key go on when it is deleted with SQL', async () => {
    const { bank, entries } = await withRowSetAside(2)
    await bank.rows(`delete from ${bank.schema}.waybill_outbox where error is not null`)
    await untilCount('entries', entries, 3)
    expect(numbers(entries, 'a')).toEqual([1, 2])
  })

  it.each(['{', '{}'])('is set aside if its envelope is %s, and holds back its key', async (envelope) => {
    const bank = await open()
    const entries = await bank.entries()
    const writer = bank.busWithStore({ relay: false })
    await writer.start()
    await write(bank, writer, 'a', [0])
    await bank.rows(`update ${bank.schema}.waybill_outbox set envelope = $1`, [envelope])
    await write(bank, writer, 'a', [1])
    await write(bank, writer, 'b', [0])
    await bank.busWithStore().start()
    await until('the blocked row', async () => (await storeStats(writer))?.blocked === 1)
    await untilCount('entries', entries, 1)
    expect([entries, await listed(bank)]).toMatchObject([[{ id: 'b0' }], [{ state: 'set-aside' }, { id: 'a1' }]])
  })

  it.each([
    ['refused', { setAside: 0, blocked: 0, outboxBacklog: 3 }, [0, 1, 2]],
    ['invalid', { setAside: 1, blocked: 2, outboxBacklog: 2 }, []],
  ] as const)('that the broker has once called %s gives %j', async (status, stats, arrivals) => {
    const bank = await open()
    const entries = await bank.entries()
    let answer: typeof status | undefined = status
    const bus = bank.busWithStore({}, { transport: answering(bank.transport, () => answer) })
    await bus.start()
    await write(bank, bus, 'a', range(3))
    await until('a complaint', () => /the test says so|set aside/.test(problemsOf(bus)))
    expect(await storeStats(bus)).toMatchObject(stats)
    answer = undefined
    await write(bank, bus, 'b', [0])
    await untilCount('entries', entries, arrivals.length + 1)
    expect(numbers(entries, 'a')).toEqual(arrivals)
  })

  it('waits, and shows in health(), while its contract conflicts with the broker', async () => {
    const bank = await open()
    await bank.entries()
    const bus = bank.busWithStore()
    await bus.start()
    const Unordered = command(Entry.name, { schema: Entry.schema })
    await bank.transaction((tx) => bus.send(Unordered, { account: 'a', n: 1 }, { tx }))
    await until('a complaint', () => problemsOf(bus).includes('conflicts'))
    const [row] = await listed(bank)
    expect(row).toMatchObject({ state: 'waiting' })
    await outbox(bank, `discard --yes --position ${String(row?.position)}`)
    await until('health', () => problemsOf(bus) === '')
  })

  it.each([
    ['other addresses', (bank: Bank) => [bank.transport, memory({ name: `${bank.namespace}-2` })]],
    ['no names', () => [memory(), memory()]],
    ['one address', (bank: Bank) => [bank.transport, namesake(bank)]],
  ])('goes only to its own of two brokers with %s', async (_, brokers) => {
    const bank = await open()
    const sides = await Promise.all(
      brokers(bank).map(async (transport, index) => {
        const bus = bank.busWithStore({ pollMs: 5 }, { transport })
        await bus.start()
        return { account: `side${index}`, bus, entries: await bank.entries({ transport }) }
      }),
    )
    for (const n of range(30)) for (const { bus, account } of sides) await write(bank, bus, account, [n])
    await until('an empty outbox', async () => (await bank.count('outbox')) === 0)
    for (const { account, entries } of sides) {
      await untilCount('entries', entries, 30)
      expect(entries.map(({ id }) => id)).toEqual(range(30).map((n) => `${account}${n}`))
    }
  })

  it.each([
    ['has never answered', (bank: Bank) => ({ transport: unreachable(memory({ name: `${bank.namespace}-2` })) })],
    ['has no marker', (bank: Bank) => ({ transport: memory({ name: `${bank.namespace}-2` }), provision: false })],
  ])('goes to no other broker though its own %s', async (_, options) => {
    const bank = await open()
    const entries = await bank.entries()
    const [neighbour, writer] = [bank.busWithStore(), bank.busWithStore({ relay: false }, options(bank))]
    await neighbour.start()
    await writer.start()
    await write(bank, writer, 'a', [0])
    await write(bank, neighbour, 'b', [0])
    await until("the neighbour's entry", () => numbers(entries, 'b').length > 0)
    await neighbour.stop()
    expect([entries, await listed(bank)]).toMatchObject([[{ id: 'b0' }], [{ id: 'a0', state: 'stranded' }]])
  })

  it('of the first release goes to one of two brokers', async () => {
    const bank = await open()
    const transports = [bank.transport, memory()]
    const seen = await Promise.all(transports.map((transport) => bank.entries({ transport })))
    const writer = bank.busWithStore({ relay: false })
    await writer.start()
    await Promise.all(range(20).map((n) => write(bank, writer, `k${n}`, [n])))
    await bank.rows(`update ${bank.schema}.waybill_outbox set origin = '', key_hash = null`)
    await Promise.all(transports.map((transport) => bank.busWithStore({}, { transport }).start()))
    await until('every entry', async () => seen.flat().length >= 20 && (await bank.count('outbox')) === 0)
    expect(seen.flat()).toHaveLength(20)
  })

  it('reaches its broker under a new address, ahead of later rows, though it was written during an outage', async () => {
    const bank = await open()
    const entries = await bank.entries()
    const before = bank.busWithStore()
    await before.start()
    await before.stop()
    const during = bank.busWithStore({}, { transport: unreachable(bank.transport) })
    await during.start()
    await write(bank, during, 'a', [0, 1])
    await during.stop()

    const moved = { ...bank.transport, address: 'memory://moved' }
    const writer = bank.busWithStore({ relay: false }, { transport: moved })
    await writer.start()
    await write(bank, writer, 'a', [2])
    await bank.busWithStore({}, { transport: moved, service: 'relay' }).start()
    await untilCount('entries', entries, 3)
    expect(numbers(entries, 'a')).toEqual([0, 1, 2])
  })

  it('follows a running bus to a broker that was made anew at its address', async () => {
    const bank = await open()
    const link = switchable(bank.transport)
    const bus = bank.busWithStore({}, { transport: link.transport })
    await bus.start()
    link.set(unreachable(bank.transport))
    await write(bank, bus, 'a', [0])
    const rebuilt = namesake(bank)
    const entries = await bank.entries({ transport: rebuilt })
    link.set(rebuilt)
    await untilCount('entries', entries, 1)
    expect(entries).toMatchObject([{ id: 'a0' }])
  })

  it('waits for a bus that started during an outage, if its address has had several brokers', async () => {
    const bank = await open()
    const other = namesake(bank)
    const [own, wrong] = [await bank.entries({ transport: other }), await bank.entries()]
    const before = bank.busWithStore({}, { transport: other })
    await before.start()
    await before.stop()
    const neighbour = bank.busWithStore({ pollMs: 5 })
    await neighbour.start()

    const link = switchable(unreachable(other))
    const bus = bank.busWithStore({}, { transport: link.transport })
    await bus.start()
    await write(bank, bus, 'a', [0])
    await write(bank, neighbour, 'b', [0])
    await untilCount("the neighbour's entry", wrong, 1)
    link.set(other)
    await untilCount('entries', own, 1)
    expect([own, wrong]).toMatchObject([[{ id: 'a0' }], [{ id: 'b0' }]])
  })

  it('has one marker on its broker, though several services start together', async () => {
    const bank = await open()
    await Promise.all(range(5).map((n) => bank.busWithStore({}, { service: `service-${n}` }).start()))
    const markers = await bank.rows(`select count(*)::int from ${bank.schema}.waybill_origins group by marker`)
    expect(markers).toEqual([{ count: 5 }])
  })

  it('shows as stranded while no relay serves its broker, until it is handed over', async () => {
    const bank = await open()
    const entries = await bank.entries()
    const gone = memory({ name: `${bank.namespace}-gone` })
    const writer = bank.busWithStore({ relay: false }, { transport: gone, service: 'shop' })
    const relay = bank.busWithStore()
    await Promise.all([writer.start(), relay.start()])
    await write(bank, writer, 'a', range(3))
    await writer.stop()
    await age(bank)
    await until('a complaint', () => problemsOf(relay).includes(`"shop" wrote for memory at ${gone.address}`))
    expect([await storeStats(relay), entries]).toMatchObject([{ stranded: 3, outboxBacklog: 3 }, []])

    expect((await outbox(bank, 'retry')).stdout).toBe('Retried 0 rows.\n')
    expect((await outbox(bank, 'retry --stranded --yes --written-for x')).stdout).toBe('Handed over 0 rows.\n')
    const { stdout, stderr } = await outbox(bank, 'retry --stranded', undefined, 'y\n')
    expect(stderr).toContain(`Send 3 rows written for ${gone.address} to ${bank.transport.address} instead?`)
    expect(stdout).toBe('Handed over 3 rows.\n')
    await untilCount('entries', entries, 3)
    expect(numbers(entries, 'a')).toEqual(range(3))
    await until('health', () => problemsOf(relay) === '')
  })

  it("reaches the starting bus's own new group, as does an event published during start()", async () => {
    const bank = await open()
    const writer = bank.busWithStore({ relay: false })
    await writer.start()
    await bank.transaction((tx) => Promise.all(range(20).map((n) => writer.publish(Charged, { n }, { tx }))))
    const slowToCreate: Transport = {
      ...bank.transport,
      async connect(context) {
        const connection = await bank.transport.connect(context)
        const apply: typeof connection.topology.apply = async (resource) => {
          if (resource.role === 'source') await new Promise((resolve) => setTimeout(resolve, 300))
          await connection.topology.apply(resource)
        }
        return { ...connection, topology: { ...connection.topology, apply } }
      },
    }
    const bus = bank.busWithStore({}, { transport: slowToCreate })
    const seen: number[] = []
    bus.subscribe(Charged, { delivery: 'at-least-once' }, ({ n }) => seen.push(n))
    await Promise.all([bus.start(), bus.publish(Charged, { n: 20 })])
    await untilCount('events', seen, 21)
    expect(seen.toSorted((a, b) => a - b)).toEqual(range(21))
  })
})
