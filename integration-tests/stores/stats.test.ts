import { describe, expect, it } from 'vitest'
import { applicationOf } from '@waybill/core/operating'
import { range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Entry, ONE_TRY } from './bank.js'

const urls = await need('postgres')
const databases = bothDatabases(urls?.postgres)

const tablesOf = async (bank: Bank) =>
  (await bank.rows(`select from pg_tables where schemaname = $1 and tablename like 'waybill%'`, [bank.schema])).length

describe.each(databases)('the stats of %s', (_, open) => {
  it('count the inbox, the waiting rows and those set aside, in this namespace alone', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ relay: false })
    const stranger = bank.busWithStore({ relay: false }, { namespace: 'elsewhere' })
    const processed = reports('processed', bus)
    bus.handle(Charge, ONE_TRY, () => undefined)
    await bus.start()
    await stranger.start()
    const empty = { inbox: 0, outboxBacklog: 0, outboxOldestAgeMs: 0, setAside: 0, blocked: 0, stranded: 0 }
    expect((await bus.stats()).store).toEqual(empty)

    for (const n of range(2)) await bus.send(Charge, { n })
    await untilCount('processed charges', processed, 2)
    for (const n of range(4)) await bank.transaction((tx) => bus.send(Entry, { account: 'a', n }, { tx }))
    const outbox = `${bank.schema}.waybill_outbox`
    const nth = (n: number) => `position = (select position from ${outbox} order by position offset ${n} limit 1)`
    await bank.rows(
      `update ${outbox} set set_aside_at = now(), error = 'large', created_at = now() - interval '9 hours' where ${nth(0)}`,
    )
    await bank.rows(`update ${outbox} set created_at = now() - interval '1 hour' where ${nth(2)}`)

    const { store } = await bus.stats()
    expect(store).toMatchObject({ inbox: 2, outboxBacklog: 3, setAside: 1, stranded: 3 })
    expect(Math.floor(Number(store?.outboxOldestAgeMs) / 3_600_000)).toBe(1)
    expect((await stranger.stats()).store).toEqual(empty)
  })

  it('estimate tables that are too large to count', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ relay: false })
    await bus.start()
    const many = 'from generate_series(1, 130000) n'
    const [inbox, outbox] = [`${bank.schema}.waybill_inbox`, `${bank.schema}.waybill_outbox`]
    await bank.rows(`insert into ${inbox} select $1, 's', int4send(n), now() + interval '1 day' ${many}`, [
      bank.namespace,
    ])
    await bank.rows(
      `insert into ${outbox} (namespace, channel, contract, envelope, body) select $1, 'c', 'c', '', '' ${many}`,
      [bank.namespace],
    )
    await bank.rows(`analyze ${inbox}, ${outbox}`)
    const { store } = await bus.stats()
    expect(Number(store?.inbox) / 130_000).toBeCloseTo(1, 1)
    expect(Number(store?.outboxBacklog) / 130_000).toBeCloseTo(1, 1)
  })

  it('are absent, with the reason, when the tables are gone', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ relay: false })
    bus.handle(Entry, { delivery: 'at-least-once' }, () => undefined)
    await bus.start()
    await bank.rows(`drop table ${bank.schema}.waybill_outbox`)
    const stats = await bus.stats()
    expect(stats).not.toHaveProperty('store')
    expect(stats.problems.map(({ message }) => message).join()).toContain('waybill_outbox')
    expect(stats.subscriptions).toMatchObject([{ backlog: 0 }])
  })
})

describe.each(databases)('the tables on %s', (_, open) => {
  it('are left to the operator under provision: false', async () => {
    const bank = await open()
    const bus = bank.busWithStore({}, { provision: false })
    await expect(bus.start()).rejects.toMatchObject({ code: 'STORE_NOT_MIGRATED' })
    const operator = await applicationOf(bus)?.connect()
    expect((await operator?.diff())?.store).toBe('outdated')
    expect(await tablesOf(bank)).toBe(0)
    await operator?.apply(() => undefined)
    expect((await operator?.diff())?.store).toBe('current')
    await operator?.close()
    await bus.start()
  })

  it("are left to the user's own tool under migrate: false, also by the operator", async () => {
    const bank = await open()
    const operator = await applicationOf(bank.busWithStore({ migrate: false }))?.connect()
    expect((await operator?.diff())?.store).toBe('blocked')
    await expect(operator?.apply(() => undefined)).rejects.toMatchObject({ code: 'STORE_NOT_MIGRATED' })
    await operator?.close()
    expect(await tablesOf(bank)).toBe(0)
  })
})
