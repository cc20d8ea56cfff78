import type { BrokerConnection, RequestSender } from '../cluster/broker-connection.js'
import type { Cluster } from '../cluster/cluster.js'
import { ConnectionPool } from '../cluster/connection-pool.js'
import type { ClientRuntime } from '../config.js'
import type { Broker, FetchRequest, FetchResponse } from '../protocol/broker.js'
import { LogReader } from './log-reader.js'
import { hasRecordsOrError, SharedFetches } from './shared-fetches.js'

/**
 * A shared fetch ends at a multiple of one of these. Each step divides the longer ones, so fetches end together and can
 * merge.
 */
const STEPS_MS = [4000, 2000, 1000, 500, 250, 125] as const
const MIN_STEP_MS = 125
/** A consumer counts as busy for this long after it got records or an error. */
const BUSY_MS = 1000
/**
 * With this many fetches under way at a broker, further ones wait only briefly, so that they soon free their sockets or
 * merge.
 */
const MAX_LONG_FETCHES = { unshared: 16, shared: 4 }

const MIN_FETCH_BYTES = 1024
/**
 * The longest that a consumer obeys a throttle on a shared fetch, since another consumer's batch may have caused it.
 */
const SHARED_THROTTLE_MS = 1000
/** By default, a broker measures a quota over the last 11 seconds. */
const QUOTA_WINDOW_MS = 11_000

/** The sockets over which all consumers fetch from one broker. */
export class FetchConnections {
  readonly runtime: ClientRuntime
  readonly pool: ConnectionPool
  readonly shared: SharedFetches
  /** For the requests that verify a log. They come in bursts, which must not take the sockets of the fetches. */
  readonly checks: ConnectionPool
  /** How many fetches are under way that serve a single consumer. */
  unshared = 0

  constructor(
    readonly cluster: Cluster,
    node: number,
  ) {
    const runtime = (this.runtime = cluster.runtime)
    const createConnection = (): BrokerConnection => cluster.connectionTo(node, runtime.signal)
    // Keep a spare socket: when a record ends a shared fetch, the busy consumer and the idle ones go on separately.
    this.pool = new ConnectionPool(createConnection, { growAfterMs: 0, spare: 1 }, runtime)
    this.checks = new ConnectionPool(createConnection, { growAfterMs: 100, spare: 1 }, runtime)
    this.shared = new SharedFetches(this.pool, runtime)
  }
}

/**
 * Sends one consumer's fetches to one broker: on their own while the consumer is busy, and merged with others' while it
 * is idle. It waits out throttles, and asks for fewer bytes after them.
 */
export class BrokerFetcher {
  /** Asks this same broker about a log, so that the answers describe the log that the fetches came from. */
  readonly logs: LogReader
  private idleSince: number
  private activeAt = -Infinity
  private wasActive = false
  private throttledUntil = -Infinity
  private maxBytes = Infinity
  /** How many responses in a row a quota has left empty, and when the first came. */
  private dropped = { count: 0, since: 0 }

  constructor(
    private readonly connections: FetchConnections,
    private readonly signal: AbortSignal,
  ) {
    this.idleSince = connections.runtime.clock.monotonic()
    const sender: RequestSender = { request: (request, waitMs) => this.request(request, waitMs) }
    this.logs = new LogReader(connections.cluster, sender)
  }

  /** May return before `maxWaitTime` with no records. Rejects if a quota lets no fetch through. */
  async fetch(wanted: FetchRequest): Promise<FetchResponse> {
    const { clock } = this.connections.runtime
    await this.unthrottled()
    const request = { ...wanted, maxBytes: Math.min(wanted.maxBytes, this.maxBytes) }
    const deadline = this.sharedDeadline(request.maxWaitTime)
    const shared = deadline !== undefined
    const response = await (shared
      ? this.connections.shared.fetch(request, deadline, this.signal)
      : this.fetchUnshared(request))
    const now = clock.monotonic()
    const throttleMs = response.clientSideThrottleTime
    this.throttle(shared ? Math.min(throttleMs, SHARED_THROTTLE_MS) : throttleMs)
    if (throttleMs > 0 && response.topics.length === 0) this.countDroppedResponse(request, shared, now)
    else {
      this.dropped.count = 0
      this.maxBytes *= 2
      this.wasActive = hasRecordsOrError(response)
      if (this.wasActive) this.activeAt = this.idleSince = now
    }
    return response
  }

  /** Sends a request other than a fetch. A throttle on it holds back this consumer alone. */
  private async request<T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> {
    await this.unthrottled()
    return this.connections.checks.request(request, waitMs, this.signal, (ms) => this.throttle(ms))
  }

  private throttle(ms: number): void {
    this.throttledUntil = Math.max(this.throttledUntil, this.connections.runtime.clock.monotonic() + ms)
  }

  private async unthrottled(): Promise<void> {
    const { clock, sleep } = this.connections.runtime
    const leftMs = this.throttledUntil - clock.monotonic()
    if (leftMs > 0) await sleep(Math.ceil(leftMs), this.signal)
  }

  /** When the shared fetch that this consumer joins should end. `undefined`: the consumer fetches on its own. */
  private sharedDeadline(maxWaitMs: number): number | undefined {
    const { unshared, shared, runtime } = this.connections
    const now = runtime.clock.monotonic()
    if (this.wasActive || (now - this.activeAt < BUSY_MS && unshared < MAX_LONG_FETCHES.unshared)) return undefined
    // This consumer's next batch may be more than the quota ever lets through, which would starve the others in a
    // shared fetch.
    if (this.dropped.count >= 2) return undefined
    // When many shared fetches run, a consumer waits no longer than it has been idle. Newcomers so merge in pairs, in
    // ever longer fetches.
    const maxMs = shared.size < MAX_LONG_FETCHES.shared ? Infinity : Math.max(MIN_STEP_MS, now - this.idleSince)
    const stepMs = STEPS_MS.find((ms) => ms <= Math.min(maxWaitMs, maxMs))
    return stepMs === undefined ? undefined : (Math.floor(now / stepMs) + 1) * stepMs
  }

  private async fetchUnshared(wanted: FetchRequest): Promise<FetchResponse> {
    const { connections } = this
    const maxMs = this.dropped.count > 0 ? 0 : connections.unshared < MAX_LONG_FETCHES.unshared ? Infinity : MIN_STEP_MS
    const request = { ...wanted, maxWaitTime: Math.min(wanted.maxWaitTime, maxMs) }
    connections.unshared++
    try {
      return await connections.pool.request((broker) => broker.fetch(request), request.maxWaitTime, this.signal)
    } finally {
      connections.unshared--
    }
  }

  /**
   * A broker drops a whole response that would exceed the quota, and does not charge for it, so a smaller one may pass.
   * But the first batch is always sent whole, and one that is larger than a whole quota window allows never passes.
   */
  private countDroppedResponse({ maxBytes, partitions }: FetchRequest, shared: boolean, now: number): void {
    if (this.dropped.count++ === 0) this.dropped.since = now
    if (shared) return
    this.maxBytes = Math.max(MIN_FETCH_BYTES, Math.floor(maxBytes / 8))
    if (this.dropped.count < 3 || now - this.dropped.since < QUOTA_WINDOW_MS) return
    const topics = [...new Set(partitions.map(({ topic }) => topic))].join(' and ')
    throw new Error(
      `Kafka's quota has let no fetch of ${topics} through for ${Math.round((now - this.dropped.since) / 1000)} s. ` +
        'Either other consumers use it up, or the next batch is more than it allows in ten seconds: a broker sends ' +
        "a batch whole or not at all. Raise this client's consumer_byte_rate.",
    )
  }
}
