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

/** The contents of a broker's files around a power cut, each joined into one buffer. They show whose fault a loss is. */
export interface PowerCut {
  /** As the broker had written them. */
  readonly written: Uint8Array
  /** As the disk had them. */
  readonly kept: Uint8Array
}

/** A broker with a disk of its own, on which it stores bodies as they are: not compressed and not encrypted. */
export interface BrokerOnDisk extends DisposableBroker {
  /** Where the adapter asks the broker to sync more than it would by itself: the URL with which it does not. */
  readonly unsyncedUrl?: string
  readonly disk: {
    /** Writes back all that the broker has written. */
    sync(): Promise<void>
    /** Kills the broker, and drops what had not reached the disk. */
    cutPower(): Promise<PowerCut>
    /** Takes all free space, until `free()`. */
    fill(): Promise<void>
    free(): Promise<void>
  }
}

/** A cluster in which each node has a disk of its own. */
export interface ClusterOnDisks extends DisposableCluster {
  /** Writes back all that the nodes have written. */
  syncDisks(): Promise<void>
  /** As `killLeader`, and drops what had not reached that node's disk. */
  cutLeaderPower(namespace: string): Promise<void>
}

/** A cluster whose nodes can be cut off from each other. */
export interface PartitionableCluster extends DisposableCluster {
  /** Drops all traffic between the node that `killLeader` would kill and the others. Clients still reach every node. */
  isolateLeader(namespace: string): Promise<void>
  /** Ends the partition, and resolves when the node has rejoined. */
  heal(): Promise<void>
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
  /**
   * Starts a broker for one case, with its default settings or with those that sync the most. Default: the cases with
   * a power cut on one node or a full disk are not run.
   */
  readonly startBrokerOnDisk?: (settings: 'default' | 'safest') => Promise<BrokerOnDisk>
  /** Starts a cluster of three for one case. Default: the case with a power cut on one node of three is not run. */
  readonly startClusterOnDisks?: () => Promise<ClusterOnDisks>
  /** Starts a cluster of three for one case. Default: the case with a partition is not run. */
  readonly startPartitionableCluster?: () => Promise<PartitionableCluster>
  /** For the report: why the target has no servers on disks, or none to partition. Default: it only says that there are none. */
  readonly whyNo?: { readonly disks?: string | undefined; readonly partitions?: string | undefined }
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
