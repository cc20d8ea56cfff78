import { lifetime, messageOf, sleep, type Logger, type Subscription } from '@waybill/core/transport'
import { openScan, type DeadLetterParts } from './dead-letters.js'
import { unlessDenied } from '../errors.js'
import { lettersSince, renewalTimes, SINCE_TAG } from './renewal-times.js'
import { MAX_RETENTION_SECONDS } from '../limits.js'
import { Queue } from '../client/queue-client.js'
import { queuesOf } from '../topology/queues.js'

/** The first look comes after one to five minutes, so that a start with many contracts has no burst of them. */
const FIRST_CHECK_MS = { least: 60_000, spread: 240_000 }
const SHORTEST_CHECK_MS = 1000

/**
 * SQS deletes a dead letter at the end of its queue's retention. For each subscription that a connection has consumed,
 * this replaces old letters by fresh copies. A tag on the queue tells all workers, and `stats()`, when that was last done.
 */
export class Renewal {
  private readonly life: AbortController
  private readonly loops = new Map<string, Promise<void>>()

  constructor(
    private readonly parts: DeadLetterParts,
    private readonly logger: Logger,
  ) {
    this.life = lifetime(parts.aws.signal)
  }

  /** It goes on through a pause, until the connection closes. */
  add(subscription: Subscription): void {
    const { dead } = queuesOf(subscription)
    if (dead !== undefined && !this.loops.has(dead)) this.loops.set(dead, this.run(subscription, dead))
  }

  /** Resolves when the letters that a pass was hiding are given back. */
  async close(): Promise<void> {
    this.life.abort()
    await Promise.all(this.loops.values())
  }

  private async run(subscription: Subscription, dead: string): Promise<void> {
    const { signal } = this.life
    const { clock } = this.parts.aws
    const state = { since: -Infinity, checkMs: renewalTimes(MAX_RETENTION_SECONDS * 1000, 0).checkMs }
    const warn = (error: unknown): void => {
      if (signal.aborted) return
      this.logger.warn({ queue: dead, problem: messageOf(error) }, 'Dead letters could not be renewed, and may expire')
    }
    await sleep(clock, FIRST_CHECK_MS.least + Math.random() * FIRST_CHECK_MS.spread, signal, 'routine')
    while (!signal.aborted) {
      await this.check(subscription, dead, state).catch(warn)
      await sleep(clock, Math.max(SHORTEST_CHECK_MS, state.checkMs), signal, 'routine')
    }
  }

  /** `state.since` stands in for the tag where the worker may not use tags. */
  private async check(
    subscription: Subscription,
    dead: string,
    state: { since: number; checkMs: number },
  ): Promise<void> {
    const queue = await this.queueOf(subscription, dead)
    const census = await queue.census()
    const times = renewalTimes(census.retentionMs, await this.movedAgeMs(subscription))
    state.checkMs = times.checkMs
    const since = Math.max(state.since, lettersSince((await queue.tags().catch(unlessDenied)) ?? {}, census))
    if (census.serverTime < since + times.oldestMs + times.intervalMs) return
    if (census.visible + census.hidden > 0) {
      const scan = await openScan(this.parts, subscription)
      await scan.renew(census.serverTime - times.renewAgeMs, this.life.signal).finally(() => scan.close())
    }
    state.since = census.serverTime - times.oldestMs
    await queue.tag({ [SINCE_TAG]: new Date(state.since).toISOString() }).catch((error: unknown) => {
      unlessDenied(error)
      const warning = 'Dead letters are kept alive, but stats() cannot tell: allow sqs:TagQueue on their queue'
      this.logger.warn({ queue: dead }, warning)
    })
  }

  /** A message that SQS moves from a standard queue keeps its age. On FIFO it starts anew. */
  private async movedAgeMs(subscription: Subscription): Promise<number> {
    const { own } = queuesOf(subscription)
    if (own === undefined || subscription.channel.ordered) return 0
    return (await (await this.queueOf(subscription, own)).census()).retentionMs
  }

  private async queueOf({ channel }: Subscription, name: string): Promise<Queue> {
    return new Queue(this.parts.aws, name, await this.parts.directory.queueUrl(name), channel)
  }
}
