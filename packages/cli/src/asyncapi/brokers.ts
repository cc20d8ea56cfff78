import { headersOf, serverOf, serversOf } from '@waybill/connect/asyncapi'
import type { Channel, Transport } from '@waybill/core/internal'
import { brokerTitle } from '@waybill/core/operating'

/** What a document says of one broker. */
export interface DescribedBroker {
  readonly servers: Readonly<Record<string, object>>
  /** The schema of its headers, and its key among the schemas. */
  readonly headers: object | undefined
  readonly headersKey: string
  /** The keys of the servers that carry a channel, or without one all of this broker's. `undefined`: all of the document's. */
  serversFor(channel?: Channel): string[] | undefined
}

/** By `brokerTitle`. With several, keys begin with the broker's kind, and a number if an earlier one is of that kind. */
export function describeBrokers(brokers: readonly Transport[]): Map<string, DescribedBroker> {
  const kinds = brokers.map(kindOf)
  return new Map(
    brokers.map((broker, index) => {
      const kind = kindOf(broker)
      const number = kinds.slice(0, index + 1).filter((each) => each === kind).length
      const prefix = number === 1 ? kind : `${kind}-${number}`
      return [brokerTitle(broker), brokers.length === 1 ? alone(broker) : amongOthers(broker, prefix)]
    }),
  )
}

function kindOf({ name }: Transport): string {
  return name.toLowerCase().replaceAll(/[^a-z\d]/g, '')
}

function alone(broker: Transport): DescribedBroker {
  const servers = serversOf(broker)
  function serversFor(channel?: Channel): string[] | undefined {
    const server = channel && serverOf(channel, servers)
    return server === undefined ? undefined : [server]
  }
  return { servers, headers: headersOf(broker), headersKey: 'headers', serversFor }
}

function amongOthers(broker: Transport, prefix: string): DescribedBroker {
  const own = alone(broker)
  // A channel that names no server is on all of them, so a broker gets one even if its hosts are not known.
  const unknown = { broker: { host: 'unknown', protocol: kindOf(broker) } }
  const servers = Object.keys(own.servers).length > 0 ? own.servers : unknown
  const keyOf = (key: string): string => `${prefix}_${key}`
  return {
    servers: Object.fromEntries(Object.entries(servers).map(([key, server]) => [keyOf(key), server])),
    headers: own.headers,
    headersKey: `headers_${prefix}`,
    serversFor: (channel) => (own.serversFor(channel) ?? Object.keys(servers)).map(keyOf),
  }
}
