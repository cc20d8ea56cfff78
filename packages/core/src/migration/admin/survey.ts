import { commandSubscription, keepsCopies, type Channel, type Subscription } from '../../contracts/channel.js'
import { existingOn } from '../../contracts/existing.js'
import { OUTBOX_STATES, type OutboxAdmin } from '../../storage/outbox.js'
import { hasCode, WaybillError } from '../../support/errors.js'
import { messageOf } from '../../support/text.js'
import type { Transport } from '../../transport/spi/transport.js'
import { groupsOn, resourcesOn, statsOn, unfinishedOn } from '../brokers.js'
import type { MigrationContext, Side } from '../context.js'
import type { Cut } from '../cut.js'
import { entriesOf, isRunning, subjectOf, takesPart, type EntryOf, type JournalEntry } from '../journal-entries.js'
import { Journal } from '../journal.js'
import type { Usage } from '../migration.js'

/** What the old broker tells of a subscription. `problem` says why it told less than it can. */
export interface Figures {
  readonly unfinished?: number | undefined
  readonly backlog?: number | undefined
  readonly delayed?: number | undefined
  readonly deadLetters?: number | undefined
  readonly problem?: string
}

export interface SurveyedSubscription {
  readonly subscription: Subscription
  /** Whether a process has announced it on the new broker, and its resources are there. */
  readonly ready: boolean
  /** Whether this application has its contract, or a process that takes part in the cut. `finish` moves no other. */
  readonly isMoving: boolean
  /** Whether the old broker has any of its resources. */
  readonly onOld: boolean
  readonly figures: Figures
  /** Before the cut: how many ordered messages the new broker is known to have, as when a system goes back too soon. */
  readonly earlyOnNew: number
}

/** All that the two brokers and the store show of a migration. */
export interface Survey {
  readonly from: Transport
  readonly to: Transport
  readonly cut: Pick<Cut, 'at' | 'closesAt' | 'scheduled' | 'passedEverywhere'>
  readonly now: number
  /** Whether the application moves its whole bus, so that every contract which was ever announced counts. */
  readonly isDefault: boolean
  /** The processes that have announced this migration on the old broker. */
  readonly processes: readonly EntryOf<'presence'>[]
  readonly onOld: readonly JournalEntry[]
  readonly onNew: readonly JournalEntry[]
  readonly channels: readonly Channel[]
  readonly subscriptions: readonly SurveyedSubscription[]
  /** Groups that the old broker lists, and of which nothing else is known. */
  readonly unknownGroups: readonly { readonly channel: Channel; readonly name: string }[]
  /** The events whose groups the old broker cannot list, or with a `problem` would not. */
  readonly unlisted: readonly { readonly channel: Channel; readonly problem?: string }[]
  /** The positions of this service's outbox rows for the old broker. */
  readonly outboxRows: readonly string[] | undefined
  /** The other services that have such rows in the same outbox. */
  readonly outboxWriters: readonly string[]
  /** The other services that have a store, running or not. */
  readonly otherStores: readonly string[]
}

/** Reads the state of a migration. It creates nothing, and takes no message. */
export class Surveyor {
  private readonly readJournal: Record<'from' | 'to', () => Promise<JournalEntry[]>>

  constructor(
    private readonly usage: Usage,
    private readonly outbox: OutboxAdmin | undefined,
    private readonly context: MigrationContext,
  ) {
    const { namespace, clock } = context.runtime
    const journalOn = ({ link }: Side): Journal => new Journal(() => link.readOnly(), namespace, clock)
    this.readJournal = { from: readerOf(journalOn(context.from)), to: readerOf(journalOn(context.to)) }
  }

  async survey(): Promise<Survey> {
    const { from, to, cut, runtime } = this.context
    requireBroker(from, 'The old broker does not answer, so what is left on it is not known.')
    requireBroker(to, 'The new broker does not answer, so what is ready on it is not known.')
    // A count that was read before the cut must not pass for one after it.
    const phase = {
      at: cut.at,
      closesAt: cut.closesAt,
      scheduled: cut.scheduled,
      passedEverywhere: cut.passedEverywhere,
    }
    // A process that starts writes to the new broker first, so in this order it is never seen on the old one alone.
    const onOld = await this.readJournal.from()
    const onNew = await this.readJournal.to()
    const now = runtime.clock.now()
    refuseOneBroker(entriesOf(onOld, 'presence').filter((each) => isRunning(each, now) || takesPart(each, cut, now)))
    const processes = entriesOf(onOld, 'presence').filter(
      ({ side, other }) => side === 'from' && other === to.link.transport.name,
    )
    // A process that started while the old broker was away has announced itself only on the new one.
    const joined = entriesOf(onNew, 'presence').filter(
      ({ side, other }) => side === 'to' && other === from.link.transport.name,
    )
    const users = [...joined, ...processes]
    const moving = channelsOf([...users.filter((each) => takesPart(each, cut, now)), this.usage])
    const channels = this.usage.isDefault ? channelsOf([...users, this.usage]) : moving
    const involved = users.filter(
      (each) => this.usage.isDefault || takesPart(each, cut, now) || each.channels.some((it) => has(channels, it)),
    )
    const isCovered = ({ channel }: Subscription): boolean => has(channels, channel)

    // Another program may handle a command on an existing queue of the new broker.
    const commands = channels.filter((each) => each.kind === 'command' && !existingOn(each, to.link.transport.name))
    const declared = byName([
      ...commands.map(commandSubscription),
      ...[...users, this.usage].flatMap((each) => each.subscriptions),
    ]).filter(keepsCopies)
    const known = byName([...entriesOf(onOld, 'unprepared').map((each) => each.subscription), ...declared]).filter(
      isCovered,
    )
    const announced = entriesOf(onNew, 'presence').flatMap(({ subscriptions }) => subscriptions.map(({ name }) => name))

    // Rows become messages, and messages become dead letters, so they are counted in this order.
    const outbox = await this.readOutbox(channels)
    const surveyed: SurveyedSubscription[] = []
    for (const subscription of known) {
      const found = await this.surveyOne(subscription, announced.includes(subscription.name))
      surveyed.push({ ...found, isMoving: has(moving, subscription.channel) })
    }
    const isCurrent = ({ subscription, onOld, ready }: SurveyedSubscription): boolean =>
      onOld || ready || this.usage.subscriptions.some(({ name }) => name === subscription.name)

    const unknownGroups: { channel: Channel; name: string }[] = []
    const unlisted: Survey['unlisted'][number][] = []
    for (const channel of channels.filter(({ kind }) => kind === 'event')) {
      const { groups, problem } = await this.groupsOf(channel)
      if (groups === undefined) unlisted.push({ channel, ...(problem !== undefined && { problem }) })
      for (const name of groups ?? [])
        if (!known.some((each) => each.name === name)) unknownGroups.push({ channel, name })
    }

    return {
      from: from.link.transport,
      to: to.link.transport,
      cut: phase,
      now,
      isDefault: this.usage.isDefault,
      processes: processes.filter((each) => involved.includes(each)),
      onOld,
      onNew,
      channels,
      subscriptions: surveyed.filter(isCurrent),
      unknownGroups,
      unlisted,
      ...outbox,
      otherStores: [...new Set(involved.filter(({ hasStore }) => hasStore).map(({ service }) => service))].filter(
        (service) => service !== runtime.service,
      ),
    }
  }

  /** Senders treat a broker that refuses the list, as for want of a permission, like one that has none. */
  private async groupsOf(channel: Channel): Promise<{ groups?: readonly string[] | undefined; problem?: string }> {
    try {
      return { groups: await groupsOn(this.context.from.link, channel, this.context.runtime.clock) }
    } catch (error) {
      if (hasCode(error, 'BROKER_ERROR')) return { problem: messageOf(error) }
      throw error
    }
  }

  private async surveyOne(
    subscription: Subscription,
    isAnnounced: boolean,
  ): Promise<Omit<SurveyedSubscription, 'isMoving'>> {
    const { from, to, cut, runtime } = this.context
    const isOnNew = (await resourcesOn(to.link.readOnly(), subscription)) === 'all'
    const ready = isAnnounced && isOnNew
    const looksEarly = isOnNew && subscription.channel.ordered && !cut.closed
    const onNew = looksEarly ? await statsOn(to.link, subscription, runtime.clock) : {}
    const earlyOnNew = (onNew.backlog ?? 0) + (onNew.inFlight ?? 0)
    const resources = await resourcesOn(from.link.readOnly(), subscription)
    if (resources === 'none') {
      return { subscription, ready, earlyOnNew, onOld: false, figures: { unfinished: 0, deadLetters: 0 } }
    }
    let figures: Figures = {}
    try {
      figures = { unfinished: await unfinishedOn(from.link, subscription, runtime.clock) }
      const { backlog, delayed, deadLetters } = await statsOn(from.link, subscription, runtime.clock)
      figures = { ...figures, backlog, delayed, deadLetters }
    } catch (error) {
      figures = { ...figures, problem: resources === 'all' ? messageOf(error) : 'no worker has set it up there' }
    }
    return { subscription, ready, earlyOnNew, onOld: true, figures }
  }

  /** Only its own application can tell where another service's rows belong, so those are never handed over. */
  private async readOutbox(channels: readonly Channel[]): Promise<Pick<Survey, 'outboxRows' | 'outboxWriters'>> {
    const { from, runtime } = this.context
    const positions: string[] = []
    const writers = new Set<string>()
    for await (const row of this.outbox?.list({ states: OUTBOX_STATES, bodies: false }) ?? []) {
      const { address, service, channel } = row
      if (address !== from.link.transport.address || service === undefined) continue
      if (service === runtime.service && this.usage.carries(channel)) positions.push(row.position)
      if (service !== runtime.service && channels.some(({ name }) => name === channel)) writers.add(service)
    }
    return { outboxRows: this.outbox && positions, outboxWriters: [...writers] }
  }
}

function requireBroker({ link }: Side, consequence: string): void {
  try {
    link.current()
  } catch (cause) {
    throw new WaybillError('BROKER_UNREACHABLE', `${consequence} ${messageOf(cause)}`, { cause })
  }
}

/** One broker can have several addresses. Then a process's two entries are in one journal. */
function refuseOneBroker(entries: readonly EntryOf<'presence'>[]): void {
  if (new Set(entries.map(({ process }) => process)).size === entries.length) return
  throw new WaybillError(
    'INVALID_OPTIONS',
    'The from and the to of migrating() are one broker under two addresses. Deploy without migrating().',
  )
}

/** A scan can miss the entries that another process's scan holds, so a reader keeps those that it has seen. */
function readerOf(journal: Journal): () => Promise<JournalEntry[]> {
  const latest = new Map<string, JournalEntry>()
  return async () => {
    for (const entry of await readIfPresent(journal)) {
      if (entry.at > (latest.get(subjectOf(entry))?.at ?? -1)) latest.set(subjectOf(entry), entry)
    }
    return [...latest.values()]
  }
}

/** A journal that is not on its broker has no entries. */
async function readIfPresent(journal: Journal): Promise<JournalEntry[]> {
  try {
    return await journal.read()
  } catch (error) {
    if (hasCode(error, 'TOPOLOGY_MISSING')) return []
    throw error
  }
}

function channelsOf(users: readonly Pick<Usage, 'channels'>[]): Channel[] {
  return byName(users.flatMap((each) => each.channels).filter(({ transient }) => !transient))
}

function has(channels: readonly Channel[], channel: Channel): boolean {
  return channels.some(({ name }) => name === channel.name)
}

/** The last of each name, in the order in which the names first come. */
function byName<Item extends { readonly name: string }>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [item.name, item])).values()]
}
