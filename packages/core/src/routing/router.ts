import { channelOf, signatureOf, type Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import type { Transport } from '../transport/spi/transport.js'

/** A channel on a transport. Sending, receiving and the outbox all work on routes, and never ask for "the" broker. */
export interface Route {
  readonly channel: Channel
  readonly transport: Transport
}

/** Puts some contracts on another transport than the bus's default. */
export interface RoutingRule {
  readonly contracts: readonly Contract[]
  readonly transport: Transport
}

/** Gives each contract its route. Equal routes are the same object, so that state can be kept by route. */
export class Router {
  /** Each transport once, with the default first. */
  readonly transports: readonly Transport[]
  private readonly transportByChannel = new Map<string, Transport>()
  private readonly routes = new Map<Transport, Map<string, Route>>()
  private readonly routeByContract = new WeakMap<Contract, Route>()

  constructor(
    private readonly namespace: string | undefined,
    readonly defaultTransport: Transport,
    rules: readonly RoutingRule[] = [],
  ) {
    this.transports = [...new Set([defaultTransport, ...rules.map(({ transport }) => transport)])]
    for (const { contracts, transport } of rules) {
      for (const contract of contracts) this.transportByChannel.set(channelOf(contract, namespace).name, transport)
    }
  }

  routeOf(contract: Contract): Route {
    const known = this.routeByContract.get(contract)
    if (known !== undefined) return known
    const route = this.routeTo(channelOf(contract, this.namespace))
    this.routeByContract.set(contract, route)
    return route
  }

  /** An outbox row names its own `transport`, since it goes to the broker that it was written for. */
  routeTo(channel: Channel, transport = this.transportByChannel.get(channel.name) ?? this.defaultTransport): Route {
    const bySignature = this.routes.get(transport) ?? new Map<string, Route>()
    const signature = signatureOf(channel)
    const route = bySignature.get(signature) ?? { channel, transport }
    this.routes.set(transport, bySignature.set(signature, route))
    return route
  }
}
