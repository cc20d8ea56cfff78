import { createBus, type Bus, type BusEvents, type BusOptions, type Contract, type Logger } from '@waybill/core'
import { channelOf, planOf, subscriptionOf, type Probe, type Resource, type Transport } from '@waybill/core/transport'
import { randomBytes } from 'node:crypto'
import type { Measurements } from './case.js'
import { transportOf, type Address, type DisposableBroker, type DisposableCluster } from './target.js'
import { withTopology } from './topology.js'

export interface LogLine {
  readonly level: keyof Logger
  readonly fields: object
  readonly message: string
}

/** The broker that a case runs on. */
export interface Setting {
  readonly address: Address
  readonly transport: Transport
  readonly probe: Probe
  readonly leaseMs: number
  /** Present for a case with that kind of fault. */
  readonly broker: DisposableBroker | undefined
  readonly cluster: DisposableCluster | undefined
}

/** What one case works with: a namespace of its own, and buses that are stopped and cleaned up after it. */
export class Scene {
  readonly namespace = `wbtest${randomBytes(5).toString('hex')}`
  /** What all of the scene's buses have logged. */
  readonly log: LogLine[] = []
  private readonly buses: Bus[] = []
  private readonly created: Resource[] = []

  private readonly endings: (() => Promise<void>)[] = []

  constructor(
    readonly setting: Setting,
    readonly seed: number,
    /** The case writes here what it measured. */
    readonly measurements: Measurements,
  ) {}

  get transport(): Transport {
    return this.setting.transport
  }

  get probe(): Probe {
    return this.setting.probe
  }

  /** A bus that is not yet started. */
  bus(service = 'worker', options: Partial<BusOptions> = {}): Bus {
    const at = (level: keyof Logger) => (fields: object, message: string) => this.log.push({ level, fields, message })
    const bus = createBus({
      service,
      namespace: this.namespace,
      logger: { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') },
      ...options,
      transport: this.recording(options.transport ?? this.transport),
    })
    this.buses.push(bus)
    return bus
  }

  /** A running bus with no handlers, for which these contracts are set up. */
  async sender(...sends: Contract[]): Promise<Bus> {
    const bus = this.bus('sender', { sends })
    await bus.start()
    return bus
  }

  /** The target's transport with other URL options. */
  transportWith(options: Record<string, number>): Promise<Transport> {
    return transportOf(this.setting.address, options)
  }

  /** Sends bytes as a producer would that knows nothing of Waybill. */
  sendRaw(contract: Contract, body: Uint8Array | string): Promise<void> {
    return this.probe.sendRaw(channelOf(contract, this.namespace), Buffer.from(body))
  }

  /** Deletes a subscription's resources of one role, as an operator might by mistake. */
  delete(contract: Contract, group: string, role: Resource['role']): Promise<void> {
    const subscription = subscriptionOf(contract, this.namespace, group)
    return withTopology(this.transport, async (topology) => {
      const plan = planOf(topology, subscription)
      const doomed = plan.filter((resource) => resource.role === role)
      if (doomed.length === 0) throw new Error(`The plan has no resource with the role ${role}`)
      for (const resource of doomed.reverse()) await topology.destroy(resource)
    })
  }

  /** Runs `ending` after the case, however that ends. */
  atEnd(ending: () => Promise<void>): void {
    this.endings.push(ending)
  }

  async close(): Promise<void> {
    for (const ending of this.endings.reverse()) await ending()
    await Promise.all(this.buses.map((bus) => bus.stop({ timeoutMs: 5000 })))
    // A server of the case's own goes with all that it holds.
    if (this.setting.broker ?? this.setting.cluster) return
    const unique = new Map(this.created.map((resource) => [`${resource.kind} ${resource.name}`, resource]))
    await withTopology(this.transport, async (topology) => {
      for (const resource of [...unique.values()].reverse()) await topology.destroy(resource)
    })
  }

  /** Notes what is created through `transport`, to delete it afterwards. */
  private recording(transport: Transport): Transport {
    return {
      ...transport,
      connect: async (context) => {
        const connection = await transport.connect(context)
        const { topology } = connection
        // The adapter's objects stay untouched: it may share them among connections, and so among scenes.
        return {
          topology: {
            planChannel: (channel) => topology.planChannel(channel),
            planSubscription: (subscription) => topology.planSubscription(subscription),
            inspect: (resource) => topology.inspect(resource),
            destroy: (resource) => topology.destroy(resource),
            apply: (resource) => {
              this.created.push(resource)
              return topology.apply(resource)
            },
          },
          send: (channel, batch) => connection.send(channel, batch),
          consume: (subscription, intake) => connection.consume(subscription, intake),
          defer: (subscription, message, delayMs) => connection.defer(subscription, message, delayMs),
          deadLetters: (subscription) => connection.deadLetters(subscription),
          ping: () => connection.ping(),
          close: () => connection.close(),
        }
      },
    }
  }
}

/** All that `bus` reports under this name from now on. */
export function reports<Name extends keyof BusEvents>(bus: Bus, name: Name): BusEvents[Name][] {
  const seen: BusEvents[Name][] = []
  bus.on(name, (event) => seen.push(event))
  return seen
}
