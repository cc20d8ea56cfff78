import { randomUUID } from 'node:crypto'
import type { Channel, Subscription } from '../contracts/channel.js'
import { existingOn } from '../contracts/existing.js'
import type { Registration } from '../receiving/subscription/registration.js'
import type { Link } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Runtime } from '../runtime/runtime.js'
import type { BatchSender, ChannelSender } from '../sending/batch-sender.js'
import { ignore } from '../support/async.js'
import type { MigrationSettings } from '../transport/spi/transport.js'
import { listsGroups } from './brokers.js'
import { silentSender, type MigrationContext, type Side } from './context.js'
import { Cut } from './cut.js'
import { Journal } from './journal.js'
import { Presence } from './presence.js'
import { Answers } from './receiving/answers.js'
import { rollCallMessage } from './receiving/control-messages.js'
import { MigratingSubscription, type WorkerContext } from './receiving/migrating-subscription.js'
import { RiskReporter } from './risks.js'
import { CutoverSender } from './sending/cutover-sender.js'

/** What a process does on a migrating transport. */
export interface Usage {
  /** Those that it declares. Others follow at their first send. */
  readonly channels: readonly Channel[]
  readonly subscriptions: readonly Subscription[]
  readonly hasStore: boolean
  /** Whether it is the bus's default transport, and not that of a route. */
  readonly isDefault: boolean
  /** Whether the channel with this name is routed to it, declared or not. */
  readonly carries: (channel: string) => boolean
}

/** One `migrating` transport of a bus, from a start of the bus to its stop. */
export class Migration {
  readonly context: WorkerContext
  private readonly channels = new Map<string, Channel>()
  private readonly startedAfterCut: boolean

  constructor(settings: MigrationSettings, usage: Usage, links: Links, runtime: Runtime, signal: AbortSignal) {
    const { namespace, clock } = runtime
    const [from, to] = [settings.from, settings.to].map((transport): Side => {
      const link = links.of({ transport })
      return { link, journal: new Journal(() => link.current(), namespace, clock) }
    }) as [Side, Side]
    const context: MigrationContext = { from, to, cut: new Cut(settings, clock), runtime, signal }
    const process = { ...usage, id: randomUUID() }
    this.context = {
      ...context,
      from: Object.assign(from, { presence: new Presence(from, process, context) }),
      to: Object.assign(to, { presence: new Presence(to, process, context) }),
      answers: new Answers(context),
      risks: new RiskReporter(context),
    }
    this.startedAfterCut = !context.cut.startsOnOld(false)
    for (const channel of usage.channels) this.use(channel)
  }

  sender(channel: Channel, on: (link: Link) => BatchSender): ChannelSender {
    const { from, to } = this.context
    this.use(channel)
    return new CutoverSender(channel, on(from.link), on(to.link), this.context)
  }

  subscription(registration: Registration): MigratingSubscription {
    return new MigratingSubscription(registration, this.context)
  }

  /** Call when a running bus has set up its resources on a link's broker. Never rejects. */
  async announceOn(link: Link): Promise<void> {
    const { from, to } = this.context
    const side = [from, to].find((each) => each.link === link)
    if (side === undefined || side.presence.since !== Infinity) return
    // A process with an entry on the old broker alone blocks the migration, and for minutes if it is killed in that state.
    await side.presence.start(side === from && to.link.connected ? to.presence : undefined)
    for (const channel of this.channels.values()) this.checkOn(side, channel)
  }

  async stop(deadline: AbortSignal): Promise<void> {
    const { from, to } = this.context
    await Promise.all([from.presence.stop(deadline), to.presence.stop(deadline)])
  }

  private use(channel: Channel): void {
    if (this.channels.has(channel.name)) return
    this.channels.set(channel.name, channel)
    for (const side of [this.context.from, this.context.to]) {
      side.presence.use(channel)
      if (side.presence.since !== Infinity) this.checkOn(side, channel)
    }
  }

  /** Looks for the mistakes that can be found before a message suffers from them. */
  private checkOn({ link }: Side, channel: Channel): void {
    const { from, cut, risks, runtime } = this.context
    if (link !== from.link) {
      if (this.startedAfterCut && channel.ordered) void risks.checkScheduled(channel)
      return
    }
    const isOwnEvent = channel.kind === 'event' && !channel.transient && !existingOn(channel, link.transport.name)
    if (!isOwnEvent || cut.closed || !link.connected || listsGroups(link, channel)) return
    silentSender(channel, this.context).send(rollCallMessage(channel, runtime.clock.now())).catch(ignore)
  }
}
