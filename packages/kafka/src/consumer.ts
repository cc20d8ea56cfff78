import {
  deferred,
  ignore,
  lifetime,
  within,
  type Consumer,
  type Intake,
  type Subscription,
} from '@waybill/core/transport'
import type { Claim, Grant, Partitions } from './assignment.js'
import type { Cluster } from './cluster.js'
import { Commits } from './commits.js'
import { Dispatcher } from './dispatcher.js'
import { endsConsumer, explain } from './errors.js'
import { Feed } from './feed.js'
import { Membership } from './membership.js'
import { groupOf, partitionsOf, topicOf, waitTopicOf } from './names.js'
import { Partition } from './partition.js'
import { TIERS_MS } from './tiers.js'

/** One member of a subscription's consumer group. It owns each partition from its grant until it has let go of it. */
export class KafkaConsumer implements Consumer {
  private readonly topics: Readonly<Record<string, number>>
  private readonly life: AbortController
  /** All deliveries share it: they are lost together, with the membership. */
  private readonly lease: AbortController
  private readonly membership: Membership
  private readonly commits: Commits
  private readonly dispatcher: Dispatcher
  private readonly troubles = new Map<string, unknown>()
  private readonly settled = deferred()
  private owned: readonly Partition[] = []
  private granted: Partitions = {}
  private reading: { readonly feed: Feed; readonly life: AbortController } | undefined
  private started = false
  private paused = false
  private handingOver = false

  constructor(
    private readonly cluster: Cluster,
    strays: Map<string, string>,
    private readonly subscription: Subscription,
    private readonly intake: Intake,
  ) {
    const { channel } = subscription
    this.topics = {
      [topicOf(channel)]: partitionsOf(channel),
      ...(channel.ordered ? {} : { [waitTopicOf(subscription)]: TIERS_MS.length }),
    }
    this.life = lifetime(cluster.context.signal)
    this.lease = lifetime(this.life.signal)
    const { signal } = this.life
    this.membership = new Membership(
      cluster,
      groupOf(subscription),
      strays,
      {
        claim: () => this.claim(),
        granted: (grant) => this.accept(grant),
        trouble: (source, error) => this.trouble(source, error),
        expired: (error) => this.fail(error),
      },
      signal,
    )
    this.commits = new Commits(cluster, this.membership, () => this.owned, {
      signal,
      report: (error) => this.trouble('commit', error),
    })
    this.dispatcher = new Dispatcher(intake, cluster.context.clock, {
      lease: this.lease.signal,
      commit: () => this.commits.flush(),
      drained: () => this.reading?.feed.wake(),
      fail: (error) => this.fail(error),
    })
    this.lease.signal.addEventListener('abort', () => this.pause())
  }

  /**
   * Resolves when this member has its share. If the group is waiting for a dead member or a slow handler, it is enough
   * that the coordinator knows this one: its position is stored, so it misses nothing.
   */
  async start(): Promise<void> {
    const { settings, context } = this.cluster
    const { signal } = this.life
    for (const topic of Object.keys(this.topics)) this.cluster.forget(topic)
    this.membership.start()
    try {
      await within(this.settled.promise, settings.requestTimeoutMs / 2, { clock: context.clock, signal })
    } catch (error) {
      if (signal.aborted || this.membership.memberId === '') {
        const cause = signal.aborted ? error : (this.troubles.get('join') ?? error)
        await this.close()
        throw cause
      }
    }
    this.started = true
  }

  pause(): void {
    this.paused = true
    this.read()
  }

  async close(): Promise<void> {
    const { settings, context } = this.cluster
    this.lease.abort()
    for (const partition of this.owned) partition.leave()
    const scope = { clock: context.clock, signal: this.life.signal }
    await within(this.commits.flush(), settings.requestTimeoutMs, scope).catch(ignore)
    this.life.abort()
    await this.membership.leave()
  }

  private claim(): Claim {
    const owned = Object.keys(this.topics).map((topic) => [topic, this.ownedOf(topic)] as const)
    return { topics: this.topics, owned: Object.fromEntries(owned) }
  }

  private ownedOf(topic: string): number[] {
    return this.owned.filter(({ spec }) => spec.topic === topic).map(({ spec }) => spec.partition)
  }

  private isGranted({ spec }: Partition): boolean {
    return this.granted[spec.topic]?.includes(spec.partition) ?? false
  }

  private async accept({ partitions, unsettled }: Grant): Promise<void> {
    this.granted = partitions
    if (!this.owned.every((partition) => this.isGranted(partition))) void this.handOver()
    const gained = (await Promise.all(Object.keys(this.topics).map((topic) => this.load(topic)))).flat()
    if (gained.length > 0) {
      this.owned = [...this.owned, ...gained]
      this.read()
    }
    if (!unsettled) this.settled.resolve()
  }

  /** The partitions of a topic that are granted and not yet owned, at the group's position. */
  private async load(topic: string): Promise<Partition[]> {
    const { channel } = this.subscription
    const owned = new Set(this.ownedOf(topic))
    const gained = this.granted[topic]?.filter((partition) => !owned.has(partition)) ?? []
    return [...(await this.commits.load(topic, gained))].map(([partition, checkpoint]) => {
      const delayMs = topic === topicOf(channel) ? 0 : (TIERS_MS[partition] ?? 0)
      return new Partition(
        { topic, partition, ordered: channel.ordered, delayMs },
        checkpoint,
        this.cluster.context.clock,
      )
    })
  }

  /** Lets go of what is no longer granted, once its handlers have ended and all that they finished is committed. */
  private async handOver(): Promise<void> {
    if (this.handingOver) return
    this.handingOver = true
    // A slow handler on a partition that stays is no reason to keep the others waiting.
    const busy = this.owned.some((partition) => !this.isGranted(partition) && partition.ledger.holding)
    const leaving = new Set(this.owned.filter((partition) => busy || !this.isGranted(partition)))
    this.read()
    if (busy) await this.intake.recall()
    for (const partition of leaving) partition.leave()
    await this.commits.flush().catch(ignore)
    if (busy) for (const partition of this.owned) partition.rewind()
    this.owned = this.owned.filter((partition) => this.isGranted(partition) || !leaving.has(partition))
    this.handingOver = false
    this.read()
    this.membership.rejoin()
  }

  /** Fetches and delivers what is owned now. A new feed does not have to wait for the old one's requests to return. */
  private read(): void {
    this.reading?.life.abort()
    this.reading = undefined
    for (const source of this.troubles.keys()) if (source.startsWith('feed')) this.trouble(source, undefined)
    const partitions = this.paused || this.handingOver ? [] : this.owned
    this.dispatcher.serve(partitions)
    if (partitions.length === 0) return
    const life = lifetime(this.life.signal)
    const owner = {
      topics: this.topics,
      filled: () => this.dispatcher.wake(),
      gap: (detail: string) => this.intake.gap(detail),
      trouble: (source: string, error: unknown) => this.trouble(`feed ${source}`, error),
    }
    this.reading = { life, feed: new Feed(this.cluster, partitions, owner, life.signal) }
  }

  private trouble(source: string, error: unknown): void {
    if (error === undefined) {
      if (this.troubles.delete(source) && this.troubles.size === 0) this.intake.report(undefined)
    } else if (endsConsumer(error)) this.fail(error)
    else {
      this.troubles.set(source, error)
      this.intake.report(error)
    }
  }

  private fail(cause: unknown): void {
    const tell = this.started && !this.lease.signal.aborted
    const error = explain(cause)
    this.life.abort(error)
    if (tell) this.intake.fail(error)
  }
}
