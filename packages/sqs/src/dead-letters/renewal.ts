import { lifetime, messageOf, sleep, type Logger, type Subscription } from '@waybill/core/transport'
import { openScan, type DeadLetterParts } from './dead-letters.js'
import { unlessDenied } from '../errors.js'
import { oldestStoredAt, renewalTimes, OLDEST_TAG } from './renewal-times.js'
import { MAX_RETENTION_SECONDS } from '../limits.js'
import { QueueClient } from '../client/queue-client.js'
import { queuesOf } from '../topology/queues.js'

/** The first look comes after one to five minutes, so that a start with many contracts has no burst of them. */
const FIRST_CHECK_MS = { least: 60_000, spread: 240_000 }
const SHORTEST_CHECK_MS = 1000

/**
 * SQS deletes a dead letter at the end of its queue's retention. For each subscription that a connection has consumed,
 * this replaces old letters by fresh copies. A tag on the queue tells all workers, and `stats()`, when that was last done.
 */
export class DeadLetterRenewal {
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
    const counts = await queue.counts()
    const times = renewalTimes(counts.retentionMs, await this.movedAgeMs(subscription))
    state.checkMs = times.checkMs
    const since = Math.max(state.since, oldestStoredAt((await queue.tags().catch(unlessDenied)) ?? {}, counts))
    if (counts.serverTime < since + times.oldestMs + times.intervalMs) return
    if (counts.visible + counts.hidden > 0) {
      const scan = await openScan(this.parts, subscription)
      await scan.renew(counts.serverTime - times.renewAgeMs, this.life.signal).finally(() => scan.close())
    }
    state.since = counts.serverTime - times.oldestMs
    await queue.tag({ [OLDEST_TAG]: new Date(state.since).toISOString() }).catch((error: unknown) => {
      unlessDenied(error)
      const warning = 'Dead letters are kept alive, but stats() cannot tell: allow sqs:TagQueue on their queue'
      this.logger.warn({ queue: dead }, warning)
    })
  }

  /** A message that SQS moves from a standard queue keeps its age. On FIFO it starts anew. */
  private async movedAgeMs(subscription: Subscription): Promise<number> {
    const { own } = queuesOf(subscription)
    if (own === undefined || subscription.channel.ordered) return 0
    return (await (await this.queueOf(subscription, own)).counts()).retentionMs
  }

  private async queueOf({ channel }: Subscription, name: string): Promise<QueueClient> {
    return new QueueClient(this.parts.aws, name, await this.parts.resolver.queueUrl(name), channel)
  }
}
