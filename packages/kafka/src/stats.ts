import { knownTime, WaybillError, type BrokerStats, type Subscription } from 'waybill/transport'
import { divergenceOf } from './client/index.js'
import { furthestOf, rewound, unfinishedIn, UNREAD, type Checkpoint } from './consuming/offsets/checkpoint.js'
import type { KafkaContext } from './context.js'
import { CompactedKeyIndex } from './dead-letters/compacted-key-index.js'
import { TIERS_MS } from './delays/tiers.js'
import { commitsOf } from './topology/groups.js'
import {
  deadTopicOf,
  groupOf,
  hasDeadTopic,
  hasRedriveTopic,
  hasWaitTopic,
  isForeign,
  redriveTopicOf,
  topicOf,
  waitTopicOf,
} from './topology/names.js'

/** After this long, dead letters are counted from the start again, so that no tombstone can expire unseen. */
const INDEX_MAX_AGE_MS = 3_600_000

/** What a subscription has still to do in one partition. */
interface Lag {
  readonly due: number
  readonly delayed: number
  /** Absent if the oldest record has no time. */
  readonly ageMs: number | undefined
}

type Position = ReadonlyMap<number, Checkpoint>

/** Reads the stats of subscriptions. It remembers how far it has counted each one's dead letters. */
export class StatsReader {
  private readonly indexes = new Map<
    string,
    { index: CompactedKeyIndex; readonly start: number; readonly until: number }
  >()

  constructor(private readonly context: KafkaContext) {}

  async ofGroup(subscription: Subscription): Promise<BrokerStats> {
    const { channel } = subscription
    const [topic, waitTopic, redriveTopic] = [topicOf(channel), waitTopicOf(subscription), redriveTopicOf(subscription)]
    const [waits, redrives, durable] = [hasWaitTopic, hasRedriveTopic, hasDeadTopic].map((has) => has(subscription))
    await this.requireTopics(topic, waits && waitTopic, redrives && redriveTopic, durable && deadTopicOf(subscription))
    const commits = await commitsOf(this.context.client, subscription)
    const position = commits.get(topic)
    // A durable group on Waybill's own topic needs no commit: if Kafka has forgotten it, it resumes at the oldest
    // record.
    if (position === undefined && (!durable || isForeign(channel)))
      throw missing(`consumer group ${groupOf(subscription)}`)
    // A running consumer of transient messages does not commit its progress, so its lag is unknown.
    if (!durable && [...(position?.values() ?? [])].some(({ owners }) => owners !== undefined)) return {}
    const [live, waiting, redriven, deadLetters] = await Promise.all([
      this.lagsOf(topic, position),
      waits ? this.lagsOf(waitTopic, commits.get(waitTopic), TIERS_MS) : [],
      redrives ? this.lagsOf(redriveTopic, commits.get(redriveTopic)) : [],
      durable ? this.countDeadLetters(deadTopicOf(subscription)) : undefined,
    ])
    return {
      ...backlogOf([...live, ...waiting, ...redriven]),
      ...(durable && { delayed: sum(waiting.map(({ delayed }) => delayed)) }),
      ...(deadLetters !== undefined && { deadLetters }),
      ...(channel.ordered && { partitions: live.map(({ due }, partition) => due + (redriven[partition]?.due ?? 0)) }),
    }
  }

  /** `position` is absent if this connection has not read the broadcast. */
  async ofBroadcast({ channel }: Subscription, position: readonly Checkpoint[] | undefined): Promise<BrokerStats> {
    await this.requireTopics(topicOf(channel))
    // Offsets cannot tell how many of an addressed channel's records are for this subscription.
    if (position === undefined || channel.addressed) return {}
    const lags = await this.lagsOf(topicOf(channel), new Map(position.entries()))
    return { ...backlogOf(lags), ...(channel.ordered && { partitions: lags.map(({ due }) => due) }) }
  }

  /**
   * `undefined` where consumers do not commit their progress. A message moves on by a copy, and then a commit and
   * perhaps a trim. So this reads the logs' ends last, and counts a message that is moving at least once.
   */
  async unfinished(subscription: Subscription): Promise<number | undefined> {
    const { channel } = subscription
    const { client } = this.context
    const topic = topicOf(channel)
    await this.requireTopics(topic)
    if (channel.transient || subscription.broadcast !== undefined) return undefined
    const commits = await commitsOf(client, subscription)
    if (!commits.has(topic)) {
      if (isForeign(channel)) throw missing(`consumer group ${groupOf(subscription)}`)
      // A command waits for its first handler. An event's group without commits is either forgotten or not set up.
      if (channel.kind === 'event') await this.requireTopics(deadTopicOf(subscription))
    }
    const topics = [
      topic,
      ...(hasWaitTopic(subscription) ? [waitTopicOf(subscription)] : []),
      ...(hasRedriveTopic(subscription) ? [redriveTopicOf(subscription)] : []),
    ]
    // A topic for copies that nobody has created holds none.
    const absent = await Promise.all(topics.map(async (name) => name !== topic && client.metadata.isMissing(name)))
    const present = topics.filter((_, index) => !absent[index])
    const starts = await Promise.all(present.map((name) => client.logs.offsetsAt('beginning', name)))
    const counts = present.map((name, index) => this.countUnfinished(name, commits.get(name), starts[index] ?? []))
    return sum(await Promise.all(counts))
  }

  private async countUnfinished(topic: string, position: Position | undefined, starts: number[]): Promise<number> {
    const ends = await this.context.client.logs.offsetsAt('end', topic)
    const counts = ends.map(async (end, partition) => {
      const start = starts[partition] ?? 0
      const checkpoint = await this.verified(position?.get(partition) ?? UNREAD, { topic, partition, start, end })
      return unfinishedIn(checkpoint, start, end).count
    })
    return sum(await Promise.all(counts))
  }

  /** Fails at once for a missing topic. Asking for its offsets would retry until the time limit. */
  private async requireTopics(...topics: (string | false | undefined)[]): Promise<void> {
    for (const topic of topics) {
      if (topic && !(await this.context.client.metadata.exists(topic))) throw missing(`topic ${topic}`)
    }
  }

  /** `delaysMs` says how long after it was written a record of each partition is due. */
  private async lagsOf(
    topic: string,
    position: Position | undefined,
    delaysMs: readonly number[] = [],
  ): Promise<Lag[]> {
    const { client, clock } = this.context
    const [starts, ends] = await Promise.all([
      client.logs.offsetsAt('beginning', topic),
      client.logs.offsetsAt('end', topic),
    ])
    const lagOf = async (end: number, partition: number): Promise<Lag> => {
      const [start = 0, delayMs = 0] = [starts[partition], delaysMs[partition]]
      const checkpoint = await this.verified(position?.get(partition) ?? UNREAD, { topic, partition, start, end })
      const all = unfinishedIn(checkpoint, start, end)
      const notDue = all.count > 0 && delayMs > 0 ? await this.firstSince(clock.now() - delayMs, topic, partition) : end
      const due = unfinishedIn(checkpoint, start, Math.min(notDue, end))
      const delayed = all.count - due.count
      if (due.count === 0) return { due: 0, delayed, ageMs: 0 }
      const writtenAt = knownTime((await client.logs.firstTimestamp({ topic, partition, from: due.first, end })) ?? 0)
      return { due: due.count, delayed, ageMs: writtenAt && Math.max(0, clock.now() - writtenAt - delayMs) }
    }
    return Promise.all(ends.map(lagOf))
  }

  /** The position at which a consumer would resume, once it has checked whether the log has diverged. */
  private async verified(
    checkpoint: Checkpoint,
    log: { topic: string; partition: number; start: number; end: number },
  ): Promise<Checkpoint> {
    const [fingerprints, furthest] = [[...(checkpoint.fingerprints ?? [])], furthestOf(checkpoint)]
    if (furthest <= log.start || (fingerprints.length === 0 && furthest <= log.end)) return checkpoint
    const { client } = this.context
    const divergence = await client.retry(() => divergenceOf(client.logs, log, fingerprints, furthest))
    return divergence === undefined ? checkpoint : rewound(checkpoint, divergence.sameBefore)
  }

  private async firstSince(time: number, topic: string, partition: number): Promise<number> {
    const { client } = this.context
    const offset = await client.retry(() => client.logs.offsetAt(time, topic, partition))
    return offset < 0 ? Infinity : offset
  }

  /**
   * Reads only the records that are new since the last call. `undefined`: that took too long, and the next call
   * continues.
   */
  private async countDeadLetters(topic: string): Promise<number | undefined> {
    const { client, clock } = this.context
    const now = clock.monotonic()
    let kept = this.indexes.get(topic)
    const reached = kept?.index.next ?? 0
    const [[start = 0], [end = 0]] = await Promise.all([
      client.logs.offsetsAt('beginning', topic),
      client.logs.offsetsAt('end', topic),
    ])
    if (kept?.start !== start || reached > end || now > kept.until) {
      this.indexes.set(topic, (kept = { index: new CompactedKeyIndex(start), start, until: now + INDEX_MAX_AGE_MS }))
    }
    const { index } = kept
    for await (const records of client.logs.read({ topic, partition: 0, from: index.next, end })) {
      index.add(records)
      if (index.next < end && clock.monotonic() - now > this.context.settings.requestTimeoutMs / 2) return undefined
    }
    return index.count
  }
}

function backlogOf(lags: readonly Lag[]): BrokerStats {
  const ages = lags.map(({ ageMs }) => ageMs)
  return {
    backlog: sum(lags.map(({ due }) => due)),
    ...(ages.every((ageMs) => ageMs !== undefined) && { oldestAgeMs: Math.max(0, ...ages) }),
  }
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}

function missing(resource: string): WaybillError {
  return new WaybillError('TOPOLOGY_MISSING', `The ${resource} is not on Kafka, so its subscription is not set up.`)
}
