import { channelOf, signatureOf, type Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import type { Transport } from '../transport/spi/transport.js'
import { WaybillError } from '../support/errors.js'
import { rememberingLast } from '../support/remembering-last.js'
import { brokersOf } from './brokers.js'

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
  /** As `transports`, with the two brokers of a migration in its place. */
  readonly brokers: readonly Transport[]
  private readonly transportByChannel = new Map<string, Transport>()
  private readonly routes = new Map<Transport, Map<string, Route>>()
  private readonly routeByContract = new WeakMap<Contract, Route>()
  /** The rows of an outbox batch share their channel. */
  private readonly signatureOf = rememberingLast(signatureOf)

  constructor(
    readonly namespace: string | undefined,
    readonly defaultTransport: Transport,
    rules: readonly RoutingRule[] = [],
  ) {
    this.transports = [...new Set([defaultTransport, ...rules.map(({ transport }) => transport)])]
    this.brokers = [...new Set(this.transports.flatMap(brokersOf))]
    for (const { contracts, transport } of rules) {
      for (const contract of contracts) {
        const { name } = channelOf(contract, namespace)
        if ((this.transportByChannel.get(name) ?? transport) !== transport) {
          throw new WaybillError(
            'INVALID_OPTIONS',
            `"${contract.name}" is in two routes, and can have only one transport.`,
          )
        }
        this.transportByChannel.set(name, transport)
      }
    }
  }

  /** The transport of the channel with this name. */
  transportOf(channel: string): Transport {
    return this.transportByChannel.get(channel) ?? this.defaultTransport
  }

  routeOf(contract: Contract): Route {
    const known = this.routeByContract.get(contract)
    if (known !== undefined) return known
    const route = this.routeTo(channelOf(contract, this.namespace))
    this.routeByContract.set(contract, route)
    return route
  }

  /** An outbox row names its own `transport`, since it goes to the broker that it was written for. */
  routeTo(channel: Channel, transport = this.transportOf(channel.name)): Route {
    const bySignature = this.routes.get(transport) ?? new Map<string, Route>()
    const signature = this.signatureOf(channel)
    const route = bySignature.get(signature) ?? { channel, transport }
    this.routes.set(transport, bySignature.set(signature, route))
    return route
  }
}
