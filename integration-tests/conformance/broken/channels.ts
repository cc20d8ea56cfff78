import type { Flaw } from './flaw.js'
import { DEDUP, deduplicating, remembersIds } from './sound-brokers.js'
import { deliveries, sends } from './wrap.js'

export const channelFlaws: readonly Flaw[] = [
  {
    name: 'deduplicates-types-by-the-bare-id',
    caughtBy: 'channels.shared-id.ordered',
    detail: /^test.orders.paid was dropped as a duplicate of another type/,
    broken: () => deduplicating(remembersIds(DEDUP.windowMs, ({ id }) => id)),
    sound: deduplicating,
  },
  {
    name: 'drops-the-type-in-a-retry',
    caughtBy: 'channels.shared-id.unordered',
    detail: /^the dead letters are: test.orders unknown-type/,
    broken: () => ({
      connection: (real) => ({
        defer: (subscription, message, delayMs) =>
          real.defer(subscription, { ...message, type: subscription.channel.contract }, delayMs),
      }),
    }),
  },
  {
    name: 'orders-each-type-apart',
    caughtBy: 'channels.one-order',
    detail: /^they ran as /,
    broken: () => sends((message) => ({ ...message, key: `${message.key} ${message.type}` })),
  },
  {
    name: 'forgets-a-held-type',
    caughtBy: 'channels.new-type.ordered',
    detail: /^Timed out waiting for all 15 events/,
    broken: () => deliveries((real) => ({ release: () => void real.ack() })),
  },
]
