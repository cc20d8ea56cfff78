import type { Attributes } from '@opentelemetry/api'
import type { ParkedStats } from '../storage/parking.js'
import type { StoreStats } from '../storage/store.js'
import type { BrokerStats } from '../transport/spi/stats.js'

/**
 * Name, unit and description. A name in seconds says so itself: a Collector would add the suffix and the SDK's own
 * Prometheus exporter would not, and the alert rules must work with both.
 */
export const GAUGES = {
  backlog: ['waybill.subscription.backlog', '{message}', 'Messages that are due and that no worker holds.'],
  inFlight: ['waybill.subscription.in_flight', '{message}', 'Messages that the workers of all processes hold.'],
  delayed: ['waybill.subscription.delayed', '{message}', 'Retries and delayed sends that wait for their time.'],
  deadLetters: ['waybill.subscription.dead_letters', '{message}', 'Dead letters on the broker and in the store.'],
  deadLettersExpireIn: [
    'waybill.subscription.dead_letters_expire_in_seconds',
    's',
    'The least time until the broker deletes a dead letter.',
  ],
  held: ['waybill.subscription.held', '{message}', 'Unsettled messages in this process.'],
  skew: ['waybill.subscription.skew', '', "The fullest partition's backlog over the mean."],
  oldestAge: ['waybill.subscription.oldest_age_seconds', 's', 'The age of the oldest message of the backlog.'],
  deliveryAge: ['waybill.subscription.delivery_age_seconds', 's', 'The longest wait among recent deliveries.'],
  retention: ['waybill.subscription.retention_seconds', 's', "The contract's retention."],
  parkedKeys: ['waybill.subscription.parked_keys', '{key}', 'Keys that a dead letter has parked.'],
  parkedMessages: [
    'waybill.subscription.parked_messages',
    '{message}',
    'Messages that wait in the store, behind a dead letter.',
  ],
  parkedAge: ['waybill.subscription.parked_age_seconds', 's', 'For how long the oldest parked key has been parked.'],
  unknownTypes: [
    'waybill.subscription.unknown_types',
    '{type}',
    'Types that this process has met, and that its channel lacks.',
  ],
  requests: ['waybill.requests.waiting', '{request}', 'Requests of this process that wait for a reply.'],
  partition: ['waybill.partition.backlog', '{message}', 'The backlog of one partition.'],
  inbox: ['waybill.inbox.size', '{message}', 'Ids that the inbox remembers.'],
  outbox: ['waybill.outbox.backlog', '{message}', 'Committed messages that have not reached the broker.'],
  outboxAge: ['waybill.outbox.oldest_age_seconds', 's', 'The age of the oldest message in the outbox.'],
  setAside: [
    'waybill.outbox.set_aside',
    '{message}',
    'Rows of the outbox that cannot be sent for a fault of their own.',
  ],
  blocked: ['waybill.outbox.blocked', '{message}', 'Rows that wait behind a row of their key which is set aside.'],
  stranded: ['waybill.outbox.stranded', '{message}', 'Rows for whose broker no relay runs.'],
  problems: ['waybill.stats.problems', '{problem}', 'Subscriptions and stores whose figures could not be read.'],
} as const

export type GaugeName = keyof typeof GAUGES

export interface Reading {
  readonly gauge: GaugeName
  readonly attributes: Attributes
  readonly value: number
}

/** What `stats()` returns, as far as it is measured. */
export interface Figures {
  readonly subscriptions: readonly (BrokerStats &
    Partial<ParkedStats> & {
      readonly unknownTypes?: readonly string[]
      readonly retentionMs: number
      readonly skew?: number
      readonly held?: number
    })[]
  readonly store?: StoreStats
  readonly waitingRequests?: number
  readonly problems: readonly unknown[]
}

/** What the process itself knows of a subscription. */
interface Local {
  readonly attributes: Attributes
  readonly deliveryAgeMs: number | undefined
}

/** `locals` are in the order of `figures.subscriptions`. An absent figure gives no reading. */
export function readingsOf(figures: Figures, bus: Attributes, locals: readonly Local[]): Reading[] {
  const readings: Reading[] = []
  const add = (attributes: Attributes, values: Partial<Record<GaugeName, number>>): void => {
    for (const [gauge, value] of Object.entries(values) as [GaugeName, number | undefined][]) {
      if (value !== undefined) readings.push({ gauge, attributes, value })
    }
  }
  for (const [index, { attributes, deliveryAgeMs }] of locals.entries()) {
    const own = figures.subscriptions[index]
    add(attributes, {
      backlog: own?.backlog,
      inFlight: own?.inFlight,
      delayed: own?.delayed,
      deadLetters: own?.deadLetters,
      deadLettersExpireIn: seconds(own?.deadLettersExpireInMs),
      held: own?.held,
      skew: own?.skew,
      oldestAge: seconds(own?.oldestAgeMs),
      deliveryAge: seconds(deliveryAgeMs),
      retention: seconds(own?.retentionMs),
      parkedKeys: own?.parkedKeys,
      parkedMessages: own?.parkedMessages,
      parkedAge: seconds(own?.oldestParkedAgeMs),
      unknownTypes: own?.unknownTypes?.length,
    })
    for (const [id, partition] of own?.partitions?.entries() ?? []) {
      add({ ...attributes, 'messaging.destination.partition.id': String(id) }, { partition })
    }
  }
  const { store, problems } = figures
  add(bus, {
    inbox: store?.inbox,
    outbox: store?.outboxBacklog,
    outboxAge: seconds(store?.outboxOldestAgeMs),
    setAside: store?.setAside,
    blocked: store?.blocked,
    stranded: store?.stranded,
    requests: figures.waitingRequests,
    problems: problems.length,
  })
  return readings
}

function seconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / 1000
}
