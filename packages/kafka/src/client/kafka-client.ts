import { Admin } from './admin.js'
import { Cluster } from './cluster/cluster.js'
import { Dialer } from './cluster/dialer.js'
import type { ClientConfig, ClientRuntime } from './config.js'
import { BrokerFetcher, FetchConnections } from './fetching/broker-fetcher.js'
import { LogReader } from './fetching/log-reader.js'
import { GroupMember, type GroupListener } from './group/group-member.js'
import { Producer } from './producer/producer.js'

/** A client of one Kafka cluster. It dials each broker on first use, and again after a socket has failed. */
export class KafkaClient {
  /** Which topics exist, and which brokers lead their partitions. */
  readonly metadata: Pick<
    Cluster,
    'countPartitions' | 'exists' | 'forget' | 'isMissing' | 'leadersOf' | 'lookUp' | 'untilApplied'
  >
  readonly producer: Producer
  /** Offsets and records, read outside any group. */
  readonly logs: LogReader
  readonly admin: Admin
  private readonly cluster: Cluster
  private readonly fetchConnections = new Map<number, FetchConnections>()
  /** By group: the id of a member that has stopped here, and that the coordinator may still count. */
  private readonly staleMemberIds = new Map<string, string>()

  constructor(
    private readonly config: ClientConfig,
    private readonly runtime: ClientRuntime,
    private readonly dialer = new Dialer(config, runtime),
  ) {
    this.metadata = this.cluster = new Cluster(dialer)
    this.logs = new LogReader(this.cluster)
    this.producer = new Producer(this.cluster, this.logs)
    this.admin = new Admin(this.cluster)
  }

  /** A second client whose requests never queue behind this one's. The two share each broker's limit on logins. */
  withOwnSockets(): KafkaClient {
    return new KafkaClient(this.config, this.runtime, this.dialer)
  }

  /** Unlike opening a socket, this fails on a listener that wants credentials and got none. It also renews a SASL session. */
  async ping(): Promise<void> {
    await this.cluster.requestAny((broker) => broker.ping())
  }

  /** Repeats `work` while it fails with a retriable error, for about `requestTimeoutMs`. */
  retry<T>(work: () => Promise<T>): Promise<T> {
    return this.cluster.retry(work)
  }

  /** Fetches for one consumer from the broker `node`, until `signal` aborts. All consumers share that broker's sockets. */
  fetcherAt(node: number, signal: AbortSignal): BrokerFetcher {
    const connections = this.fetchConnections.get(node) ?? new FetchConnections(this.cluster, node)
    this.fetchConnections.set(node, connections)
    return new BrokerFetcher(connections, signal)
  }

  /** A member of a consumer group, which joins at its `start()` and stays until `signal` aborts. */
  groupMember(groupId: string, listener: GroupListener, signal: AbortSignal): GroupMember {
    return new GroupMember(this.cluster, groupId, this.staleMemberIds, listener, signal)
  }
}
