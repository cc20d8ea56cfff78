/**
 * Decides where a group starts in a partition for which Kafka has no commit. Kafka drops all commits of a group that is
 * deleted or has long been empty, and the commits in a topic that is deleted.
 */
import type { Intake, Subscription } from 'waybill/transport'
import { Code, hasCode } from '../../client/index.js'
import type { KafkaContext } from '../../context.js'
import { TIERS_MS } from '../../delays/tiers.js'
import { commitsOf, moveGroup } from '../../topology/groups.js'
import { isForeign, topicOf, waitTopicOf } from '../../topology/names.js'
import type { Partition } from '../partition.js'
import { newTopicDetail, TopicIds } from '../topic-ids.js'
import { UNREAD, type Checkpoint } from './checkpoint.js'

/** What a subscription's last consumer on this connection knew. */
interface PreviousConsumer {
  /** The partitions from which that consumer had read. */
  readonly read: readonly Partition['spec'][]
  readonly lostTopic: boolean
  readonly topicIds: TopicIds
}

/** By the name of the subscription. */
export type PreviousConsumers = Map<string, PreviousConsumer>

/** By topic and partition. */
type LoadedCommits = ReadonlyMap<string, ReadonlyMap<number, Checkpoint>>

export class LostOffsets {
  readonly topicIds: TopicIds
  /**
   * Whether a missing commit is a loss to report. Provisioning handles a transient group and one on an existing topic,
   * where a new partition also has no commit.
   */
  private readonly expectsCommits: boolean
  /** The topics that were made again since the previous consumer looked, until `report` has named them. */
  private readonly newTopics = new Set<string>()

  constructor(
    private readonly context: KafkaContext,
    private readonly previousConsumers: PreviousConsumers,
    private readonly subscription: Subscription,
    private readonly intake: Intake,
    private readonly owned: () => readonly Partition[],
  ) {
    this.topicIds = new TopicIds(context.clock, previousConsumers.get(subscription.name)?.topicIds)
    this.expectsCommits = !subscription.channel.transient && !isForeign(subscription.channel)
  }

  /** Call it when a consumer ends. `failure` is the error that ended it, if any. */
  remember(failure: unknown): void {
    const owned = this.owned()
    if (owned.length === 0) return
    const lostTopic = hasCode(failure, Code.UNKNOWN_TOPIC_OR_PARTITION)
    // A delay tier whose first record is not yet due has been read, but has no commit that could go missing.
    const read = owned
      .filter(({ tracker }) => tracker.fingerprints.length > 0 && (tracker.hasCommit || lostTopic))
      .map(({ spec }) => spec)
    this.previousConsumers.set(this.subscription.name, { read, lostTopic, topicIds: this.topicIds })
  }

  /** Call it before any commit is loaded, so that a later change of an id means that those commits are outdated. */
  async readTopicIds(topics: readonly string[]): Promise<void> {
    const read = async (topic: string): Promise<void> => {
      if (await this.topicIds.refresh(this.context.client, topic)) this.newTopics.add(topic)
    }
    await Promise.all(topics.map(read))
  }

  /**
   * Moves an at-most-once group that Kafka has forgotten past every record that may have run. Call it before joining:
   * Kafka accepts this commit only while the group has no member, so it cannot overwrite a running member's offsets.
   */
  async skipWhatMayHaveRun(): Promise<void> {
    const { subscription } = this
    const { client } = this.context
    if (!this.intake.acksFirst || !this.expectsCommits || this.previousConsumers.get(subscription.name)?.lostTopic)
      return
    // Members commit in the wait topic too. So if any commit is left, only the contract's topic was made again, and its
    // records are new.
    const commits = await commitsOf(client, subscription)
    if (commits.size > 0) return
    const [topic, waitTopic] = [topicOf(subscription.channel), waitTopicOf(subscription)]
    const starts = new Map([[topic, await client.logs.offsetsAt('end', topic)]])
    if (!(await client.admin.mayDeleteRecords(waitTopic))) starts.set(waitTopic, await this.firstWaiting(waitTopic))
    const positions = [...starts].map(([name, all]) => [name, all.map((offset) => ({ offset, finished: [] }))] as const)
    if ((await moveGroup(client, subscription, new Map(positions))) === 'active') return
    for (const [name, offsets] of starts) {
      this.reportGap(
        name,
        `the group expired or was deleted. Records before offsets ${offsets.join(', ')} may have run, and are skipped`,
      )
    }
  }

  /**
   * Reports a gap for each topic that is new or whose commits are lost. Returns the latter, which are read from their
   * start.
   */
  async report(loaded: LoadedCommits): Promise<Set<string>> {
    const lost = await this.topicsWithoutCommits(loaded)
    for (const topic of lost) {
      await this.topicIds.refresh(this.context.client, topic)
      this.newTopics.delete(topic)
      this.reportGap(
        topic,
        'the topic was made again, or the group expired or was deleted. Reading begins at the oldest record',
      )
    }
    for (const topic of this.newTopics) this.gap(topic, newTopicDetail(topic))
    this.newTopics.clear()
    return lost
  }

  private async topicsWithoutCommits(loaded: LoadedCommits): Promise<Set<string>> {
    const { subscription } = this
    const { client } = this.context
    const { read = [] } = this.previousConsumers.get(subscription.name) ?? {}
    const hadCommit = (topic: string, partition: number): boolean =>
      (topic === topicOf(subscription.channel) && this.expectsCommits) ||
      read.some((it) => it.topic === topic && it.partition === partition)
    const unread = [...loaded].flatMap(([topic, all]) =>
      [...all.keys()].filter((it) => all.get(it) === UNREAD && hadCommit(topic, it)).map((it) => [topic, it] as const),
    )
    if (unread.length === 0) return new Set()
    // A tool's commit of offset 0 also decodes as `UNREAD`, so check which commits are really absent.
    const commits = await commitsOf(client, subscription)
    return new Set(unread.filter(([topic, it]) => commits.get(topic)?.has(it) !== true).map(([topic]) => topic))
  }

  private reportGap(topic: string, outcome: string): void {
    this.gap(topic, `Kafka has no position for the group in ${topic}, so ${outcome}`)
  }

  private gap(topic: string, detail: string): void {
    this.context.logger.warn({ topic }, `${detail}.`)
    this.intake.gap(detail)
  }

  /** For each delay tier, the first record that is not yet due, and so cannot have run. */
  private async firstWaiting(topic: string): Promise<number[]> {
    const { client, clock } = this.context
    const ends = await client.logs.offsetsAt('end', topic)
    const now = clock.now()
    return Promise.all(
      ends.map(async (end, tier) => {
        const delayMs = TIERS_MS[tier] ?? 0
        const first = delayMs > 0 ? await client.retry(() => client.logs.offsetAt(now - delayMs, topic, tier)) : -1
        return first < 0 ? end : Math.min(first, end)
      }),
    )
  }
}
