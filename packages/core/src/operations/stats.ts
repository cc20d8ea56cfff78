import { titleOf, type Subscription } from '../contracts/channel.js'
import type { Links } from '../routing/links.js'
import { ownerOf } from '../routing/provisioning/diff.js'
import type { Runtime } from '../runtime/runtime.js'
import type { StoreStats } from '../storage/store.js'
import { within } from '../support/async.js'
import { messageOf } from '../support/text.js'
import type { BrokerStats } from '../transport/spi/stats.js'
import type { Stats, StatsProblem, SubscriptionStats } from './stats-types.js'

/** A subscription, and what only this process knows of it. */
export interface StatsSource {
  readonly subscription: Subscription
  readonly held?: number
}

/** Never rejects, since the outbox's figures matter most when the broker is down, and the broker's when the store is. */
export async function readStats(
  sources: readonly StatsSource[],
  store: { stats(): Promise<StoreStats> } | undefined,
  links: Links,
  { clock }: Runtime,
): Promise<Stats> {
  const problems: StatsProblem[] = []
  const recordProblem = (component: string) => (error: unknown) =>
    void problems.push({ component, message: messageOf(error) })

  async function ask(subscription: Subscription): Promise<BrokerStats> {
    const link = links.of(links.router.routeTo(subscription.channel))
    const { connection, signal } = link.current()
    return within(connection.stats(subscription), link.transport.timing.requestTimeoutMs, { clock, signal })
  }

  async function read({ subscription, held }: StatsSource): Promise<SubscriptionStats> {
    const { channel } = subscription
    const figures = await ask(subscription).catch(recordProblem(titleOf(subscription)))
    const skew = skewOf(figures?.partitions ?? [])
    return withoutUndefined({
      ...ownerOf({ channel, subscription }),
      retentionMs: channel.retentionMs,
      ...figures,
      skew,
      held,
    })
  }

  const [subscriptions, stored] = await Promise.all([
    Promise.all(sources.map(read)),
    store?.stats().catch(recordProblem('The store')),
  ])
  return withoutUndefined({ subscriptions, store: stored, problems })
}

/** The fullest partition's backlog over the mean. With no backlog it is 1. */
export function skewOf(partitions: readonly number[]): number | undefined {
  if (partitions.length === 0) return undefined
  const total = partitions.reduce((sum, backlog) => sum + backlog)
  return total === 0 ? 1 : (Math.max(...partitions) * partitions.length) / total
}

/** Leaves absent figures out, so that `in` and `Object.keys` do not show them. */
function withoutUndefined<T extends object>(figures: T): T {
  return Object.fromEntries(Object.entries(figures).filter(([, value]) => value !== undefined)) as T
}
