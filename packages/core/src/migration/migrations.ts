import { keepsCopies, type Channel, type Subscription } from '../contracts/channel.js'
import { brokersOf, isSameBroker } from '../routing/brokers.js'
import type { Link } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Route } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import type { BatchSender, ChannelSender } from '../sending/batch-sender.js'
import type { OutboxBroker } from '../storage/store.js'
import { lifetime } from '../support/async.js'
import type { Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import { Migration, type Usage } from './migration.js'
import { recordNewGroup, refuseIfEventHasMoved } from './new-groups.js'

/** All migrations of a bus, from one `start()` to its stop. Most buses have none. */
export class Migrations {
  private readonly life = lifetime()
  readonly byTransport = new Map<Transport, Migration>()

  constructor(
    private readonly links: Links,
    usageOf: (transport: Transport) => Usage,
    private readonly runtime: Runtime,
  ) {
    for (const transport of links.router.transports) {
      if (transport.migration === undefined) continue
      this.byTransport.set(
        transport,
        new Migration(transport.migration, usageOf(transport), links, runtime, this.life.signal),
      )
    }
    for (const link of links.all) link.beforeFirstSetUp = (subscription) => this.beforeFirstSetUp(subscription, link)
  }

  of({ transport }: Pick<Route, 'transport'>): Migration | undefined {
    return this.byTransport.get(transport)
  }

  /** What takes a route's messages to its broker or brokers. `on` makes the sender for one. */
  senderFor(route: Route, on: (link: Link) => BatchSender): ChannelSender {
    return this.of(route)?.sender(route.channel, on) ?? on(this.links.of(route))
  }

  /**
   * The route of an outbox row that was written for `broker`. Services may share a database without all moving, so a row
   * follows a migration only if it was written under one, or by this service for the old broker.
   */
  routeOfRow(broker: Transport, channel: Channel, { source }: Message, migrates: boolean): Route {
    const { router } = this.links
    const route = router.routeTo(channel)
    const side = route.transport.migration && brokersOf(route.transport).findIndex((each) => isSameBroker(each, broker))
    const follows = side !== undefined && side >= 0 && (migrates || (side === 0 && source === this.runtime.service))
    return follows ? route : router.routeTo(channel, broker)
  }

  /** See `OutboxBroker.cutOver`. */
  cutOver(broker: Transport, channel: string): ReturnType<OutboxBroker['cutOver']> {
    const transport = this.links.router.transportOf(channel)
    const { migration } = transport
    const isCut = this.of({ transport })?.context.cut.passed === true
    return isCut && brokersOf(transport).some((each) => isSameBroker(each, broker)) ? migration : undefined
  }

  async announceOn(link: Link): Promise<void> {
    await Promise.all([...this.byTransport.values()].map((migration) => migration.announceOn(link)))
  }

  /** Rejects the sends that wait for a cut, and tells the journals that the process has stopped. */
  async stop(deadline: AbortSignal): Promise<void> {
    this.life.abort()
    await Promise.all([...this.byTransport.values()].map((migration) => migration.stop(deadline)))
  }

  private async beforeFirstSetUp(subscription: Subscription, link: Link): Promise<void> {
    if (subscription.channel.kind !== 'event' || !keepsCopies(subscription)) return
    const { context } = this.of(this.links.router.routeTo(subscription.channel)) ?? {}
    if (context === undefined) await refuseIfEventHasMoved(subscription, link, this.runtime)
    else if (link === context.from.link) await recordNewGroup(subscription, context)
  }
}
