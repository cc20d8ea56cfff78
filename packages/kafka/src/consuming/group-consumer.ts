import {
  deferred,
  ignore,
  LeaseDeadline,
  within,
  type Consumer,
  type Intake,
  type Subscription,
} from 'waybill/transport'
import {
  Code,
  DecompressionBudget,
  hasCode,
  type Assignment,
  type GroupMember,
  type MemberSubscription,
  type TopicPartitions,
} from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { TIERS_MS } from '../delays/tiers.js'
import {
  groupOf,
  hasRedriveTopic,
  hasWaitTopic,
  partitionsOf,
  redriveTopicOf,
  topicOf,
  waitTopicOf,
} from '../topology/names.js'
import { LogTrimmer } from './log-trimmer.js'
import { decodeCheckpoint, UNREAD, type Checkpoint } from './offsets/checkpoint.js'
import { LostOffsets, type PreviousConsumers } from './offsets/lost-offsets.js'
import { OffsetCommitter } from './offsets/offset-committer.js'
import { PartitionReader } from './partition-reader.js'
import { Partition, specOf } from './partition.js'

const DONE = Promise.resolve()
const MAX_JOINS = 3

/** Resolves when the new member has joined. */
export async function joinGroup(
  context: KafkaContext,
  previousConsumers: PreviousConsumers,
  subscription: Subscription,
  intake: Intake,
): Promise<Consumer> {
  const { channel } = subscription
  const count = partitionsOf(channel) ?? (await context.client.metadata.countPartitions(topicOf(channel)))
  const topics = {
    [topicOf(channel)]: count,
    ...(hasWaitTopic(subscription) && { [waitTopicOf(subscription)]: TIERS_MS.length }),
    ...(hasRedriveTopic(subscription) && { [redriveTopicOf(subscription)]: count }),
  }
  for (let joins = 1; ; joins++) {
    const consumer = new GroupConsumer(context, previousConsumers, subscription, topics, intake)
    try {
      await consumer.start()
      return consumer
    } catch (error) {
      // The coordinator drops a member whose process stalls while it joins, which is no reason to fail the bus's start.
      if (joins === MAX_JOINS || !hasCode(error, Code.UNKNOWN_MEMBER_ID)) throw error
    }
  }
}

/**
 * Consumes a subscription as a member of its consumer group. It owns a partition from its assignment until it has
 * revoked it in a rebalance.
 */
class GroupConsumer implements Consumer {
  private readonly reader: PartitionReader
  private readonly member: GroupMember
  private readonly committer: OffsetCommitter
  private readonly trimmer: LogTrimmer
  private readonly lostOffsets: LostOffsets
  private readonly decompressionBudget: DecompressionBudget
  private readonly balanced = deferred()
  private owned: readonly Partition[] = []
  private assigned: TopicPartitions = {}
  private revoking = false
  /** Why the last join failed, which explains a start that times out. */
  private joinError: unknown

  constructor(
    private readonly context: KafkaContext,
    previousConsumers: PreviousConsumers,
    private readonly subscription: Subscription,
    private readonly topics: Readonly<Record<string, number>>,
    private readonly intake: Intake,
  ) {
    const { clock, settings } = context
    const groupId = groupOf(subscription)
    this.lostOffsets = new LostOffsets(context, previousConsumers, subscription, intake, () => this.owned)
    const reader = (this.reader = new PartitionReader(context, topics, this.lostOffsets.topicIds, intake, {
      registerOwner: () => this.committer.commitNow(),
      commit: (partition) => this.commit(partition),
      holdsLease: () => leaseDeadline.check(),
    }))
    const { signal } = reader.life
    const onExpired = (): void =>
      reader.fail(new Error(`Kafka has not confirmed membership of ${groupId} for ${settings.leaseMs} ms`))
    const leaseDeadline: LeaseDeadline = new LeaseDeadline({ clock, signal, onExpired })
    this.member = context.client.groupMember(
      groupId,
      {
        memberSubscription: () => this.memberSubscription(),
        assigned: (assignment) => this.onAssigned(assignment),
        confirmedUntil: (time) => leaseDeadline.extend(time),
        report: (error, request) => {
          if (request === 'join') this.joinError = error
          reader.report(error, request)
        },
      },
      signal,
    )
    const report = (error: unknown): void => reader.report(error, 'commit')
    this.committer = new OffsetCommitter(this.member, () => this.owned, { clock, signal, report })
    this.trimmer = new LogTrimmer(context, () => this.owned, signal)
    this.decompressionBudget = new DecompressionBudget(settings.maxDecompressedBytes)
  }

  /**
   * Resolves when the rebalance has given this member its partitions. If the group is waiting for a dead member or a
   * slow handler, it is enough that the coordinator knows this member: the group's offsets are stored, so it misses
   * nothing.
   */
  async start(): Promise<void> {
    const { settings, clock } = this.context
    const { signal } = this.reader.life
    for (const topic of Object.keys(this.topics)) this.context.client.metadata.forget(topic)
    try {
      await this.lostOffsets.readTopicIds(Object.keys(this.topics))
      await this.lostOffsets.skipWhatMayHaveRun()
      this.member.start()
      await within(this.balanced.promise, settings.requestTimeoutMs / 2, { clock, signal })
    } catch (error) {
      if (signal.aborted || !this.member.isKnown) {
        const cause = signal.aborted ? error : (this.joinError ?? error)
        await this.close()
        throw cause
      }
    }
    this.reader.started = true
  }

  pause(): void {
    this.reader.pause()
  }

  async close(): Promise<void> {
    const { settings, clock } = this.context
    const { life, lease } = this.reader
    this.lostOffsets.remember(life.signal.reason)
    lease.abort()
    for (const partition of this.owned) partition.leave()
    const scope = { clock, signal: life.signal }
    const stored = this.committer.commitNow().then(() => this.trimmer.trimNow())
    await within(stored, settings.requestTimeoutMs, scope).catch(ignore)
    life.abort()
    await this.member.leave()
  }

  private commit(partition?: Partition): Promise<void> {
    // See `startOf` for why a transient message needs no commit of its own.
    if (this.subscription.channel.transient) return DONE
    const { acksFirst } = this.intake
    const committed = acksFirst ? this.committer.commitNow() : this.committer.commitSoon()
    if (partition?.isCopyTopic !== true) return committed
    // Under at-most-once a copy is deleted before it runs, so that it cannot run again if Kafka forgets the commit.
    return committed.then(() => (acksFirst ? this.trimmer.trimNow() : this.trimmer.trimSoon()))
  }

  /**
   * The assignor does not assign the redrive topic: each of its partitions follows the contract's partition of the same
   * number.
   */
  private memberSubscription(): MemberSubscription {
    const assignable = Object.keys(this.topics).filter((topic) => topic !== redriveTopicOf(this.subscription))
    return {
      // The redrive topic is still listed, with 0 partitions, since Kafka expires a group's offsets in a topic that no
      // member lists.
      topics: Object.fromEntries(
        Object.entries(this.topics).map(([topic, count]) => [topic, assignable.includes(topic) ? count : 0]),
      ),
      owned: Object.fromEntries(assignable.map((topic) => [topic, this.ownedOf(topic)])),
    }
  }

  private ownedOf(topic: string): number[] {
    return this.owned.filter(({ spec }) => spec.topic === topic).map(({ spec }) => spec.partition)
  }

  private isAssigned({ spec }: Partition): boolean {
    return this.assigned[spec.topic]?.includes(spec.partition) ?? false
  }

  private async onAssigned({ partitions, unsettled }: Assignment): Promise<void> {
    const { subscription } = this
    this.assigned = { ...partitions, [redriveTopicOf(subscription)]: partitions[topicOf(subscription.channel)] }
    if (!this.owned.every((partition) => this.isAssigned(partition))) void this.revokePartitions()
    const gained = await this.load()
    if (gained.length > 0) {
      this.owned = [...this.owned, ...gained]
      this.read()
      this.trimmer.trimSoon()
    }
    if (!unsettled) this.balanced.resolve()
  }

  /** Loads the group's commits for the partitions that are assigned and not yet owned. */
  private async load(): Promise<Partition[]> {
    const { subscription } = this
    const { channel } = subscription
    const { clock } = this.context
    const [topic, waitTopic, redriveTopic] = [topicOf(channel), waitTopicOf(subscription), redriveTopicOf(subscription)]
    const [live, waiting, redriven] = await Promise.all([
      this.checkpointsOf(topic),
      this.checkpointsOf(waitTopic),
      this.checkpointsOf(redriveTopic),
    ])
    const lost = await this.lostOffsets.report(
      new Map([
        [topic, live],
        [waitTopic, waiting],
        [redriveTopic, redriven],
      ]),
    )
    const atMostOnce = this.intake.acksFirst
    const gained: Partition[] = []
    const gain = (spec: Partition['spec'], start: Checkpoint, loaded = start): Partition => {
      const partition = new Partition(spec, start, clock, this.decompressionBudget)
      // An at-most-once group commits even where it has read nothing: `skipWhatMayHaveRun` takes a lack of commits for
      // an expired group.
      partition.tracker.changed = start !== loaded || (start === UNREAD && (atMostOnce || lost.has(spec.topic)))
      gained.push(partition)
      return partition
    }
    for (const [partition, checkpoint] of live) {
      const spec = { ...specOf(channel, partition, this.topics[topic] ?? 0, atMostOnce), group: subscription.group }
      const source = gain(spec, await this.startOf(partition, checkpoint), checkpoint)
      const redrives = redriven.get(partition)
      if (redrives) gain({ ...spec, topic: redriveTopic, source }, redrives)
    }
    for (const [partition, checkpoint] of waiting) {
      const delayMs = this.intake.takesWaiting ? 0 : (TIERS_MS[partition] ?? 0)
      gain({ topic: waitTopic, partition, ordered: false, waiting: true, delayMs, atMostOnce }, checkpoint)
    }
    return gained
  }

  private async checkpointsOf(topic: string): Promise<Map<number, Checkpoint>> {
    const owned = new Set(this.ownedOf(topic))
    const assigned = (topic in this.topics ? this.assigned[topic] : undefined) ?? []
    const gained = assigned.filter((partition) => !owned.has(partition))
    const commits = await this.member.committed(topic, gained)
    // A partition without a commit starts at 0, and the first fetch finds out what retention has left.
    return new Map(commits.map((it) => [it.partition, decodeCheckpoint(Math.max(0, it.offset), it.metadata)]))
  }

  /**
   * A consumer of transient messages commits only when it starts to deliver and when it leaves. If the previous owner
   * crashed, it may have handled any record in the partition, so this one starts at the end.
   */
  private async startOf(partition: number, checkpoint: Checkpoint): Promise<Checkpoint> {
    const { channel } = this.subscription
    if (!channel.transient || checkpoint.owners === undefined) return checkpoint
    const topic = topicOf(channel)
    const offset = await this.context.client.logs.offsetAt('end', topic, partition)
    this.intake.gap(
      `a consumer vanished, so offsets before ${offset} of partition ${partition} of ${topic} are skipped`,
    )
    return { offset, finished: [] }
  }

  /**
   * Gives up the partitions that are no longer assigned, once their handlers have ended and their offsets are
   * committed. Then it rejoins.
   */
  private async revokePartitions(): Promise<void> {
    if (this.revoking) return
    this.revoking = true
    // Wait for running handlers only if a revoked partition has some. A slow handler on another must not delay the
    // rebalance.
    const busy = this.owned.some((partition) => !this.isAssigned(partition) && partition.tracker.hasInFlight)
    const leaving = new Set(this.owned.filter((partition) => busy || !this.isAssigned(partition)))
    this.read()
    if (busy) await this.intake.recall()
    for (const partition of leaving) partition.leave()
    await this.committer.commitNow().catch(ignore)
    if (busy) for (const partition of this.owned) partition.rewind()
    this.owned = this.owned.filter((partition) => this.isAssigned(partition) || !leaving.has(partition))
    this.revoking = false
    this.read()
    this.member.rejoin()
  }

  private read(): void {
    this.reader.read(this.revoking ? [] : this.owned)
  }
}
