import { describe, expect, it, onTestFinished } from 'vitest'
import { command, createBus, event, migrating, PermanentError, type Bus, type BusOptions, type Stats } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import type { Transport } from 'waybill/transport'
import { z } from 'zod'
import type { Assessment } from '../../packages/cli/src/check/assess.js'
import { waybill, type RunOptions } from '../../packages/cli/src/run.fixture.js'
import type { Report } from '../../packages/cli/src/topology/report.js'
import { silentLogger, unreachable } from '../support/connection.js'
import { reports, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { eventually, untilCount } from '../support/wait.js'

const schema = z.int()
const Charge = command('charge', { schema })
const Charged = event('charged', { schema })
const AT_LEAST_ONCE = { delivery: 'at-least-once' } as const
const PAST = new Date('2020-01-01')

const broker = (): Transport => memory({ name: uniqueName() })
const nameOf = ({ name, address }: Transport) => ({ name, address })
const titleOf = ({ name, address }: Transport) => `${name} at ${address}`

/** It sends and handles `Charge` over `commands`, and `Charged` over `events`. Every message becomes a dead letter. */
function shop(commands: Transport, events: Transport, options: Partial<BusOptions> = {}): Bus {
  const routes = [{ contracts: [Charged], transport: events }]
  const sends = [Charge, Charged]
  const bus = createBus({ service: 'shop', transport: commands, routes, sends, logger: silentLogger, ...options })
  const fail = () => Promise.reject(new PermanentError('no'))
  bus.handle(Charge, AT_LEAST_ONCE, fail)
  bus.subscribe(Charged, AT_LEAST_ONCE, fail)
  return stoppedAfterTest(bus)
}

const run = (bus: Bus, args: string, options?: RunOptions) =>
  waybill(args.split(' '), { app: { default: bus }, ...options })

async function jsonOf<T>(bus: Bus, args: string, code = 0): Promise<T> {
  const outcome = await run(bus, `${args} --json`)
  expect(outcome.code, outcome.stderr).toBe(code)
  return JSON.parse(outcome.stdout) as T
}

/** What arrives on one broker alone. */
async function listenOn(transport: Transport): Promise<string[]> {
  const seen: string[] = []
  const bus = stoppedAfterTest(createBus({ service: 'shop', transport, logger: silentLogger }))
  bus.handle(Charge, AT_LEAST_ONCE, (n) => seen.push(`charge ${n}`))
  bus.subscribe(Charged, AT_LEAST_ONCE, (n) => seen.push(`charged ${n}`))
  await bus.start()
  return seen
}

describe('topology', () => {
  it("creates each contract's resources on its own broker, and names that broker", async () => {
    const [commands, events] = [broker(), broker()]
    const bus = shop(commands, events, { provision: false })
    const plan = await run(bus, 'topology plan')
    expect(plan.stdout).toContain(`\ncharge on ${titleOf(commands)}\n`)
    expect(plan.stdout).toContain(`\ncharged (group shop) on ${titleOf(events)}\n`)
    expect((await run(bus, 'topology check')).stdout).toContain(`, for charged on ${titleOf(events)}\n`)

    const { brokers, resources } = await jsonOf<Report>(bus, 'topology apply')
    expect(brokers).toEqual([commands, events].map(nameOf))
    expect(new Set(resources.map((each) => `${each.state} ${each.contract} ${each.broker?.address}`))).toEqual(
      new Set([`created charge ${commands.address}`, `created charged ${events.address}`]),
    )
    await bus.start()
    expect((await run(shop(events, commands), 'topology check')).code).toBe(1)
  })

  it('prepares both brokers of a migration, with its records, for a bus that may not', async () => {
    const [from, to] = [broker(), broker()]
    await run(shop(from, from), 'topology apply')
    const both = migrating({ from, to })
    const bus = shop(both, both, { provision: false })
    await expect(bus.start()).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })

    const { resources } = await jsonOf<Report>(bus, 'topology apply')
    const createdOn = ({ address }: Transport) =>
      new Set(resources.flatMap((it) => (it.state === 'created' && it.broker?.address === address ? it.contract : [])))
    const records = ['waybill.migration', 'waybill.migration-answers']
    expect(createdOn(from)).toEqual(new Set(records))
    expect(createdOn(to)).toEqual(new Set([...records, 'charge', 'charged']))
    await bus.start()
    expect(bus.health().status).toBe('healthy')
  })

  it('creates nothing on any broker if one refuses, and says which', async () => {
    const [commands, events] = [broker(), broker()]
    const brief = { ...events, capabilities: { ...events.capabilities, maxRetentionMs: 1 } }
    const bus = shop(commands, brief)
    expect((await run(bus, 'topology apply')).stdout).toContain(`refused   On ${titleOf(events)}: "charged" asks for`)
    const { refusals, resources } = await jsonOf<Report>(bus, 'topology plan', 1)
    expect(refusals).toMatchObject([{ contract: 'charged', broker: nameOf(events) }])
    expect(new Set(resources.map(({ state }) => state))).toEqual(new Set(['missing']))
  })

  it('takes a URL in place of the broker with its address, and leaves every contract on its route', async () => {
    const [commands, events] = [broker(), broker()]
    const locked = shop(unreachable(commands), unreachable(events))
    const one = await run(locked, `topology apply --url ${events.address}`)
    expect([one.code, one.stderr]).toEqual([2, expect.stringContaining(`error: Cannot reach ${titleOf(commands)}`)])

    const env = { WAYBILL_ADMIN_URL: `${events.address} ${commands.address}` }
    expect((await run(locked, 'topology apply', { env })).code).toBe(0)
    expect((await run(locked, `topology check --url ${events.address} --url ${commands.address}`)).code).toBe(0)
    expect((await run(shop(commands, events), 'topology check')).code).toBe(0)
    expect((await run(shop(events, commands), 'topology check')).code).toBe(1)
  })

  it('refuses a URL that could stand for either broker, and two for one', async () => {
    const events = broker()
    const bus = shop(broker(), events)
    const unclear = await run(bus, `topology apply --url ${broker().address}`)
    expect([unclear.code, unclear.stderr]).toEqual([2, expect.stringContaining('Cannot tell which')])
    const twice = await run(bus, `topology apply --url ${events.address} --url ${events.address}`)
    expect([twice.code, twice.stderr]).toEqual([2, expect.stringContaining('Two URLs stand for')])
  })
})

describe('check', () => {
  const slow = (base: Transport): Transport => ({ ...base, timing: { ...base.timing, leaseMs: 123_000 } })

  it('compares each contract with the broker that it is on', async () => {
    const [commands, events] = [broker(), slow(broker())]
    const [bus, args] = [shop(commands, events), `check --url ${broker().address}`]
    expect(await jsonOf<Assessment>(bus, args)).toMatchObject({
      brokers: [
        { ...nameOf(commands), contracts: ['charge'] },
        { ...nameOf(events), contracts: ['charged'] },
      ],
      differences: [{ topic: 'lease', contracts: ['charged'], broker: nameOf(events) }],
    })
    expect((await run(bus, args)).stdout).toContain(`for:   charged, now on ${titleOf(events)}\n`)
  })

  it("compares a migration's side in use, or its old broker if the new one is asked about", async () => {
    const [from, to] = [broker(), broker()]
    const presentFor = async (cutAt: Date | undefined, { address }: Transport) => {
      const both = migrating({ from, to, cutAt })
      return (await jsonOf<Assessment>(shop(both, both), `check --url ${address}`)).present
    }
    expect(await presentFor(undefined, broker())).toEqual(nameOf(from))
    expect(await presentFor(PAST, broker())).toEqual(nameOf(to))
    expect(await presentFor(PAST, to)).toEqual(nameOf(from))
  })
})

describe('with one broker down', () => {
  it('send and dlq work on the other, and name the one that they cannot reach', async () => {
    const [commands, events] = [broker(), broker()]
    const worker = shop(commands, events)
    const letters = reports('dead-lettered', worker)
    await worker.start()
    const bus = shop(unreachable(commands), events)

    const sent = await run(bus, 'send charged 1')
    expect([sent.stdout, sent.stderr]).toEqual([expect.stringContaining(`"charged" to ${titleOf(events)}`), ''])
    await untilCount('dead letters', letters, 1)
    expect((await run(bus, 'dlq purge charged --dry-run')).stdout).toContain(`on ${events.address}.`)
    expect(await jsonOf(bus, 'dlq purge charged --yes')).toMatchObject({ count: 1, brokers: [nameOf(events)] })

    for (const args of ['send charge 1', 'dlq list charge', 'topology check']) {
      const { code, stderr } = await run(bus, args)
      expect([code, stderr], args).toEqual([2, expect.stringContaining(`error: Cannot reach ${titleOf(commands)}`)])
    }
  })

  it("stats gives the other's figures, and exits with 1", async () => {
    const [commands, events] = [broker(), broker()]
    await run(shop(commands, events), 'topology apply')
    const bus = shop(unreachable(commands), events)
    await run(bus, 'send charged 1')
    const { subscriptions, problems } = await jsonOf<Stats>(bus, 'stats', 1)
    expect(subscriptions.map(({ brokers, backlog }) => [brokers, backlog])).toEqual([
      [[titleOf(commands)], undefined],
      [[titleOf(events)], 1],
    ])
    expect(problems).toMatchObject([{ component: expect.stringContaining(titleOf(commands)) as string }])
    expect((await run(bus, 'stats')).stdout).toMatch(new RegExp(`BROKER\n.*\ncharged +shop +1 .*${titleOf(events)}\n`))
  })

  it('send needs only the side of a migration that is in use', async () => {
    const [from, to] = [broker(), broker()]
    const [onOld, onNew] = [await listenOn(from), await listenOn(to)]
    const send = async (n: number, options: Parameters<typeof migrating>[0]) =>
      (await run(shop(migrating(options), broker()), `send charge ${n}`)).code
    expect(await send(1, { from, to: unreachable(to) })).toBe(0)
    expect(await send(2, { from: unreachable(from), to })).toBe(2)
    expect(await send(3, { from: unreachable(from), to, cutAt: PAST })).toBe(0)
    expect(await send(4, { from, to: unreachable(to), cutAt: PAST })).toBe(2)
    await eventually(() => expect([onOld, onNew]).toEqual([['charge 1'], ['charge 3']]))
  })
})

it('dlq and stats cover both brokers of a migration', async () => {
  const [from, to] = [broker(), broker()]
  for (const side of [from, to]) {
    const worker = shop(side, side)
    const letters = reports('dead-lettered', worker)
    await worker.start()
    await worker.send(Charge, 1)
    await untilCount('dead letters', letters, 1)
    await worker.stop()
  }
  const bus = shop(migrating({ from, to }), to)
  const { subscriptions } = await jsonOf<Stats>(bus, 'stats')
  expect(subscriptions[0]).toMatchObject({ deadLetters: 2, brokers: [from, to].map(titleOf) })
  expect(await jsonOf(bus, 'dlq purge charge --yes')).toMatchObject({ count: 2, brokers: [from, to].map(nameOf) })
})

it("outbox retry --stranded hands each row to its contract's broker in use, and leaves a row with no known route", async () => {
  const database = await emptyPGlite()
  onTestFinished(() => database.close())
  const store = postgresStore(database)
  const Foreign = command('foreign', { schema })
  const writer = createBus({
    service: 'old',
    transport: unreachable(broker()),
    store: postgresStore(database, { relay: false }),
    logger: silentLogger,
  })
  await stoppedAfterTest(writer).start()
  await database.transaction(async (tx) => {
    for (const n of [1, 2]) await writer.send(Charge, n, { tx })
    await writer.send(Foreign, 3, { tx })
    await writer.publish(Charged, 4, { tx })
  })
  await writer.stop()

  const [from, to, events] = [broker(), broker(), broker()]
  const seen = [await listenOn(from), await listenOn(to), await listenOn(events)]
  const handOver = 'outbox retry --stranded --yes'
  const outage = shop(migrating({ from, to }), unreachable(events), { store })
  const refused = await run(outage, handOver)
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining(`error: Cannot reach ${titleOf(events)}`)])
  expect(await jsonOf(outage, `${handOver} --position 1`)).toMatchObject({ brokers: [{ ...nameOf(from), count: 1 }] })

  const relay = async (transport: Transport, expected: string[][]) => {
    const bus = createBus({ service: 'shop', transport, store, logger: silentLogger })
    await stoppedAfterTest(bus).start()
    await eventually(() => expect(seen).toEqual(expected))
    await bus.stop()
  }
  await relay(from, [['charge 1'], [], []])

  const rest = await run(shop(migrating({ from, to, cutAt: PAST }), events, { store }), handOver)
  expect(rest.stdout).toBe(`Handed over 2 rows.\n  1 row to ${titleOf(to)}\n  1 row to ${titleOf(events)}\n`)
  expect([rest.code, rest.stderr]).toEqual([1, expect.stringContaining('The rows of "foreign" stay stranded')])
  await relay(to, [['charge 1'], ['charge 2'], []])
  await relay(events, [['charge 1'], ['charge 2'], ['charged 4']])
})
