import type { Stats, StoreStats, SubscriptionStats } from '@waybill/core'
import { age, figure } from './figures.js'
import type { Line } from './output.js'
import { table, type Cell, type Column, type Row } from './table.js'

const figures = (...titles: string[]): Column[] => titles.map((title) => ({ title, right: true }))

const SUBSCRIPTION_COLUMNS = [
  { title: 'CONTRACT' },
  { title: 'GROUP' },
  ...figures('BACKLOG', 'IN FLIGHT', 'DELAYED', 'OLDEST', 'DEAD', 'SKEW'),
  { title: 'HOT PARTITION' },
]
const STORE_COLUMNS = figures('INBOX', 'OUTBOX', 'OLDEST IN OUTBOX', 'SET ASIDE', 'BLOCKED', 'STRANDED')

/** One reading, for people. */
export function statsLines({ subscriptions, store, problems }: Stats): Line[] {
  return [
    ...(subscriptions.length === 0
      ? ['The application has no subscription with figures.']
      : table(SUBSCRIPTION_COLUMNS, subscriptions.map(subscriptionRow))),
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
