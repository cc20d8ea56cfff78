import type { Intake } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { DEDUP, deduplicating, remembersIds } from './sound-brokers.js'
import { sends } from './wrap.js'

export const requestFlaws: readonly Flaw[] = [
  {
    name: 'fans-replies-out',
    caughtBy: 'requests.only-asker',
    detail: /^a process got the replies of another/,
    broken() {
      const listeners: { readonly channel: string; readonly intake: Intake }[] = []
      return {
        intake(real, { channel }) {
          if (!channel.addressed) return {}
          listeners.push({ channel: channel.name, intake: real })
          return {
            deliver(delivery) {
              for (const each of listeners) if (each.channel === channel.name) each.intake.deliver(delivery)
            },
          }
        },
      }
    },
  },
  {
    name: 'drops-the-asker-in-a-retry',
    caughtBy: 'requests.every-outcome.unordered',
    detail: /^"test.echo" had no reply when 25000 ms passed/,
    broken: () => ({
      connection: (real) => ({
        defer: (subscription, message, delayMs) =>
          real.defer(subscription, { ...message, replyTo: undefined }, delayMs),
      }),
    }),
  },
  {
    name: 'deduplicates-requests-by-the-bare-id',
    caughtBy: 'requests.every-outcome.ordered',
    detail: /^"test.echo" had no reply when 25000 ms passed/,
    broken: () => deduplicating(remembersIds(DEDUP.windowMs, ({ id }) => id)),
    sound: deduplicating,
  },
  {
    name: 'drops-the-expiry-of-a-request',
    caughtBy: 'requests.expired',
    detail: /^the expired request ran/,
    broken: () => sends((message) => ({ ...message, expiresAt: undefined })),
  },
  {
    name: 'refuses-a-reply-to-a-vanished-asker',
    caughtBy: 'requests.asker-gone',
    detail: /^a reply to an asker that had gone was a failure/,
    broken() {
      const gone = new Set<string | undefined>()
      const refused = { status: 'refused', cause: new Error('no such queue') } as const
      const refusing = sends((message) => (gone.has(message.onlyGroup) ? refused : message))
      return {
        connection: (real) => ({
          ...refusing.connection?.(real),
          async consume(subscription, intake) {
            const consumer = await real.consume(subscription, intake)
            return { pause: () => consumer.pause(), close: () => (gone.add(subscription.name), consumer.close()) }
          },
        }),
      }
    },
  },
]
