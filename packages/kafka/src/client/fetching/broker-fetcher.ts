import { sleep, type ConnectionContext } from '@waybill/core/transport'
import type { Line, SocketLine } from '../cluster/broker-connection.js'
import { Pool } from '../cluster/connection-pool.js'
import type { Broker } from '../protocol/broker.js'
import { hasNews, SharedPolls, type FetchRequest, type FetchResponse } from './shared-fetches.js'

/** Shared polls end at a multiple of one of these, and each divides those before it, so they end together. */
const STEPS_MS = [4000, 2000, 1000, 500, 250, 125] as const
const LEAST_STEP_MS = 125
/** A feed counts as busy for this long after records or an error. */
const BUSY_MS = 1000
/** With this many polls under way at a broker, further ones are short, so that they soon free their sockets or merge. */
const CROWD = { own: 16, shared: 4 }

const LEAST_BYTES = 1024
/** A throttle on a shared poll may be for another member's batch. */
const SHARED_THROTTLE_MS = 1000
/** By default, a broker measures a quota over the last 11 seconds. */
const QUOTA_WINDOW_MS = 11_000

/** The sockets on which all feeds fetch from one broker. */
export class FetchSockets {
  readonly pool: Pool
  readonly shared: SharedPolls
  /** For the requests with which feeds check a log. They come in bursts, which must not hold up the polls. */
  readonly checks: Pool
  /** How many fetches under way are for one feed alone. */
  own = 0

  constructor(
    createLine: () => SocketLine,
    readonly context: ConnectionContext,
  ) {
    // A poll that a record has ended goes on as two: the busy feed's, and the rest.
    this.pool = new Pool(createLine, { patienceMs: 0, spare: 1 }, context)
    this.checks = new Pool(createLine, { patienceMs: 100, spare: 1 }, context)
    this.shared = new SharedPolls(this.pool, context.clock)
  }
}

/**
 * Sends one feed's fetches to one broker: alone while the feed is busy, and in a shared poll while it is idle. It
 * waits out throttles, and asks for less after them.
 */
export class Fetcher implements Line {
  private quietSince: number
  private newsAt = -Infinity
  private hadNews = false
  private throttledUntil = -Infinity
  private maxBytes = Infinity
  /** The fetches in a row that a throttle has left empty, and when the first was. */
  private refused = { count: 0, since: 0 }

  constructor(
    private readonly sockets: FetchSockets,
    private readonly signal: AbortSignal,
  ) {
    this.quietSince = sockets.context.clock.monotonic()
  }

  /** May return before `maxWaitTime` with nothing. Rejects if a quota lets no fetch through. */
  async fetch(wanted: FetchRequest): Promise<FetchResponse> {
    const { clock } = this.sockets.context
    await this.unthrottled()
    const request = { ...wanted, maxBytes: Math.min(wanted.maxBytes, this.maxBytes) }
    const deadline = this.sharedDeadline(request.maxWaitTime)
    const shared = deadline !== undefined
    const response = await (shared ? this.sockets.shared.fetch(request, deadline, this.signal) : this.alone(request))
    const now = clock.monotonic()
    const throttleMs = response.clientSideThrottleTime
    this.throttle(shared ? Math.min(throttleMs, SHARED_THROTTLE_MS) : throttleMs)
    if (throttleMs > 0 && response.topics.length === 0) this.noteRefusal(request, shared, now)
    else {
      this.refused.count = 0
      this.maxBytes *= 2
      this.hadNews = hasNews(response)
      if (this.hadNews) this.newsAt = this.quietSince = now
    }
    return response
  }

  /** For this feed's other requests to the broker. A throttle on one of them holds back no other feed. */
  async ask<T>(request: (broker: Broker) => Promise<T>, waitMs = 0): Promise<T> {
    await this.unthrottled()
    return this.sockets.checks.ask(request, waitMs, this.signal, (ms) => this.throttle(ms))
  }

  private throttle(ms: number): void {
    this.throttledUntil = Math.max(this.throttledUntil, this.sockets.context.clock.monotonic() + ms)
  }

  private async unthrottled(): Promise<void> {
    const { clock } = this.sockets.context
    const leftMs = this.throttledUntil - clock.monotonic()
    if (leftMs > 0) await sleep(clock, Math.ceil(leftMs), this.signal)
  }

  /** `undefined`: the fetch goes alone. */
  private sharedDeadline(maxWaitMs: number): number | undefined {
    const { own, shared, context } = this.sockets
    const now = context.clock.monotonic()
    if (this.hadNews || (now - this.newsAt < BUSY_MS && own < CROWD.own)) return undefined
    // One member's batch may be more than the quota ever lets through, and must not starve the others.
    if (this.refused.count >= 2) return undefined
    // Feeds that start or fall idle one after another merge in pairs, as their polls grow longer.
    const mostMs = shared.size < CROWD.shared ? Infinity : Math.max(LEAST_STEP_MS, now - this.quietSince)
    const stepMs = STEPS_MS.find((ms) => ms <= Math.min(maxWaitMs, mostMs))
    return stepMs === undefined ? undefined : (Math.floor(now / stepMs) + 1) * stepMs
  }

  private async alone(wanted: FetchRequest): Promise<FetchResponse> {
    const { sockets } = this
    const mostMs = this.refused.count > 0 ? 0 : sockets.own < CROWD.own ? Infinity : LEAST_STEP_MS
    const request = { ...wanted, maxWaitTime: Math.min(wanted.maxWaitTime, mostMs) }
    sockets.own++
    try {
      return await sockets.pool.ask((broker) => broker.fetch(request), request.maxWaitTime, this.signal)
    } finally {
      sockets.own--
    }
  }

  /**
   * A broker drops the whole of an answer that would exceed the quota, and does not count it. A smaller one may pass.
   * But the first batch is always sent whole, so one that is more than a whole window's worth never does.
   */
  private noteRefusal({ maxBytes, partitions }: FetchRequest, shared: boolean, now: number): void {
    if (this.refused.count++ === 0) this.refused.since = now
    if (shared) return
    this.maxBytes = Math.max(LEAST_BYTES, Math.floor(maxBytes / 8))
    if (this.refused.count < 3 || now - this.refused.since < QUOTA_WINDOW_MS) return
    const topics = [...new Set(partitions.map(({ topic }) => topic))].join(' and ')
    throw new Error(
      `Kafka's quota has let no fetch of ${topics} through for ${Math.round((now - this.refused.since) / 1000)} s. ` +
        'Either other consumers use it up, or the next batch is more than it allows in ten seconds: a broker sends ' +
        "a batch whole or not at all. Raise this client's consumer_byte_rate.",
    )
  }
}
