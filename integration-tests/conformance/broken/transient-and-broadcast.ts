import type { Flaw } from './flaw.js'
import { deliveries, subscriptions, swallowing } from './wrap.js'

export const transientFlaws: readonly Flaw[] = [
  {
    name: 'redelivers-a-transient-message',
    caughtBy: 'transient.never-again',
    detail: /^these ran: 1, 2, 3, 1, 2, 3/,
    broken: () => deliveries(() => ({ ack: () => Promise.resolve() })),
  },
  {
    name: 'gives-a-transient-event-to-every-member',
    caughtBy: 'transient.one-member.event',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken() {
      let members = 0
      return {
        connection: (real) => ({
          async consume(subscription, intake) {
            const own = { ...subscription, name: `${subscription.name}_${++members}` }
            for (const resource of real.topology.planSubscription(own)) await real.topology.apply(resource)
            return real.consume(own, intake)
          },
        }),
      }
    },
  },
  {
    name: 'sheds-a-flood-in-silence',
    caughtBy: 'transient.flood',
    detail: /^Timed out waiting for all messages, or a gap; there are 100/,
    broken() {
      let count = 0
      return swallowing(() => ++count > 100)
    },
  },
]

export const broadcastFlaws: readonly Flaw[] = [
  {
    name: 'shares-a-broadcast',
    caughtBy: 'broadcast.every-event.ordered',
    detail: /^Timed out waiting for 60 events for the first subscriber; there are [2-5]\d\b/,
    broken: () => subscriptions(({ name, broadcast }) => ({ name: broadcast?.prefix ?? name })),
  },
  {
    name: 'broadcasts-the-past',
    caughtBy: 'broadcast.every-event.ordered',
    detail: /^Expected values to be strictly deep-equal/,
    broken: () => subscriptions(() => ({ from: 'beginning' })),
  },
  {
    name: 'leaks-a-broadcast',
    caughtBy: 'broadcast.pause',
    detail: /^Timed out waiting for the leftovers to go: queue /,
    broken: () => subscriptions(({ broadcast }) => ({ broadcast: broadcast && { ...broadcast, lingerMs: Infinity } })),
  },
  {
    name: 'lets-no-broadcast-linger',
    caughtBy: 'broadcast.pause',
    detail: /^Timed out waiting for 1 events from the short pause/,
    broken: () => ({
      connection: (real) => ({
        async consume(subscription, intake) {
          const consumer = await real.consume(subscription, intake)
          const close = async (): Promise<void> => {
            await consumer.close()
            for (const resource of real.topology.planSubscription(subscription)) await real.topology.destroy(resource)
          }
          return { pause: () => consumer.pause(), close }
        },
      }),
    }),
  },
]
