import { hasQueue, ignore, type BrokerStats, type Subscription } from 'waybill/transport'
import type { Client } from './client/client.js'
import { streamInfo } from './client/jetstream.js'
import { messagesPerPage, findMessage, type StoredMessage } from './client/stored-messages.js'
import type { ConsumerInfo } from './client/types.js'
import { hasWorkersQuickly } from './consuming/presence.js'
import { DUE, TIMED_TIERS } from './delays/tiers.js'
import { describeDurable, firstUnhandled, lastDelivered } from './topology/durables.js'
import {
  existingConsumer,
  channelSubject,
  deadLetterNames,
  liveDurables,
  tierDurable,
  type Durable,
} from './topology/names.js'
import { liveStream } from './topology/stream-lookup.js'

/** The part of a backlog that one durable has. */
interface DurableBacklog {
  readonly waiting: number
  readonly held: number
  readonly subject: string
  /** No waiting message has a lower sequence. */
  readonly from: number
}

/** Reads the figures of any subscription over one connection. */
export class StatsReader {
  private lastSearch: Promise<unknown> = Promise.resolve()

  constructor(private readonly client: Client) {}

  async read(subscription: Subscription): Promise<BrokerStats> {
    const { channel } = subscription
    if (channel.transient) return {}
    const stream = (await liveStream(this.client, channel)).config.name
    const hasDelays = hasQueue(subscription, 'retry')
    const due = tierDurable(subscription, DUE)
    const [live, redriven, timed, deadLetters] = await Promise.all([
      this.describe(liveDurables(subscription, stream)),
      this.describe(hasDelays ? [due] : []),
      this.describe(hasDelays ? TIMED_TIERS.map((tier) => tierDurable(subscription, tier)) : []),
      hasQueue(subscription, 'dead-letters') ? this.countDeadLetters(subscription) : undefined,
    ])
    const hasWorker = await this.hasWorker(subscription, [...live, ...redriven])
    const liveBacklogs = live.map((info) => backlogOf(info, channelSubject(channel, '*'), hasWorker))
    const dueBacklogs = redriven.map((info) => backlogOf(info, due.filter, hasWorker))
    const backlogs = [...liveBacklogs, ...dueBacklogs]
    const oldest = Math.min(await this.oldestTime(stream, liveBacklogs), await this.oldestTime(due.stream, dueBacklogs))
    return {
      backlog: sum(backlogs.map(({ waiting }) => waiting)),
      inFlight: sum(backlogs.map(({ held }) => held)),
      oldestAgeMs: Math.max(0, this.client.context.clock.now() - oldest),
      ...(hasDelays && { delayed: sum(timed.map((info) => info.num_pending + info.num_ack_pending)) }),
      ...(deadLetters !== undefined && { deadLetters }),
      ...(channel.ordered && { partitions: liveBacklogs.map(({ waiting }) => waiting) }),
    }
  }

  private describe(durables: readonly Durable[]): Promise<ConsumerInfo[]> {
    return Promise.all(durables.map((durable) => describeDurable(this.client, durable)))
  }

  /** Counts by subject, since a dead letter in two parts is two messages. */
  private async countDeadLetters(subscription: Subscription): Promise<number> {
    const { stream, letters } = deadLetterNames(subscription)
    const { state } = await streamInfo(this.client, stream, { subjects_filter: letters })
    return state.subjects?.[letters] ?? 0
  }

  /** Until another worker takes it, the server counts a message as pending that a worker released or died with. */
  private async hasWorker(subscription: Subscription, durables: readonly ConsumerInfo[]): Promise<boolean> {
    // An existing consumer may have other programs as readers, which answer no presence check.
    if (existingConsumer(subscription) !== undefined || durables.every((info) => info.num_ack_pending === 0))
      return true
    return hasWorkersQuickly(this.client, subscription)
  }

  /**
   * When the oldest waiting message was stored, or `Infinity`. Searches run one by one, since each reads whole
   * messages.
   */
  private async oldestTime(stream: string, backlogs: readonly DurableBacklog[]): Promise<number> {
    const candidates = backlogs.filter(({ waiting }) => waiting > 0).sort((a, b) => a.from - b.from)
    if (candidates.length === 0) return Infinity
    const search = this.lastSearch.then(() => this.findOldest(stream, candidates))
    this.lastSearch = search.catch(ignore)
    const oldest = await search
    return oldest === undefined ? Infinity : Date.parse(oldest.time)
  }

  private async findOldest(
    stream: string,
    candidates: DurableBacklog[],
  ): Promise<Pick<StoredMessage, 'seq' | 'time'> | undefined> {
    let oldest: Pick<StoredMessage, 'seq' | 'time'> | undefined
    while (candidates[0] !== undefined && candidates[0].from < (oldest?.seq ?? Infinity)) {
      const entries = candidates
        .splice(0, messagesPerPage(this.client))
        .map(({ from, subject }) => findMessage(this.client, stream, { seq: from, next_by_subj: subject }))
      for (const stored of await Promise.all(entries)) {
        if (stored !== undefined && stored.seq < (oldest?.seq ?? Infinity))
          oldest = { seq: stored.seq, time: stored.time }
      }
    }
    return oldest
  }
}

function backlogOf(info: ConsumerInfo, everySubject: string, hasWorker: boolean): DurableBacklog {
  const { num_pending: unread, num_ack_pending: pending, config } = info
  const subject = config.filter_subject ?? everySubject
  return hasWorker
    ? { waiting: unread, held: pending, subject, from: lastDelivered(info) + 1 }
    : { waiting: unread + pending, held: 0, subject, from: firstUnhandled(info) }
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}
