import type { Position } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { subscriptions, swallowing } from './wrap.js'

export const replayFlaws: readonly Flaw[] = [
  {
    name: 'claims-a-start-in-the-past',
    caughtBy: 'replay.start-position.unordered',
    detail: /^Timed out waiting for 45 events for all; there are 5/,
    broken: () => subscriptions(() => ({ from: undefined })),
  },
  {
    name: 'takes-any-time-for-the-beginning',
    caughtBy: 'replay.start-position.unordered',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken: () => subscriptions(({ from }) => ({ from: from && 'beginning' })),
  },
  {
    name: 'starts-a-group-over-at-each-start',
    caughtBy: 'replay.start-position.unordered',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken: () => ({
      connection: (real) => ({
        async consume(subscription, intake) {
          if (subscription.from !== undefined) await real.rewind?.(subscription, subscription.from)
          return real.consume(subscription, intake)
        },
      }),
    }),
  },
  {
    name: 'claims-a-rewind',
    caughtBy: 'replay.rewind.ordered',
    detail: /the adapter claims replay, and has no rewind/,
    broken: () => ({ connection: () => ({ rewind: undefined }) }),
  },
  {
    name: 'rewinds-too-far',
    caughtBy: 'replay.rewind.ordered',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken: () => ({ connection: (real) => ({ rewind: async (each) => (await real.rewind?.(each, 0)) ?? 'done' }) }),
  },
  {
    name: 'skips-when-it-rewinds',
    caughtBy: 'replay.rewind-ahead.ordered',
    detail: /^Timed out waiting for 25 events for audit; there are 5/,
    broken() {
      let position: Position = 'beginning'
      return {
        ...swallowing(({ message }) => position !== 'beginning' && (message.sentAt ?? 0) < position),
        connection: () => ({ rewind: (_, to) => ((position = to), Promise.resolve('done')) }),
      }
    },
  },
  {
    name: 'rewinds-a-running-group',
    caughtBy: 'replay.rewind-refused',
    detail: /^Missing expected rejection: a running group was rewound/,
    broken: () => ({
      connection: (real) => ({ rewind: async (each, to) => (await real.rewind?.(each, to), 'done') }),
    }),
  },
]
