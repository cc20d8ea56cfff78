import { titleOf, type Subscription } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import { ownerOf } from '../routing/provisioning/diff.js'
import type { Runtime } from '../runtime/runtime.js'
import type { ParkedKeys } from '../storage/parking.js'
import type { StoreStats } from '../storage/store.js'
import { within } from '../support/async.js'
import { messageOf } from '../support/text.js'
import type { BrokerStats } from '../transport/spi/stats.js'
import type { Stats, StatsProblem, SubscriptionStats } from './stats-types.js'

/** A subscription on its broker or brokers, and what only this process knows of it. */
export interface StatsSource {
  readonly subscription: Subscription
  readonly links: readonly Link[]
  readonly parkedKeys?: ParkedKeys | undefined
  readonly local?: Pick<SubscriptionStats, 'held' | 'unknownTypes' | 'batches' | 'batched'>
}

/** How long each may take, where that is less than its own time limit. */
export interface StatsLimits {
  readonly brokerMs?: number | undefined
  readonly storeMs?: number | undefined
}

/** Never rejects, since the outbox's figures matter most when the broker is down, and the broker's when the store is. */
export async function readStats(
  sources: readonly StatsSource[],
  store: { stats(): Promise<StoreStats> } | undefined,
  { clock }: Runtime,
  { brokerMs = Infinity, storeMs }: StatsLimits = {},
): Promise<Stats> {
  const problems: StatsProblem[] = []
  const recordProblem = (component: string) => (error: unknown) =>
    void problems.push({ component, message: messageOf(error) })

  function askStore<Figures>(reading: Promise<Figures>, component: string): Promise<Figures | undefined> {
    const scope = { clock, signal: new AbortController().signal }
    return (storeMs === undefined ? reading : within(reading, storeMs, scope)).catch(recordProblem(component))
  }

  async function ask(subscription: Subscription, link: Link): Promise<BrokerStats> {
    const { connection, signal } = link.current()
    return within(connection.stats(subscription), Math.min(brokerMs, link.transport.timing.requestTimeoutMs), {
      clock,
      signal,
    })
  }

  async function read({ subscription, links, parkedKeys, local }: StatsSource): Promise<SubscriptionStats> {
    const { channel } = subscription
    const askOn = (link: Link): Promise<BrokerStats | undefined> =>
      ask(subscription, link).catch(recordProblem(link.component(titleOf(subscription))))
    const parking = parkedKeys && askStore(parkedKeys.stats(), `The parked keys of ${titleOf(subscription)}`)
    const figures = (await Promise.all(links.map(askOn))).reduce(combineStats)
    const parked = await parking
    const inStore = parkedKeys === undefined ? 0 : parked?.deadLetters
    const deadLetters =
      inStore === undefined || figures?.deadLetters === undefined ? undefined : figures.deadLetters + inStore
    const skew = skewOf(figures?.partitions ?? [])
    return withoutUndefined({
      ...ownerOf({ channel, subscription }),
      brokers: links[0]?.oneOfSeveral ? links.map(({ title }) => title) : undefined,
      retentionMs: channel.retentionMs,
      ...figures,
      ...parked,
      deadLetters,
      skew,
      ...local,
    })
  }

  const [subscriptions, stored] = await Promise.all([
    Promise.all(sources.map(read)),
    store && askStore(store.stats(), 'The store'),
  ])
  return withoutUndefined({ subscriptions, store: stored, problems })
}

/** One subscription's figures on two brokers. A figure that either lacks is absent, and so are the partitions. */
export function combineStats(a: BrokerStats = {}, b: BrokerStats = {}): BrokerStats {
  const combine = (
    figure: Exclude<keyof BrokerStats, 'partitions'>,
    how: (a: number, b: number) => number,
  ): number | undefined => (a[figure] === undefined || b[figure] === undefined ? undefined : how(a[figure], b[figure]))
  const sum = (first: number, second: number): number => first + second
  return withoutUndefined({
    backlog: combine('backlog', sum),
    inFlight: combine('inFlight', sum),
    delayed: combine('delayed', sum),
    deadLetters: combine('deadLetters', sum),
    oldestAgeMs: combine('oldestAgeMs', Math.max),
    // Only a broker that deletes dead letters has this figure.
    deadLettersExpireInMs:
      combine('deadLettersExpireInMs', Math.min) ?? a.deadLettersExpireInMs ?? b.deadLettersExpireInMs,
  })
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
