import { adapterFor } from '@waybill/connect'
import { parseBrokerUrl, type BrokerUrl, type Probe, type Transport } from '@waybill/core/internal'

/** A broker of the suite's own, which a case may kill. */
export interface DisposableBroker {
  readonly url: string
  /** SIGKILL. */
  kill(): Promise<void>
  /** Starts it again on the same data and address, and resolves when it is ready. */
  restart(): Promise<void>
  /** Raises or clears the state in which the broker takes no sends for lack of memory or disk, if it has one. */
  readonly setResourceAlarm?: (raised: boolean) => Promise<void>
  /** Ends it and deletes its data. */
  stop(): Promise<void>
}

/** A cluster of the suite's own. */
export interface DisposableCluster {
  /** Names all of its nodes. */
  readonly url: string
  /** SIGKILLs the node that leads the most of the live resources whose names hold `namespace`. Rejects if none does. */
  killLeader(namespace: string): Promise<void>
  /** Starts the killed node again on its data, and resolves when it has rejoined. */
  revive(): Promise<void>
  /** Ends it and deletes its data. */
  stop(): Promise<void>
}

/** A broker to run the suite against. */
export interface Target {
  readonly url: string
  /**
   * The `file:` URL of a module that is an `Adapter`. It is a module because worker processes load it too.
   * Default: Waybill's own adapter for the URL.
   */
  readonly adapter?: string
  /** The lease in cases that wait for one to run out. Default: 6,000, the shortest that Kafka allows by default. */
  readonly leaseMs?: number
  /**
   * A Postgres in which each case that needs a store makes a schema of its own, and drops it. It needs the `pg` package.
   * Default: those cases are not run.
   */
  readonly postgresUrl?: string
  /** Starts a broker for one case. Default: the cases that kill a broker are not run. */
  readonly startBroker?: () => Promise<DisposableBroker>
  /** Starts a cluster of three for one case. Default: the cases that need one are not run. */
  readonly startCluster?: () => Promise<DisposableCluster>
}

/** What the suite needs of a transport's author. */
export interface Adapter {
  /** The URL's query holds `TimingOptions`, with which cases shorten leases and timeouts. */
  fromUrl(url: BrokerUrl): Promise<Transport>
  createProbe(url: BrokerUrl): Probe
}

/** Where a broker is and how to talk to it: the part of a target that can cross to another process. */
export type Address = Pick<Target, 'url' | 'adapter'>

const PROBES = new Map<string, () => Promise<Pick<Adapter, 'createProbe'>>>([
  ['memory', () => import('@waybill/memory/probe')],
  ['kafka', () => import('@waybill/kafka/probe')],
  ['rabbitmq', () => import('@waybill/rabbitmq/probe')],
  ['nats', () => import('@waybill/nats/probe')],
  ['sqs', () => import('@waybill/sqs/probe')],
])

/** Loads the target's transport. `timing` overrides the URL's own query. */
export async function transportOf({ url, adapter }: Address, timing: Record<string, number> = {}): Promise<Transport> {
  const parsed = parseBrokerUrl(url)
  const module = adapter === undefined ? await adapterFor(parsed).load() : ((await import(adapter)) as Adapter)
  return module.fromUrl({ ...parsed, query: { ...parsed.query, ...timing } })
}

export async function probeOf({ url, adapter }: Address): Promise<Probe> {
  const parsed = parseBrokerUrl(url)
  const module =
    adapter === undefined ? await PROBES.get(adapterFor(parsed).name)?.() : ((await import(adapter)) as Adapter)
  if (module === undefined) throw new Error(`There is no probe for ${parsed.scheme}://`)
  return module.createProbe(parsed)
}
