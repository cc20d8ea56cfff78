import { expect, it } from 'vitest'
import { range, reports } from '../support/fixture.js'
import { need, needPrivate } from '../support/servers.js'
import { until, untilCount } from '../support/wait.js'
import { Bank, Charge, Entry, poolOn } from './bank.js'

const urls = await need('postgres')
const bouncer = urls && (await needPrivate('pgbouncer', { upstreamPort: Number(new URL(urls.postgres).port) }))

if (bouncer) {
  it('migrates, drops duplicates and relays in order behind transaction-mode pooling', async () => {
    const bank = await Bank.on(poolOn(bouncer.url))
    const entries = await bank.entries()
    const busWithStore = () => bank.busWithStore({}, { database: poolOn(bouncer.url) })
    const buses = [busWithStore(), busWithStore(), busWithStore()] as const
    const [processed, duplicates] = [reports('processed', ...buses), reports('duplicate', ...buses)]
    for (const bus of buses) {
      bus.handle(Charge, { delivery: 'effectively-once', retry: { delayMs: 1 } }, async ({ n }, ctx) => {
        await bank.book(ctx.tx, n)
        await ctx.send(Entry, { account: `account-${n}`, n })
        if (n % 5 === 0 && ctx.attempt === 1) throw new Error('declined')
      })
    }
    await Promise.all(buses.map((bus) => bus.start()))

    await Promise.all(range(100).map((n) => buses[0].send(Charge, { n: n >> 1 })))
    for (const n of range(50)) await bank.transaction((tx) => buses[1].send(Entry, { account: 'a', n }, { tx }))
    await untilCount('successes', processed, 50)
    await untilCount('duplicates', duplicates, 50)
    await until('every entry', () => new Set(entries.map(({ id }) => id)).size === 100)

    expect(await bank.bookings()).toEqual(range(50))
    expect([...new Set(entries.filter(({ account }) => account === 'a').map(({ n }) => n))]).toEqual(range(50))

    // One client meets several server connections, and none of them has kept a setting.
    const client = poolOn(bouncer.url, { max: 1 })
    const backends = new Set<number>()
    await until('a second server connection', async () => {
      const text = `select pg_backend_pid() as pid, current_setting('statement_timeout') as timeout`
      for (const { pid, timeout } of (await client.query<{ pid: number; timeout: string }>(text)).rows) {
        expect(timeout).toBe('0')
        backends.add(pid)
      }
      return backends.size > 1
    })
  })
}
