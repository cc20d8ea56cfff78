import { waybill } from '@waybill/cli/fixture'
import { describe, expect, it } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus, type Contract, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { channelOf } from '@waybill/core/internal'
import { z } from 'zod'
import type { Assessment } from '../../packages/cli/src/check/assess.js'
import { silentLogger } from '../support/connection.js'
import { stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { BARE_SENDERS } from './bare-senders.js'
import { poolFor, BrokerNamespace, topology } from './topology-rig.js'

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs', 'postgres')

const schema = z.object({ key: z.string() })
const orderBy = ({ key }: { key: string }) => key
const delivery = 'at-least-once'

/** Each contract has its default number of partitions. */
const Charge = command('charge', { schema, orderBy })
const Charged = event('charged', { schema })

interface AsyncApi {
  readonly servers: Record<string, { host: string; protocol: string }>
  readonly channels: Record<
    string,
    {
      title: string
      address: string
      servers?: { $ref: string }[]
      bindings?: { amqp?: { exchange: { name: string } } }
    }
  >
}

async function check(bus: Bus, url: string) {
  const { code, stdout, stderr } = await waybill(['check', '--json', '--url', url], { app: { default: bus } })
  expect(code, stderr).not.toBe(2)
  return { code, ...(JSON.parse(stdout) as Assessment) }
}

const A_SETTING = {
  kafka: /^ +retention\.ms: 604800000$/m,
  rabbitmq: /^ +x-queue-type: quorum$/m,
  nats: /^ +- \{.*"max_ack_pending":1\b/m,
  sqs: /^ +FifoQueue: true$/m,
}

const EXISTING = {
  kafka: { transport: 'Kafka', kind: 'topic' },
  rabbitmq: { transport: 'RabbitMQ', kind: 'queue' },
  nats: { transport: 'NATS', kind: 'subject' },
  sqs: { transport: 'SQS', kind: 'queue' },
}

describe.each(urls ? (['kafka', 'rabbitmq', 'nats', 'sqs'] as const) : [])('on %s', (broker) => {
  const url = urls?.[broker] ?? ''

  async function shop() {
    const resources = new BrokerNamespace(await transportFromUrl(url), ['shop'])
    const { namespace } = resources
    const pool = poolFor(urls?.postgres ?? '', namespace)
    const handled: string[] = []
    const busOf = (contracts: Contract[], transport: Transport = resources.transport) => {
      const store = postgresStore(pool, { schema: namespace })
      const bus = createBus({ service: 'shop', namespace, transport, store, provision: false, logger: silentLogger })
      for (const contract of contracts) {
        const handler = (payload: unknown) => void handled.push(`${contract.name} ${schema.parse(payload).key}`)
        if (contract.kind === 'command') bus.handle(resources.uses(contract as typeof Charge), { delivery }, handler)
        else bus.subscribe(resources.uses(contract as typeof Charged), { delivery }, handler)
      }
      return stoppedAfterTest(bus)
    }
    return { resources, pool, handled, busOf }
  }

  it('a bus that may create nothing starts once apply has run, and drift is named', async () => {
    const { resources, pool, handled, busOf } = await shop()
    const app = (other?: Transport) => busOf([Charge, Charged], other)

    const { namespace, transport } = resources
    const sender = createBus({ service: 'shop', namespace, transport, provision: false, sends: [Charge] })
    await expect(stoppedAfterTest(sender).start()).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    expect(await check(app(memory()), url)).toMatchObject({ code: 0, verdict: 'accepted', inspected: true })
    expect(await topology(app(), 'check')).toMatchObject({ code: 1, store: 'outdated' })
    const plan = await topology(app(), 'plan')
    expect(plan.code).toBe(0)
    expect(plan.resources.filter(({ state }) => state !== 'missing')).toEqual([])
    const bearsMessages = /^(topic|queue|stream)$/
    for (const each of plan.resources.filter(({ kind }) => bearsMessages.test(kind))) {
      expect(each).toHaveProperty('settings')
    }

    expect((await waybill(['topology', 'plan'], { app: { default: app() } })).stdout).toMatch(A_SETTING[broker])

    // The administrator's URL leads to the broker, whatever the application's own says.
    const applied = await topology(app(memory()), 'apply', { WAYBILL_ADMIN_URL: url })
    expect(applied).toMatchObject({ code: 0, store: 'migrated' })
    // A single Kafka broker earns warnings, which a plan does not have.
    const plain = ({ resources }: typeof applied) => resources.map((each) => ({ ...each, warnings: undefined }))
    expect(plain(applied)).toEqual(plan.resources.map((each) => ({ ...each, state: 'created' })))
    const again = await topology(app(), 'apply')
    expect(again).toMatchObject({ code: 0, store: 'current' })
    expect(plain(again)).toEqual(plan.resources.map((each) => ({ ...each, state: 'present' })))
    expect((await topology(app(), 'check')).code).toBe(0)

    const bus = app()
    await bus.start()
    await Promise.all([bus.send(Charge, { key: 'a' }), bus.publish(Charged, { key: 'b' })])
    await untilCount('deliveries', handled, 2)
    await bus.stop()
    expect(handled.sort()).toEqual(['charge a', 'charged b'])

    const drifted = () => busOf([command('charge', { schema })])
    const drift = await waybill(['topology', 'check'], { app: { default: drifted() } })
    expect(drift.code).toBe(1)
    expect(drift.stdout).toMatch(new RegExp(`^conflict .*${namespace}_charge_.*orderBy`, 'm'))
    expect((await topology(drifted(), 'apply')).code).toBe(1)
    expect(await check(drifted(), url)).toMatchObject({ code: 1, verdict: 'refused' })
    expect((await topology(app(), 'check')).code).toBe(0)

    await pool.query(`drop schema ${namespace} cascade`)
    expect(await topology(app(), 'check')).toMatchObject({ code: 1, store: 'outdated' })
  })

  it('what asyncapi and check say of addresses, partitions and figures is so', async () => {
    const { resources, handled, busOf } = await shop()
    const contracts = [
      Charge,
      Charged,
      command('refund', { schema }),
      event('paid', { schema, orderBy, partitions: 3 }),
    ]
    const { stdout } = await waybill(['asyncapi'], { app: { default: busOf(contracts) } })
    const { servers, channels } = JSON.parse(stdout) as AsyncApi
    await topology(busOf(contracts), 'apply')
    const bus = busOf(contracts)
    await bus.start()

    for (const { title, address, bindings, servers: own } of Object.values(channels)) {
      const { host = '', protocol = '' } = servers[own?.[0]?.$ref.split('/').at(-1) ?? 'broker-1'] ?? {}
      const to = {
        host,
        protocol,
        address: address.replace('{partition}', '2'),
        exchange: bindings?.amqp?.exchange.name,
      }
      await BARE_SENDERS[broker](to, JSON.stringify({ key: title }), url)
    }
    await untilCount('deliveries', handled, contracts.length)
    expect(handled.sort()).toEqual(contracts.map(({ name }) => `${name} ${name}`).sort())

    const [ordered = {}, unordered = {}] = (await bus.stats()).subscriptions
    const given: { partitions?: readonly number[] } = { ...unordered, ...ordered }
    const figures = ['backlog', 'inFlight', 'delayed', 'oldestAgeMs', 'deadLetters', 'partitions']
    const { facts } = resources.transport
    expect(facts?.absentStats.map((text) => text.split(' ')[0])).toEqual(figures.filter((each) => !(each in given)))
    expect(facts?.partitions(channelOf(Charge, undefined))).toBe(given.partitions?.length)
  })

  it('check lists what only the broker can refuse, beside what is known without it', async () => {
    const existing = () => ({ ...EXISTING[broker], name: uniqueName() })
    const bus = createBus({ service: 'shop', namespace: uniqueName(), transport: memory() })
    bus.handle(command('absent', { schema, existing: existing() }), { delivery }, () => undefined)
    bus.handle(command('ordered', { schema, orderBy, existing: existing() }), { delivery }, () => undefined)
    bus.handle(Charge, { delivery: 'at-most-once' }, () => undefined)
    const { code, refusals } = await check(bus, url)
    expect(code).toBe(1)
    expect(refusals.map(({ contract }) => contract).sort()).toEqual(['absent', 'charge', 'ordered'])
  })
})

it.runIf(urls)('check refuses a broker that no bus could connect to as it is set up', async () => {
  const bus = createBus({ service: 'shop', transport: memory() })
  const { code, verdict, problem } = await check(bus, `${String(urls?.nats)}?maxMessageBytes=${8 * 1024 * 1024}`)
  expect([code, verdict, problem?.message]).toEqual([1, 'refused', expect.stringContaining('max_payload')])
})
