import type { Counter, Histogram, Meter } from '@opentelemetry/api'

/** The conventions' buckets, in seconds. */
const BOUNDARIES = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10]

const BATCH_BOUNDARIES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]

const COUNTERS = {
  sent: ['messaging.client.sent.messages', 'Number of messages producer attempted to send to the broker.'],
  consumed: ['messaging.client.consumed.messages', 'Number of messages that were delivered to the application.'],
  sendRetries: ['waybill.send.retries', 'Further tries to get a message to the broker.'],
  sendDuplicates: ['waybill.send.duplicates', 'Messages that the broker dropped, since it had their id.'],
  duplicates: ['waybill.handler.duplicates', 'Messages that the inbox or dedupe dropped, since it had their id.'],
  retries: ['waybill.handler.retries', 'Failed runs of a handler that are to be repeated.'],
  deadLetters: ['waybill.handler.dead_letters', 'Dead letters that this process stored.'],
  dropped: ['waybill.handler.dropped', 'Requests, and transient and broadcast messages, that failed for good.'],
  skipped: ['waybill.handler.skipped', 'Messages of a channel whose type the subscription ignores or skips.'],
} as const

/** What is recorded as it happens. */
export interface Instruments extends Readonly<Record<keyof typeof COUNTERS, Counter>> {
  readonly operationDuration: Histogram
  readonly processDuration: Histogram
  readonly batchSize: Histogram
}

export function createInstruments(meter: Meter): Instruments {
  const duration = (name: string, description: string): Histogram =>
    meter.createHistogram(name, { description, unit: 's', advice: { explicitBucketBoundaries: BOUNDARIES } })
  const counters = Object.entries(COUNTERS).map(([key, [name, description]]) => [
    key,
    meter.createCounter(name, { description, unit: '{message}' }),
  ])
  return {
    ...(Object.fromEntries(counters) as Record<keyof typeof COUNTERS, Counter>),
    operationDuration: duration(
      'messaging.client.operation.duration',
      'Duration of messaging operation initiated by a producer or consumer client.',
    ),
    processDuration: duration('messaging.process.duration', 'Duration of processing operation.'),
    batchSize: meter.createHistogram('waybill.handler.batch_size', {
      description: 'Messages in one call of a batch handler.',
      unit: '{message}',
      advice: { explicitBucketBoundaries: BATCH_BOUNDARIES },
    }),
  }
}
