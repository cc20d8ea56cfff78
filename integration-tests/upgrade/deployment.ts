import { waybill } from '@waybill/cli/fixture'
import { channelOf, parseBrokerUrl, planOf, subscriptionOf, type Probe } from '@waybill/core/internal'
import { createProbe as kafka } from '@waybill/kafka/probe'
import { createProbe as nats } from '@waybill/nats/probe'
import { createProbe as rabbitmq } from '@waybill/rabbitmq/probe'
import { createProbe as sqs } from '@waybill/sqs/probe'
import { setTimeout as delay } from 'node:timers/promises'
import pg from 'pg'
import type { TestContext } from 'vitest'
import { createBus, transportFromUrl } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { withTopology } from '../support/connection.js'
import { uniqueName } from '../support/fixture.js'
import { need } from '../support/servers.js'
import type { BrokerName } from '../support/targets.js'
import { until } from '../support/wait.js'
import { App } from './app.js'
import { contractsIn, GROUPS, legacyName, type Age, type ContractName, type Payload } from './contracts.js'
import type { Effect, Reports, Settings } from './protocol.js'

const PROBES = { kafka, rabbitmq, nats, sqs }
const TIMEOUT_MS = 120_000

export interface Broker {
  readonly name: BrokerName
  readonly url: string
}

/** The brokers that can be had. */
export async function needBrokers(): Promise<Broker[]> {
  const brokers: Broker[] = []
  for (const name of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
    const urls = await need(name)
    if (urls) brokers.push({ name, url: urls[name] })
  }
  return brokers
}

type Shared = Omit<Settings, 'age' | 'service' | 'namespace' | 'broker'>

/** One test's namespace, schema and processes, which are all removed when the test ends. */
export class Deployment {
  readonly namespace = uniqueName()
  readonly contracts = contractsIn(this.namespace)
  readonly pool: pg.Pool
  private readonly apps: App[] = []
  private readonly probe: Probe

  private constructor(
    private readonly programOf: (age: Age) => string,
    private readonly broker: Broker,
    private readonly shared: Shared,
  ) {
    this.pool = new pg.Pool({ connectionString: shared.postgres, max: 2 })
    this.probe = PROBES[broker.name](parseBrokerUrl(broker.url))
  }

  static async create(
    { onTestFinished, onTestFailed }: TestContext,
    programOf: (age: Age) => string,
    broker: Broker,
    shared: Shared,
  ): Promise<Deployment> {
    const deployment = new Deployment(programOf, broker, shared)
    const { namespace, pool, probe, apps } = deployment
    const legacy = await probe.existing?.('command', legacyName(namespace))
    onTestFinished(async () => {
      await Promise.all(apps.map((app) => app.stop(0).catch(() => app.kill())))
      await pool.query(`drop schema if exists ${namespace} cascade`)
      await pool.end()
      await deployment.deleteResources()
      await legacy?.destroy()
    })
    onTestFailed(() => console.error(apps.map(({ title, log }) => `The ${title} logged:\n${log}`).join('\n')))
    await pool.query(`create schema ${namespace}; create table ${namespace}.effects (position serial, effect text)`)
    return deployment
  }

  /** A process whose bus is not started yet. */
  add(age: Age, service: string, settings: Partial<Settings> = {}): App {
    const { namespace, shared, broker } = this
    const app = new App(this.programOf(age), { ...shared, age, service, namespace, broker: broker.url, ...settings })
    this.apps.push(app)
    return app
  }

  /** Runs the present `waybill` command on this namespace. */
  async command(...args: string[]): ReturnType<typeof waybill> {
    const { namespace, pool, broker } = this
    const store = postgresStore(pool, { schema: namespace })
    const bus = createBus({ service: 'operator', namespace, store, transport: await transportFromUrl(broker.url) })
    return waybill(args, { app: { default: bus } })
  }

  /** What all processes, or those of one age, have reported so far. */
  reported<Topic extends keyof Reports>(topic: Topic, age?: Age): Reports[Topic][] {
    const apps = this.apps.filter(({ settings }) => age === undefined || settings.age === age)
    return apps.flatMap(({ reports }): Reports[Topic][] => reports[topic])
  }

  /** In the order in which the handlers wrote them. */
  async effects(): Promise<Effect[]> {
    const { rows } = await this.pool.query<{ effect: string }>(
      `select effect from ${this.namespace}.effects order by position`,
    )
    return rows.map(({ effect }) => JSON.parse(effect) as Effect)
  }

  /** As a producer that knows nothing of Waybill. No broker drops such a message as a repeat. */
  sendRaw(contract: ContractName, body: string): Promise<void> {
    return this.probe.sendRaw(channelOf(this.contracts[contract], this.namespace), Buffer.from(body))
  }

  /** As `sendRaw`, with JSON in ASCII, since SQS refuses some other characters. */
  sendPlain(contract: ContractName, payload: Payload): Promise<void> {
    const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
    return this.sendRaw(contract, JSON.stringify(payload).replace(/[^ -~]/g, escape))
  }

  /** Waits until `outstanding` lists nothing, and otherwise fails with its list. */
  async waitFor(what: string, outstanding: () => string[] | Promise<string[]>): Promise<void> {
    let left: string[] = []
    const describe = (): string => `${what}: ${JSON.stringify(left.slice(0, 20))}`
    // `outstanding` goes through all reports or queries the database, so it is not called at each poll of `until`.
    await until(describe, async () => (left = await outstanding()).length === 0 || delay(100, false), TIMEOUT_MS)
  }

  private async deleteResources(): Promise<void> {
    await withTopology(await transportFromUrl(this.broker.url), async (topology) => {
      const planned = Object.values(this.contracts).flatMap((contract) =>
        GROUPS.flatMap((group) => planOf(topology, subscriptionOf(contract, this.namespace, group))),
      )
      const all = new Map([...planned, ...this.reported('created', 'new')].map((each) => [nameOf(each), each]))
      const created = new Set(this.reported('created').map(nameOf))
      for (const [name, resource] of [...all].reverse()) if (created.has(name)) await topology.destroy(resource)
    })
  }
}

export function nameOf({ kind, name }: Reports['created']): string {
  return `${kind} ${name}`
}
