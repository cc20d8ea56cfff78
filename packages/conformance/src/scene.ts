import { transportFromUrl } from '@waybill/connect'
import { createBus, type Bus, type BusEvents, type BusOptions, type Contract, type Logger } from '@waybill/core'
import { channelOf, subscriptionOf, type Probe, type Resource, type Transport } from '@waybill/core/transport'
import { randomBytes } from 'node:crypto'
import type { Target } from './case.js'
import { withTopology } from './topology.js'

export interface LogLine {
  readonly level: keyof Logger
  readonly fields: object
  readonly message: string
}

/** What one case works with: a namespace of its own, and buses that are stopped and cleaned up after it. */
export class Scene {
  readonly namespace = `wbtest${randomBytes(5).toString('hex')}`
  /** What all of the scene's buses have logged. */
  readonly log: LogLine[] = []
  private readonly buses: Bus[] = []
  private readonly created: Resource[] = []

  constructor(
    readonly target: Target,
    readonly transport: Transport,
  ) {}

  get probe(): Probe {
    return this.target.probe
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
    const query = Object.entries(options).map(([name, value]) => `${name}=${value}`)
    return transportFromUrl(`${this.target.url}${this.target.url.includes('?') ? '&' : '?'}${query.join('&')}`)
  }

  /** Sends bytes as a producer would that knows nothing of Waybill. */
  sendRaw(contract: Contract, body: Uint8Array | string): Promise<void> {
    return this.probe.sendRaw(channelOf(contract, this.namespace), Buffer.from(body))
  }

  /** Deletes a subscription's resources of one role, as an operator might by mistake. */
  delete(contract: Contract, group: string, role: Resource['role']): Promise<void> {
    const subscription = subscriptionOf(contract, this.namespace, group)
    return withTopology(this.transport, async (topology) => {
      const plan = [...topology.planChannel(subscription.channel), ...topology.planSubscription(subscription)]
      const doomed = plan.filter((resource) => resource.role === role)
      if (doomed.length === 0) throw new Error(`The plan has no resource with the role ${role}`)
      for (const resource of doomed.reverse()) await topology.destroy(resource)
    })
  }

  async close(): Promise<void> {
    await Promise.all(this.buses.map((bus) => bus.stop({ timeoutMs: 5000 })))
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
        const apply = topology.apply.bind(topology)
        topology.apply = (resource) => {
          this.created.push(resource)
          return apply(resource)
        }
        return connection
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
