import type { Stats, StoreStats, SubscriptionStats } from '@waybill/core'
import { age, EXPIRY_WARNING_MS, figure, titleOf } from '@waybill/operator'
import type { Line } from './output.js'
import { table, type Cell, type Column, type Row } from './table.js'

const figures = (...titles: string[]): Column[] => titles.map((title) => ({ title, right: true }))

const SUBSCRIPTION_COLUMNS = [
  { title: 'CONTRACT' },
  { title: 'GROUP' },
  ...figures('BACKLOG', 'IN FLIGHT', 'DELAYED', 'OLDEST', 'DEAD', 'SKEW'),
  { title: 'HOT PARTITION' },
]
const PARKED_COLUMNS = [
  { title: 'CONTRACT' },
  { title: 'GROUP' },
  ...figures('PARKED KEYS', 'PARKED MESSAGES', 'PARKED FOR'),
]
const STORE_COLUMNS = figures('INBOX', 'OUTBOX', 'OLDEST IN OUTBOX', 'SET ASIDE', 'BLOCKED', 'STRANDED')

/** One reading, for people. */
export function statsLines({ subscriptions, store, problems }: Stats): Line[] {
  const several = subscriptions.some(({ brokers }) => brokers !== undefined)
  const columns = several ? [...SUBSCRIPTION_COLUMNS, { title: 'BROKER' }] : SUBSCRIPTION_COLUMNS
  const parked = subscriptions.flatMap(parkedRows)
  return [
    ...(subscriptions.length === 0
      ? ['The application has no subscription with figures.']
      : table(columns, subscriptions.map(subscriptionRow))),
    ...subscriptions.flatMap(expiryLines),
    ...(parked.length > 0 ? ['', ...table(PARKED_COLUMNS, parked)] : []),
    ...(store ? ['', ...table(STORE_COLUMNS, [storeRow(store)])] : []),
    ...(problems.length > 0 ? [''] : []),
    ...problems.map(({ component, message }): Line => [
      { text: 'not read: ', style: 'red' },
      `${component}: ${message}`,
    ]),
  ]
}

function subscriptionRow(stats: SubscriptionStats): Row {
  const { contract, group, backlog, inFlight, delayed, oldestAgeMs, deadLetters, skew, partitions } = stats
  return [
    contract,
    group ?? '',
    ...[backlog, inFlight, delayed].map((count) => ifKnown(count, figure)),
    ifKnown(oldestAgeMs, age),
    ifKnown(deadLetters, alarming),
    skew?.toFixed(1),
    partitions && hotPartition(partitions),
    stats.brokers?.join(' + '),
  ]
}

/** One row, or none without `park-key`. */
function parkedRows({ contract, group, parkedKeys, parkedMessages, oldestParkedAgeMs }: SubscriptionStats): Row[] {
  if (parkedKeys === undefined) return []
  return [
    [contract, group ?? '', alarming(parkedKeys), ifKnown(parkedMessages, figure), ifKnown(oldestParkedAgeMs, age)],
  ]
}

function expiryLines({ contract, group, brokers, deadLettersExpireInMs: leftMs }: SubscriptionStats): Line[] {
  if (leftMs === undefined) return []
  const letters = `dead letters of ${titleOf({ contract, group })}${brokers ? ` on ${brokers.join(' or ')}` : ''}`
  if (leftMs >= EXPIRY_WARNING_MS)
    return [{ text: `The ${letters} are kept for ${age(leftMs)} or more.`, style: 'dim' }]
  const when = leftMs < 1000 ? 'at any moment' : `in ${age(leftMs)}`
  return [
    [{ text: 'expiring: ', style: 'red' }, `the broker may delete ${letters} ${when}. Run a worker, or redrive them.`],
  ]
}

function storeRow({ inbox, outboxBacklog, outboxOldestAgeMs, setAside, blocked, stranded }: StoreStats): Row {
  return [figure(inbox), figure(outboxBacklog), age(outboxOldestAgeMs), ...[setAside, blocked, stranded].map(alarming)]
}

function ifKnown(value: number | undefined, format: (value: number) => Cell): Cell {
  return value === undefined ? undefined : format(value)
}

function alarming(count: number): Cell {
  return count === 0 ? '0' : { text: figure(count), style: 'red' }
}

function hotPartition(backlogs: readonly number[]): string {
  const most = Math.max(...backlogs)
  if (backlogs.every((backlog) => backlog === most)) return 'none'
  return `#${backlogs.indexOf(most)} has ${figure(most)}`
}
