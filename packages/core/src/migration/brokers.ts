import type { Channel, Subscription } from '../contracts/channel.js'
import { existingOn } from '../contracts/existing.js'
import type { Link, Session } from '../routing/link.js'
import { isRequiredAndMissing } from '../routing/provisioning/mismatch.js'
import { within } from '../support/async.js'
import type { Clock } from '../support/clock.js'
import { idScopeOf } from '../transport/identity.js'
import type { Message } from '../transport/spi/message.js'
import type { BrokerStats } from '../transport/spi/stats.js'
import type { Connection } from '../transport/spi/transport.js'

/** Rejects if the broker is away, or gives no answer within its `requestTimeoutMs`. */
async function ask<T>(link: Link, clock: Clock, request: (connection: Connection) => Promise<T>): Promise<T> {
  const { connection, signal } = link.current()
  return within(request(connection), link.transport.timing.requestTimeoutMs, { clock, signal })
}

export function statsOn(link: Link, subscription: Subscription, clock: Clock): Promise<BrokerStats> {
  return ask(link, clock, (connection) => connection.stats(subscription))
}

/** All of a subscription's messages that are not acknowledged. `undefined` while the broker hides some. */
export function unfinishedOn(link: Link, subscription: Subscription, clock: Clock): Promise<number | undefined> {
  return ask(link, clock, async (connection) => {
    if (connection.unfinished !== undefined) return connection.unfinished(subscription)
    const { backlog, inFlight, delayed = 0 } = await connection.stats(subscription)
    return backlog === undefined || inFlight === undefined ? undefined : backlog + inFlight + delayed
  })
}

/** Whether the broker can name all readers of the event. Other programs may read an existing resource unseen. */
export function listsGroups(link: Link, channel: Channel): boolean {
  return link.current().connection.groups !== undefined && existingOn(channel, link.transport.name) === undefined
}

/** The names of the event's groups. `undefined` if the broker cannot list them. */
export async function groupsOn(link: Link, channel: Channel, clock: Clock): Promise<readonly string[] | undefined> {
  return listsGroups(link, channel) ? ask(link, clock, async (connection) => connection.groups?.(channel)) : undefined
}

/** How many of the resources that a subscription needs beyond its channel are on the broker. */
export async function resourcesOn(
  { connection, provisioner }: Session,
  subscription: Subscription,
): Promise<'all' | 'some' | 'none'> {
  const { channel } = subscription
  const { topology } = connection
  const plan = [
    ...(channel.kind === 'command' ? topology.planChannel(channel) : []),
    ...topology.planSubscription(subscription),
  ]
  const inspected = await provisioner.inspect(plan)
  if (!inspected.some(isRequiredAndMissing)) return 'all'
  return inspected.some(({ state }) => state !== 'missing') ? 'some' : 'none'
}

/** The scope of an id can follow from the broker's resource, so a message states it if it would change on the way. */
export function withSameIdScope<M extends Message>(message: M, channel: Channel, from: Link, to: Link): M {
  const idScope = idScopeOf(message, channel, from.transport.name)
  return idScope === idScopeOf(message, channel, to.transport.name) ? message : { ...message, idScope }
}
