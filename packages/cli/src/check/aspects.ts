import { existingOn, type Channel, type Transport } from '@waybill/core/internal'
import { dedupWindowOf } from '../dedup-window.js'
import { exactSize, exactTime } from './units.js'
import {
  always,
  hasDeadLetters,
  isGroup,
  isHandled,
  isHandledInOrder,
  parksKeys,
  type UseFilter,
  type Use,
} from './uses.js'

/** One way in which brokers can differ. */
export interface Aspect {
  /** Stable, for `--json`. */
  readonly topic: string
  readonly title: string
  readonly matters: UseFilter
  /** How it is for this use on this transport. Two transports differ if these texts do. */
  readonly on: (transport: Transport, use: Use) => string
}

const UNKNOWN = 'not known for this adapter'

export const ASPECTS: readonly Aspect[] = [
  {
    topic: 'largest-body',
    title: 'The largest body',
    matters: always,
    on: (transport, { channel }) => largestBody(transport, channel.kind),
  },
  {
    topic: 'dedup-window',
    title: 'A send that repeats an id',
    matters: always,
    on(transport, { channel }) {
      const windowMs = dedupWindowOf(channel, transport)
      if (windowMs === undefined) return 'is stored again'
      const window = existingOn(channel, transport.name) ? "the existing resource's window" : exactTime(windowMs)
      return `is dropped within ${window}, ${transport.capabilities.dedup?.reported ? 'as its receipt says' : 'silently'}`
    },
  },
  {
    topic: 'stuck-key',
    title: 'A key that is being retried holds up',
    matters: isHandledInOrder,
    on({ capabilities }, use) {
      if (capabilities.stuckKeyBlocks === 'key') return 'itself'
      return `every key of its partition${parksKeys(use) ? ', until its last attempt parks it' : ''}`
    },
  },
  {
    topic: 'ordered-batch',
    title: 'An ordered batch holds',
    matters: (use) => isHandledInOrder(use) && use.handler?.batch !== undefined,
    on: ({ facts }) => (facts === undefined ? UNKNOWN : (facts.orderedBatch ?? 'as many messages as its size allows')),
  },
  {
    topic: 'longest-lease',
    title: 'The longest that a handler can hold a message, retries in place included',
    matters: isHandled,
    on: ({ capabilities }) => exactTime(capabilities.maxLeaseMs),
  },
  {
    topic: 'lease',
    title: 'How long a silent worker keeps its messages (leaseMs)',
    matters: isHandled,
    on: ({ timing }) => exactTime(timing.leaseMs),
  },
  {
    topic: 'partitions',
    title: 'Partitions, which limit how many processes share the work',
    matters: always,
    on({ facts }, { channel }) {
      if (facts === undefined) return UNKNOWN
      const inherits = channel.existing !== undefined && facts.partitions({ ...channel, existing: undefined })
      return String(facts.partitions(channel) ?? (inherits ? 'as the existing resource has' : 'none'))
    },
  },
  {
    topic: 'existing-resource',
    title: 'The resource that is shared with other clients',
    matters: ({ channel }) => channel.existing !== undefined,
    on({ name, address }, { channel }) {
      const existing = existingOn(channel, name)
      if (existing === undefined) return 'none: Waybill makes its own, which those clients neither feed nor read'
      return `the ${existing.kind} ${existing.name} at ${address}`
    },
  },
  {
    topic: 'replay',
    title: 'Replay, with from and rewind()',
    matters: isGroup,
    on: ({ capabilities }) => (capabilities.replay ? 'possible' : 'refused: a handled event is gone'),
  },
  {
    topic: 'dead-letter-listing',
    title: 'Dead letters are',
    // A failed request leaves no dead letter. With park-key, only a foreign message without a key leaves one on the broker.
    matters: (use) =>
      hasDeadLetters(use) && !use.channel.query && (!parksKeys(use) || use.channel.existing !== undefined),
    on: ({ facts }) => facts?.deadLetters ?? UNKNOWN,
  },
  {
    topic: 'absent-stats',
    title: 'Figures that stats() lacks, so that no alert on them can fire',
    matters: hasDeadLetters,
    on(transport, { channel }) {
      // Only an ordered channel has figures by partition, and nothing is delayed on one.
      const moot = channel.ordered ? 'delayed' : 'partitions'
      const absent = transport.facts?.absentStats.filter((figure) => !figure.startsWith(moot))
      return absent === undefined ? UNKNOWN : absent.join(', ') || 'none'
    },
  },
]

function largestBody({ capabilities: { maxBodyBytes, bodyCharset } }: Transport, kind: Channel['kind']): string {
  return exactSize(maxBodyBytes[kind]) + (bodyCharset === 'bmp' ? ', of which an emoji takes 12 bytes' : '')
}
