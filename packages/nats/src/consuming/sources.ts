import { hasQueue, type Channel, type Intake, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { DELAY_TIERS, type DelayTier } from '../delays/tiers.js'
import { NANOS_PER_MS } from '../limits.js'
import { describeDurable, filtersOf } from '../topology/durables.js'
import { existingSubject, liveDurables, tierDurable, type Durable } from '../topology/names.js'
import { isWorkQueue } from '../topology/plan.js'
import { holdsOnly, liveStream } from '../topology/stream-lookup.js'
import { GapDetector } from './gaps.js'
import { reportPastEnd } from './past-end.js'

/** What one consumer reads from. */
export interface Sources {
  readonly channel: Channel
  readonly live: readonly Durable[]
  readonly tiers: readonly { readonly tier: DelayTier; readonly durable: Durable }[]
  readonly ackWaitMs: number
  /** Follows the one live durable. Absent where a gap cannot occur, or cannot be told from the deliveries. */
  readonly gaps: GapDetector | undefined
}

/** Also reports what the subscription has missed while it had no consumer. */
export async function findSources(client: Client, subscription: Subscription, intake: Intake): Promise<Sources> {
  const { channel } = subscription
  const { config } = await liveStream(client, channel)
  const live = liveDurables(subscription, config.name)
  const tiers = hasQueue(subscription, 'retry')
    ? DELAY_TIERS.map((tier) => ({ tier, durable: tierDurable(subscription, tier) }))
    : []
  const durables = [...live, ...tiers.map(({ durable }) => durable)]
  const infos = await Promise.all(durables.map((durable) => describeDurable(client, durable)))
  await reportPastEnd(client, infos, intake)
  // In a stream that has other subjects too, a jump in the sequence means nothing.
  const readsAll = existingSubject(channel) === undefined || (infos[0] && holdsOnly(config, filtersOf(infos[0].config)))
  const showsGaps = !isWorkQueue(channel) && readsAll
  const gaps = showsGaps ? new GapDetector(client, config.name, intake) : undefined
  await gaps?.checkPositions(subscription, infos.slice(0, live.length))
  // The durable's own `ack_wait` counts, since another process may have created it with another `leaseMs`.
  const shortestMs = Math.min(...infos.map((info) => info.config.ack_wait ?? Infinity)) / NANOS_PER_MS
  // An addressed message can only come again to this process, so the end of its short `ack_wait` loses no lease.
  const ackWaitMs = channel.addressed ? client.settings.leaseMs : shortestMs
  return { channel, live, tiers, ackWaitMs, gaps: channel.ordered ? undefined : gaps }
}
