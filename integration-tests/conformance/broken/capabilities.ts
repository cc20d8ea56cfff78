import type { Capabilities } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import {
  bmpOnly,
  coarseTimers,
  DEDUP,
  deduplicating,
  partitionBlocking,
  remembersIds,
  remembersIdsOnce,
  retentionLimited,
  sizeLimited,
  unpartitioned,
} from './sound-brokers.js'
import type { Changes } from './wrap.js'

const SHORT_WINDOW = { dedup: { ...DEDUP, windowMs: 100 } }
const MONTH_MS = 30 * 86_400_000

/** A sound broker, and the same one with a false declaration. */
function declaring(
  capabilities: Partial<Capabilities>,
  sound: () => Changes = () => ({}),
): Pick<Flaw, 'sound' | 'broken'> {
  return { sound, broken: () => ({ ...sound(), capabilities }) }
}

/** Transports whose `capabilities` are not true. */
export const capabilityFlaws: readonly Flaw[] = [
  {
    name: 'claims-dedup',
    caughtBy: 'dedup.event-id.unordered',
    detail: /^a repeated id was kept/,
    ...declaring({ dedup: DEDUP }),
  },
  {
    name: 'denies-dedup',
    caughtBy: 'dedup.event-id.unordered',
    detail: /^a repeated id was dropped/,
    ...declaring({}, deduplicating),
  },
  {
    name: 'denies-dedup-of-unordered-commands',
    caughtBy: 'dedup.command-id.unordered',
    detail: /^Timed out waiting for 4 commands; there are 3/,
    ...declaring({ dedup: { ...DEDUP, channels: 'ordered' } }, deduplicating),
  },
  {
    name: 'denies-reporting-duplicates',
    caughtBy: 'dedup.event-id.unordered',
    detail: /^the receipt says duplicate: true/,
    ...declaring({ dedup: { ...DEDUP, reported: false } }, deduplicating),
  },
  {
    name: 'claims-too-long-a-window',
    caughtBy: 'dedup.event-id.unordered',
    detail: /^a repeated id was kept/,
    sound: deduplicating,
    broken: () => deduplicating(remembersIds(100)),
  },
  {
    name: 'claims-too-short-a-window',
    caughtBy: 'dedup.event-id.unordered',
    detail: /^Timed out waiting for the id to be taken again/,
    sound: () => ({ ...deduplicating(remembersIdsOnce()), capabilities: SHORT_WINDOW }),
    broken: () => ({ ...deduplicating(), capabilities: SHORT_WINDOW }),
  },
  {
    name: 'claims-that-only-a-key-blocks',
    caughtBy: 'key-isolation.backoff',
    detail: /^Timed out waiting for 160 successes; there are 1[0-5]0\b/,
    ...declaring({ stuckKeyBlocks: 'key' }, partitionBlocking),
  },
  {
    name: 'claims-that-a-partition-blocks',
    caughtBy: 'key-isolation.backoff',
    detail: /\b160 !== 1[0-5]0\b/,
    ...declaring({ stuckKeyBlocks: 'partition' }),
  },
  {
    name: 'claims-too-large-a-size',
    caughtBy: 'fidelity.largest.command.unordered',
    detail: /the message is too large/,
    ...declaring({ maxBodyBytes: { command: 200_001, event: 200_000 } }, () => sizeLimited(200_000)),
  },
  {
    name: 'claims-all-of-unicode',
    caughtBy: 'fidelity.body-escaping',
    detail: /the body has a character beyond the BMP/,
    ...declaring({ bodyCharset: 'unicode' }, bmpOnly),
  },
  {
    name: 'denies-all-of-unicode',
    caughtBy: 'fidelity.body-escaping',
    detail: /^the broker carries all of Unicode/,
    ...declaring({ bodyCharset: 'bmp' }),
  },
  {
    name: 'claims-too-long-a-retention',
    caughtBy: 'topology.longest-retention.unordered',
    detail: /the retention is out of range/,
    ...declaring({ maxRetentionMs: MONTH_MS + 1 }, () => retentionLimited(MONTH_MS)),
  },
  {
    name: 'claims-partitions',
    caughtBy: 'topology.partitions-changed.command',
    detail: /^Missing expected rejection/,
    broken: () => ({ ...unpartitioned(), capabilities: { partitioned: true } }),
  },
  {
    name: 'denies-partitions',
    caughtBy: 'topology.unpartitioned-order',
    detail: /has partitions set to 2, not 7/,
    sound: unpartitioned,
    broken: () => ({ capabilities: { partitioned: false } }),
  },
  {
    name: 'claims-too-short-a-wait',
    brief: true,
    caughtBy: 'retries.shortest-wait',
    detail: /^a wait of \d+ ms took \d\d+ deliveries/,
    ...declaring({ shortestDeferMs: 1 }, coarseTimers),
  },
]
