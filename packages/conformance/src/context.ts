import { createBus, type Bus, type BusEvents, type BusOptions, type Contract, type Logger } from '@waybill/core'
import { allowStart, applicationOf, type Operator } from '@waybill/core/operating'
import {
  channelOf,
  planOf,
  subscriptionOf,
  type ForeignResource,
  type Probe,
  type Resource,
  type Subscription,
  type Transport,
} from '@waybill/core/internal'
import { randomBytes } from 'node:crypto'
import { CannotOccur } from './cannot-occur.js'
import type { Measurements } from './measurements.js'
import { observed } from './observed.js'
import { transportOf, type Address, type DisposableBroker, type DisposableCluster } from './target.js'
import type { TimelineEntry } from './timeline.js'
import { withTopology } from './topology.js'
import { Trace } from './trace.js'

export interface LogLine {
  readonly level: keyof Logger
  readonly fields: object
  readonly message: string
}

/** The broker that a case runs on, and the servers that go with it. */
export interface Environment {
  readonly address: Address
  readonly transport: Transport
  readonly probe: Probe
  readonly leaseMs: number
  readonly postgresUrl: string | undefined
  /** Present for a case with that kind of fault. */
  readonly broker: DisposableBroker | undefined
  readonly cluster: DisposableCluster | undefined
}

/** What one case works with: a namespace of its own, and buses that are stopped and cleaned up after it. */
export class CaseContext {
  readonly namespace = `wbtest${randomBytes(5).toString('hex')}`
  /** What the context's buses have logged. */
  readonly log: LogLine[] = []
  /** A time as `Date.now()` gives it, since worker processes record theirs so. */
  readonly beganAt = Date.now()
  /** Gives the timeline, and is called only if the case fails. A case with a history of its own replaces it. */
  recount: () => TimelineEntry[] = () => this.trace.read()
  /** What those buses have created on the broker. */
  readonly created: Resource[] = []
  /** Their broadcast subscriptions, listed once for each consumer that was opened. */
  readonly broadcasts: Subscription[] = []
  /** How often they have deferred a message, for a retry or a delay. */
  deferrals = 0
  private readonly trace = new Trace(this.beganAt)
  private readonly buses: Bus[] = []
  private readonly foreignResources: ForeignResource[] = []
  private readonly cleanups: (() => Promise<void> | void)[] = []

  constructor(
    readonly caseId: string,
    readonly environment: Environment,
    readonly seed: number,
    /** The case writes here what it measured. */
    readonly measurements: Measurements,
  ) {}

  get transport(): Transport {
    return this.environment.transport
  }

  get probe(): Probe {
    return this.environment.probe
  }

  /** What the report shows if the case fails. */
  get timeline(): TimelineEntry[] {
    return this.recount()
  }

  /** A bus that is not yet started. */
  bus(service = 'worker', options: Partial<BusOptions> = {}): Bus {
    const actor = `${service}-${this.buses.length + 1}`
    const at = (level: keyof Logger) => (fields: object, message: string) => {
      this.log.push({ level, fields, message })
      this.trace.log(actor, level, fields, message)
    }
    const bus = createBus({
      service,
      namespace: this.namespace,
      logger: { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') },
      ...options,
      transport: observed(options.transport ?? this.transport, {
        applying: (resource) => this.created.push(resource),
        deferring: () => this.deferrals++,
        consuming: (subscription) => subscription.broadcast && this.broadcasts.push(subscription),
      }),
    })
    this.trace.follow(bus, actor)
    allowStart(bus)
    this.buses.push(bus)
    return bus
  }

  /** A running bus with no handlers, for which these contracts are set up. */
  async sender(...sends: Contract[]): Promise<Bus> {
    const bus = this.bus('sender', { sends })
    await bus.start()
    return bus
  }

  /** Connects as the `waybill` command would for this bus: on a connection of its own, with no handler running. */
  async operator(bus: Bus): Promise<Operator> {
    const operator = await applicationOf(bus)?.connect()
    if (operator === undefined) throw new Error('This is not a bus')
    this.onCleanup(() => operator.close())
    return operator
  }

  /** The target's transport with other URL options. */
  transportWith(options: Record<string, number>): Promise<Transport> {
    return transportOf(this.environment.address, options)
  }

  /** Sends bytes as a producer would that knows nothing of Waybill. */
  sendRaw(contract: Contract, body: Uint8Array | string): Promise<void> {
    return this.probe.sendRaw(channelOf(contract, this.namespace), Buffer.from(body))
  }

  /** Another service's topic or queue, for a contract to adopt. */
  async foreign(kind: Contract['kind']): Promise<ForeignResource> {
    if (this.probe.existing === undefined) throw new CannotOccur('the adapter adopts no existing resource')
    const foreign = await this.probe.existing(kind, `${this.namespace}-legacy${this.foreignResources.length}`)
    this.foreignResources.push(foreign)
    return foreign
  }

  /** Deletes a subscription's resources of one role, as an operator might by mistake. */
  delete(contract: Contract, group: string, role: Resource['role']): Promise<void> {
    const subscription = subscriptionOf(contract, this.namespace, group)
    return withTopology(this.transport, async (topology) => {
      const plan = planOf(topology, subscription)
      const chosen = plan.filter((resource) => resource.role === role && !resource.existing)
      if (chosen.length === 0) throw new Error(`The plan has no resource with the role ${role}`)
      for (const resource of chosen.reverse()) await topology.destroy(resource)
    })
  }

  /** Runs `cleanup` after the case, however that ends. */
  onCleanup(cleanup: () => Promise<void> | void): void {
    this.cleanups.push(cleanup)
  }

  async close(): Promise<void> {
    for (const cleanup of this.cleanups.reverse()) await cleanup()
    await Promise.all(this.buses.map((bus) => bus.stop({ timeoutMs: 5000 })))
    // A private server is deleted with all its data, so its resources need no deleting.
    if (this.environment.broker ?? this.environment.cluster) return
    try {
      await withTopology(this.transport, async (topology) => {
        // A worker process creates its own broadcast resources, and leaves them behind if it is killed.
        const all = [...this.created, ...this.broadcasts.flatMap((each) => topology.planSubscription(each))]
        const unique = new Map(all.map((resource) => [`${resource.kind} ${resource.name}`, resource]))
        for (const resource of [...unique.values()].reverse()) if (!resource.existing) await topology.destroy(resource)
      })
    } finally {
      await Promise.all(this.foreignResources.map((foreign) => foreign.destroy()))
    }
  }
}

/** All that `bus` reports under this name from now on. */
export function collectEvents<Name extends keyof BusEvents>(bus: Bus, name: Name): BusEvents[Name][] {
  const seen: BusEvents[Name][] = []
  bus.on(name, (event) => seen.push(event))
  return seen
}
