import { waybill } from '@waybill/cli/fixture'
import { expect, it, onTestFinished } from 'vitest'
import { channel, createBus, migrating, query, transportFromUrl, type Bus, type BusOptions } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { messageOf } from '@waybill/core/internal'
import { z } from 'zod'
import type { Assessment } from '../../packages/cli/src/check/assess.js'
import type { Plan } from '../../packages/cli/src/migrate/plan-text.js'
import { clearedAfterTest, silentLogger, unreachable } from '../support/connection.js'
import { stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { topology } from './topology-rig.js'

const schema = z.int()
const Orders = channel('orders', {
  orderBy: () => 'one',
  partitions: 1,
  events: { placed: { schema }, paid: { schema } },
})
const Quote = query('quote', { schema, reply: schema })
const delivery = 'at-least-once'

const broker = () => memory({ name: uniqueName() })
const busWith = (options: Omit<BusOptions, 'service'>) =>
  stoppedAfterTest(createBus({ service: 'shop', logger: silentLogger, ...options }))
const run = (bus: Bus, args: string) => waybill(args.split(' '), { app: { default: bus } })

for (const name of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(name)
  if (!urls) continue

  it(`on ${name}, topology and check say what start() does without provisioning`, async () => {
    const options = {
      namespace: uniqueName(),
      transport: clearedAfterTest(await transportFromUrl(urls[name])),
      provision: false,
    }
    const seen: string[] = []
    const worker = busWith({ ...options, sends: [Orders.events.placed] })
    worker.subscribeBatch(
      Orders,
      { delivery, size: 10, maxWaitMs: 1 },
      (items) => void seen.push(...items.map(({ type }) => type)),
    )
    worker.respond(Quote, { delivery }, (n) => 2 * n)
    expect((await topology(worker, 'apply')).code).toBe(0)
    expect((await run(worker, 'send orders.paid 1')).code).toBe(0)
    await worker.start()
    await untilCount('events', seen, 1)
    expect(seen).toEqual(['paid'])

    const asker = busWith({ ...options, sends: [Quote] })
    const { refusals } = await topology(asker, 'apply')
    const checked = JSON.parse((await run(asker, `check --json --url ${urls[name]}`)).stdout) as Assessment
    const outcome = await asker.start().then(() => asker.request(Quote, 2, { timeoutMs: 60_000 }), messageOf)
    const said = [refusals, checked.refusals].map((each) => each[0]?.message ?? 4)
    expect(said).toEqual([outcome, outcome])
  })
}

it('migrate plan names a channel as a whole, and leaves out a query on another route', async () => {
  const [from, other] = [broker(), broker()]
  const to = broker()
  const noReplies = { ...to, capabilities: { ...to.capabilities, broadcast: false } }
  const routes = [{ contracts: [Quote], transport: other }]
  const bus = busWith({ transport: migrating({ from, to: noReplies }), routes, sends: [Orders.events.placed, Quote] })
  const [plan] = (JSON.parse((await run(bus, 'migrate plan --json')).stdout) as { migrations: Plan[] }).migrations
  expect(plan?.refusals).toEqual([])
  const limits = Object.fromEntries(plan?.limits.map(({ topic, contracts }) => [topic, contracts]) ?? [])
  expect(limits).toMatchObject({ 'unlisted-subscribers': ['orders'], 'other-routes': ['quote'] })
})

it("outbox shows a row's type, and hands it to the broker of its channel", async () => {
  const database = await emptyPGlite()
  onTestFinished(() => database.close())
  const writer = busWith({ transport: unreachable(broker()), store: postgresStore(database, { relay: false }) })
  await writer.start()
  await database.transaction((tx) => writer.publish(Orders.events.paid, 1, { tx }))
  await writer.stop()

  const events = broker()
  const bus = busWith({
    transport: broker(),
    routes: [{ contracts: [Orders], transport: events }],
    store: postgresStore(database),
  })
  expect((await run(bus, 'outbox list --contract orders')).stdout).toContain('orders (orders.paid)')
  expect((await run(bus, 'outbox list --contract orders.paid')).stderr).toContain('--contract orders.')
  expect((await run(bus, 'outbox retry --stranded --yes')).stdout).toContain(
    `1 row to ${events.name} at ${events.address}`,
  )
})
