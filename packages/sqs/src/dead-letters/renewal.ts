import { lifetime, messageOf, sleep, type Subscription } from 'waybill/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { unlessDenied } from '../errors.js'
import { MAX_RETENTION_SECONDS } from '../limits.js'
import { queuesOf } from '../topology/queues.js'
import type { SqsDeadLetters } from './dead-letters.js'
import { OLDEST_TAG, oldestStoredAt, renewalTimes } from './renewal-times.js'

/** The first check comes after one to five minutes, so that a start with many contracts has no burst of checks. */
const FIRST_CHECK_MS = { least: 60_000, spread: 240_000 }
const SHORTEST_CHECK_MS = 1000

interface RenewalState {
  /** Stands in for the queue's tag where the worker may not use tags. */
  oldestAt: number
  checkMs: number
}

/**
 * SQS deletes a dead letter at the end of its queue's retention. For each subscription that a connection has consumed,
 * this replaces old dead letters by fresh copies. A tag on the queue tells all workers, and `stats()`, the oldest one's age.
 */
export class DeadLetterRenewal {
  private readonly life: AbortController
  /** By the name of the dead-letter queue. */
  private readonly loops = new Map<string, Promise<void>>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
    private readonly deadLetters: SqsDeadLetters,
  ) {
    this.life = lifetime(aws.signal)
  }

  /** The renewal goes on while the subscription is paused, until the connection closes. */
  add(subscription: Subscription): void {
    const { dead } = queuesOf(subscription)
    if (dead !== undefined && !this.loops.has(dead)) this.loops.set(dead, this.run(subscription, dead))
  }

  /** Resolves when the dead letters that a pass was hiding are released. */
  async close(): Promise<void> {
    this.life.abort()
    await Promise.all(this.loops.values())
  }

  private async run(subscription: Subscription, queue: string): Promise<void> {
    const { signal } = this.life
    const { clock, logger } = this.aws.context
    const state = { oldestAt: -Infinity, checkMs: renewalTimes(MAX_RETENTION_SECONDS * 1000, 0).checkMs }
    const warn = (error: unknown): void => {
      if (signal.aborted) return
      logger.warn({ queue, problem: messageOf(error) }, 'Dead letters could not be renewed, and may expire')
    }
    await sleep(clock, FIRST_CHECK_MS.least + Math.random() * FIRST_CHECK_MS.spread, signal, 'routine')
    while (!signal.aborted) {
      await this.renewIfDue(subscription, queue, state).catch(warn)
      await sleep(clock, Math.max(SHORTEST_CHECK_MS, state.checkMs), signal, 'routine')
    }
  }

  private async renewIfDue(subscription: Subscription, name: string, state: RenewalState): Promise<void> {
    const queue = await this.resolver.queue(name)
    const { visible, hidden, serverTime, retentionMs, createdAt } = await queue.counts()
    const times = renewalTimes(retentionMs, await this.movedAgeMs(subscription))
    state.checkMs = times.checkMs
    const tags = (await queue.tags().catch(unlessDenied)) ?? {}
    const oldestAt = Math.max(state.oldestAt, oldestStoredAt(tags, createdAt))
    if (serverTime < oldestAt + times.oldestMs + times.intervalMs) return
    if (visible + hidden > 0) {
      const scan = await this.deadLetters.openScan(subscription)
      await scan.renew(serverTime - times.renewAgeMs, this.life.signal).finally(() => scan.close())
    }
    state.oldestAt = serverTime - times.oldestMs
    await queue.tag({ [OLDEST_TAG]: new Date(state.oldestAt).toISOString() }).catch((error: unknown) => {
      unlessDenied(error)
      const warning = 'Dead letters are kept alive, but stats() cannot tell: allow sqs:TagQueue on their queue'
      this.aws.context.logger.warn({ queue: name }, warning)
    })
  }

  /** A message that SQS moves from a standard queue keeps its age. On FIFO its retention starts anew. */
  private async movedAgeMs(subscription: Subscription): Promise<number> {
    const { own } = queuesOf(subscription)
    if (own === undefined || subscription.channel.ordered) return 0
    return (await (await this.resolver.queue(own)).counts()).retentionMs
  }
}
