import { hasQueue, partitionFor, type BrokerStats, type Subscription } from 'waybill/transport'
import type { QueueEntry } from './backlog.js'
import type { Broker } from './broker.js'

export const DEFAULT_PARTITIONS = 8

export function memoryStats(broker: Broker, subscription: Subscription, now: number): BrokerStats {
  const { name, channel } = subscription
  const entries = broker.queue(name).entries()
  const undelivered = entries.filter(({ holder }) => holder === undefined)
  const backlog = undelivered.filter(({ dueAt }) => dueAt <= now)
  return {
    backlog: backlog.length,
    inFlight: entries.length - undelivered.length,
    delayed: undelivered.length - backlog.length,
    oldestAgeMs: backlog.reduce((oldest, { stored }) => Math.max(oldest, now - stored.storedAt), 0),
    ...(hasQueue(subscription, 'dead-letters') && { deadLetters: broker.deadLettersOf(name).size }),
    ...(channel.ordered && { partitions: byPartition(backlog, channel.partitions ?? DEFAULT_PARTITIONS) }),
  }
}

/** Keys do not wait for each other here, but a hot one should show in a test as it will on a real broker. */
function byPartition(backlog: readonly QueueEntry[], partitions: number): number[] {
  const counts = new Array<number>(partitions).fill(0)
  for (const { stored } of backlog) {
    const partition = partitionFor(stored.message.key ?? '', partitions)
    counts[partition] = (counts[partition] ?? 0) + 1
  }
  return counts
}
