// The recipe of docs/guides/recurring.md, on the test kit and on each real broker.
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { createBus, PermanentError, transportFromUrl, type BusOptions, type TransactionalBus } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { createTestKit, type TestKitOptions } from 'waybill/testing'
import {
  repeat,
  schedule,
  SCHEDULES_TABLE,
  sendDue,
  type Schedule,
  type Sql,
} from '../../examples/recurring/recurring.js'
import { poolOn } from '../stores/bank.js'
import { silentLogger } from '../support/connection.js'
import { range, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually } from '../support/wait.js'

const HOUR_MS = 3_600_000
const Hourly = schedule('reports.close', HOUR_MS)

/** With no unique key, so that a second run of a period shows. */
const RUNS_TABLE = 'create table runs (since timestamptz, until timestamptz)'

function recordRuns(bus: TransactionalBus<Sql>, { contract }: Schedule, check?: () => void): void {
  bus.handle(contract, { delivery: 'effectively-once' }, async ({ from, to }, { tx }) => {
    await tx.query('insert into runs values ($1, $2)', [from, to])
    check?.()
  })
}

async function runsIn(database: Sql): Promise<[from: number, to: number][]> {
  const { rows } = await database.query('select * from runs order by since', [])
  return (rows as { since: Date; until: Date }[]).map(({ since, until }) => [since.getTime(), until.getTime()])
}

const db = await emptyPGlite()
afterAll(() => db.close())

async function onKit(options: TestKitOptions) {
  await db.exec(`drop schema public cascade; create schema public; ${SCHEDULES_TABLE}; ${RUNS_TABLE}`)
  const kit = createTestKit({ patienceMs: 60_000, ...options })
  const start = kit.now().getTime()
  const shared = { service: 'reports', namespace: uniqueName(), transport: kit.transport, logger: silentLogger }
  return {
    kit,
    replica: async (plan = Hourly, check?: () => void) => {
      const bus = stoppedAfterTest(createBus({ ...shared, store: postgresStore(db) }))
      recordRuns(bus, plan, check)
      await bus.start()
      return { bus, poll: () => db.transaction((tx) => sendDue(bus, tx, plan, kit.now())) }
    },
    after: async (hours: number, ...replicas: { poll: () => Promise<void> }[]) => {
      await kit.advance(hours * HOUR_MS)
      await Promise.all(replicas.map(({ poll }) => poll()))
      await kit.drain()
    },
    /** The periods that have run, in hours from the start. */
    hours: async () => (await runsIn(db)).map((run) => run.map((at) => (at - start) / HOUR_MS).join('-')),
  }
}

describe.for([
  { mode: 'a well-behaved broker', options: {} },
  { mode: 'a hostile broker', options: { hostile: { seed: 1 } } },
])('a schedule, with $mode,', ({ options }) => {
  it('runs each period once when it has ended, whichever replicas seed it, restart or change its length', async () => {
    const { replica, after, hours } = await onKit(options)
    const [a, b] = [await replica(), await replica()]
    await after(0.25, a, b)
    await after(0.5, a, b)
    expect(await hours()).toEqual([])
    await after(0.25, a, b, a)
    expect(await hours()).toEqual(['0.25-1'])

    await a.bus.stop()
    const restarted = await replica()
    await after(0, restarted)
    await after(1, b, restarted)
    const deployed = await replica(schedule('reports.close', 2 * HOUR_MS))
    await after(1, deployed, b)
    await after(1, deployed, b)
    await after(1, deployed)
    await after(1, deployed)
    expect(await hours()).toEqual(['0.25-1', '1-2', '2-3', '3-4', '4-6'])
  })

  it('goes on after a run that is retried or dead-lettered, and a redrive runs that period once', async () => {
    const { kit, replica, after, hours } = await onKit(options)
    const failures = [new PermanentError('The report is broken'), new Error('The printer is busy')]
    const only = await replica(Hourly, () => {
      const failure = failures.shift()
      if (failure !== undefined) throw failure
    })
    for (const wait of [0, 1, 0, 1, 1]) await after(wait, only)
    expect(await hours()).toEqual(['1-2', '2-3'])
    expect(await only.bus.deadLetters(Hourly.contract).redrive()).toBe(1)
    await kit.drain()
    expect(await hours()).toEqual(['0-1', '1-2', '2-3'])
  })

  it('sends a period again if its transaction rolled back, and never because the inbox has forgotten it', async () => {
    const { kit, replica, after, hours } = await onKit(options)
    const only = await replica()
    await after(0, only)
    await after(1)
    await db.transaction((tx) => sendDue(only.bus, tx, Hourly, kit.now()).then(() => tx.rollback()))
    await after(0)
    expect(await hours()).toEqual([])
    await after(0, only)
    await db.exec('delete from waybill.waybill_inbox')
    await after(0, only)
    expect(await hours()).toEqual(['0-1'])
  })
})

it('makes up an outage that is longer than the retention of messages and ids', async () => {
  const Daily = schedule('reports.close', 24 * HOUR_MS)
  const { replica, after, hours } = await onKit({})
  const before = await replica(Daily)
  await after(0, before)
  await before.bus.stop()
  await after(24 * 105)
  const back = await replica(Daily)
  await after(0, back)
  expect(await hours()).toHaveLength(100)
  await after(0, back)
  expect(await hours()).toEqual(range(105).map((day) => `${24 * day}-${24 * (day + 1)}`))
})

it('repeats its work after a failure, and ends in mid-pause', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => undefined)
  onTestFinished(() => logged.mockRestore())
  const work = vi.fn(() => Promise.reject(new Error('Postgres is down')))
  const life = new AbortController()
  const loops = [repeat(work, 1, life.signal), repeat(() => Promise.resolve(), HOUR_MS, life.signal)]
  await eventually(() => expect(work.mock.calls.length).toBeGreaterThan(1))
  life.abort()
  await Promise.all(loops)
})

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker, 'postgres')
  if (!urls) continue

  it(`runs each period once on ${broker}, with three replicas that race, stop and come back`, async () => {
    const everyMs = 250
    const plan = schedule('reports.close', everyMs)
    const namespace = uniqueName()
    const pool = poolOn(urls.postgres, { options: `-c search_path=${namespace}` })
    await pool.query(`create schema ${namespace}; ${SCHEDULES_TABLE}; ${RUNS_TABLE}`)
    onTestFinished(() => pool.query(`drop schema ${namespace} cascade`).then(() => undefined))
    const url = broker === 'rabbitmq' ? withLongTimeouts(urls[broker]) : urls[broker]
    const shared: Omit<BusOptions, 'store'> = {
      service: 'reports',
      namespace,
      transport: await transportFromUrl(url),
      logger: silentLogger,
    }

    const sent: unknown[] = []

    async function replica(): Promise<() => Promise<void>> {
      const bus = stoppedAfterTest(createBus({ ...shared, store: postgresStore(pool, { schema: namespace }) }))
      recordRuns(bus, plan)
      bus.use({ send: ({ payload }, next) => (sent.push(JSON.stringify(payload)), next()) })
      await bus.start()
      const life = new AbortController()
      const poll = async (): Promise<void> => {
        const tx = await pool.connect()
        await tx.query('begin')
        await sendDue(bus, tx, plan).finally(() => tx.query('commit').finally(() => tx.release()))
      }
      const polling = repeat(poll, 20, life.signal)
      const stop = async (): Promise<void> => {
        life.abort()
        await polling
        await bus.stop()
      }
      onTestFinished(stop)
      return stop
    }

    /** Every period from the first until now has run, and none twice. */
    async function expectRunsUntil(until: number): Promise<void> {
      await eventually(async () => {
        const ended = (await runsIn(pool)).filter(([, to]) => to <= until + everyMs)
        expect(ended.at(-1)?.[1]).toBeGreaterThan(until)
        expect(ended.slice(1).map(([from]) => from)).toEqual(ended.slice(0, -1).map(([, to]) => to))
      })
    }

    const stops = await Promise.all(range(3).map(replica))
    await expectRunsUntil(Date.now() + 3 * everyMs)
    await Promise.all(stops.map((stop) => stop()))
    const missed = Date.now() + 2 * everyMs
    await eventually(() => expect(Date.now()).toBeGreaterThan(missed))
    await replica()
    await expectRunsUntil(Date.now())
    // The inbox would hide it if two replicas had sent one period.
    expect(sent).toEqual([...new Set(sent)])
  })
}
