import { describe, expect, it } from 'vitest'
import { transportFromUrl, type Bus } from 'waybill'
import { deadLettersOf, problemsOf, range, reports } from '../support/fixture.js'
import { need, needPrivate } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { proxyTo } from '../support/tcp-proxy.js'
import { gate, quiet, until, untilCount } from '../support/wait.js'
import { Bank, Charge, Charged, Entry, ONE_TRY, poolOn } from './bank.js'

const [postgres, nats] = await Promise.all([needPrivate('postgres'), needPrivate('nats')])
const urls = await need('rabbitmq')

const untilProblem = (bus: Bus, problem: RegExp) =>
  until(
    () => `${problem.source} in: ${problemsOf(bus)}`,
    () => problem.test(problemsOf(bus)),
  )
const untilHealthy = (bus: Bus) =>
  until(
    () => `the end of: ${problemsOf(bus)}`,
    () => bus.health().status === 'healthy',
  )

if (postgres) {
  describe('while Postgres is down', () => {
    it('messages wait, health() says why, and none uses an attempt', async () => {
      const bank = await Bank.on(poolOn(postgres.url))
      const receipts = await bank.receipts()
      const bus = bank.busWithStore()
      const acknowledged = reports('acknowledged', bus)
      const killed = gate()
      const inside: number[] = []
      // The kill meets one handler between statements, one about to commit, one in a statement and one that catches the error.
      bus.handle(Charge, ONE_TRY, async ({ n }, ctx) => {
        const first = !inside.includes(n)
        await bank.book(ctx.tx, n)
        await ctx.publish(Charged, { n })
        inside.push(n)
        if (first && n === 2) await ctx.tx.query('select pg_sleep(100)')
        await killed.opened
        if (n === 0) await ctx.tx.query('select')
        if (n === 3) await ctx.tx.query('select').catch(() => 'swallowed')
      })
      await bus.start()
      for (const n of range(4)) await bus.send(Charge, { n })
      await untilCount('handlers', inside, 4)
      await postgres.kill()
      killed.open()
      for (const n of range(16)) await bus.send(Charge, { n: n + 4 })
      await untilProblem(bus, /^Postgres: Cannot use Postgres: .*ECONNREFUSED/m)
      await untilProblem(bus, /^Handling "bank.charge": Cannot use Postgres/m)
      expect([bus.health().status, acknowledged]).toEqual(['unhealthy', []])

      await postgres.restart()
      await untilCount('acknowledgements', acknowledged, 20)
      await until('every receipt', () => new Set(receipts).size === 20)
      await untilHealthy(bus)
      expect([await bank.bookings(), await deadLettersOf(bus, Charge)]).toEqual([range(20), []])
    })

    it.each([
      ['is still silent', 20_000, /^Handling.*Cannot use Postgres/m],
      ['answers again', 100_000, /^Postgres: Cannot use Postgres/m],
    ])(
      'a handler that times out on a silent connection uses no attempt, when Postgres %s',
      async (_, timeoutMs, problem) => {
        const bank = await Bank.on(poolOn(postgres.url))
        const proxy = await proxyTo(postgres.url)
        const [database, time] = [poolOn(proxy.url), new SkippableClock()]
        const bus = bank.busWithStore({ timeoutMs: 20_000 }, { database, transport: time.on(bank.transport) })
        const acknowledged = reports('acknowledged', bus)
        let runs = 0
        bus.handle(Charge, { ...ONE_TRY, timeoutMs, graceMs: 0 }, async ({ n }, { tx }) => {
          if (++runs === 1) proxy.silence()
          await bank.book(tx, n)
        })
        await bus.start()
        // Shorten the timeout only now, since `start()` does not retry a connection that fails.
        database.options.connectionTimeoutMillis = 1000
        await bus.send(Charge, { n: 1 })
        await until('the silence', () => runs > 0)
        await time.skipUntil(problem.source, () => problem.test(problemsOf(bus)))
        proxy.restore()
        await time.skipUntil('the second run', () => runs > 1)
        await untilCount('acknowledgements', acknowledged, 1)
        await time.skipUntil('health', () => bus.health().status === 'healthy')
        expect([await bank.bookings(), await deadLettersOf(bus, Charge)]).toEqual([[1], []])
      },
    )

    it('start() rejects, and may be called again', async () => {
      const bank = await Bank.on(poolOn(postgres.url))
      const proxy = await proxyTo(postgres.url)
      const database = poolOn(proxy.url, { connectionTimeoutMillis: 100 })
      const bus = bank.busWithStore({}, { database })
      proxy.silence()
      await expect(bus.start()).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' })
      proxy.restore()
      database.options.connectionTimeoutMillis = 0
      await bus.start()
    })
  })

  it('start() rejects a wrong password for Postgres', async () => {
    const bank = await Bank.on(poolOn(postgres.url))
    const bus = bank.busWithStore({}, { database: poolOn(postgres.url.replace(':waybill@', ':wrong@')) })
    await expect(bus.start()).rejects.toThrow(/Cannot use Postgres: password authentication failed/)
  })
}

if (postgres && nats) {
  it('a bus that only uses the outbox starts and writes while the broker is down, and sends when it is back', async () => {
    const bank = await Bank.on(poolOn(postgres.url))
    const transport = await transportFromUrl(nats.url)
    await nats.kill()
    const worker = bank.busWithStore({}, { transport })
    worker.handle(Charge, ONE_TRY, () => undefined)
    await expect(worker.start()).rejects.toMatchObject({ code: 'BROKER_UNREACHABLE' })

    const bus = bank.busWithStore({}, { transport, sends: [Entry] })
    await bus.start()
    const write = (n: number) => bank.transaction((tx) => bus.send(Entry, { account: 'a', n }, { tx }))
    for (const n of range(10)) await write(n)
    await quiet()
    expect([bus.health().status, await bank.count('outbox')]).toEqual(['unhealthy', 10])
    expect(problemsOf(bus)).toMatch(/Cannot reach/)
    await nats.restart()
    await until('an empty outbox', async () => (await bank.count('outbox')) === 0)

    await nats.kill()
    for (const n of range(10)) await write(n + 10)
    await nats.restart()
    const entries = await bank.entries({ transport })
    await untilCount('entries', entries, 20)
    await untilHealthy(bus)
    expect(entries.map(({ n }) => n)).toEqual(range(20))
  })
}

if (postgres && urls) {
  it('a bus that only uses the outbox does not start with a wrong password for the broker', async () => {
    const bank = await Bank.on(poolOn(postgres.url))
    const transport = await transportFromUrl(urls.rabbitmq.replace(':waybill@', ':wrong@'))
    await expect(bank.busWithStore({}, { transport }).start()).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' })
  })
}
