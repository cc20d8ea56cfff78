import { ignore, type Delivery, type Message } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { DEDUP, deduplicating, remembersIds } from './sound-brokers.js'
import { deliveries, roundRobin, sends, subscriptions } from './wrap.js'

const done = (): Promise<void> => Promise.resolve()

/** Transports that break a promise. */
export const behaviourFlaws: readonly Flaw[] = [
  {
    name: 'acknowledges-early',
    caughtBy: 'draining.deadline.unordered',
    detail: /^Timed out waiting for 1 redeliveries; there are 0/,
    broken: () =>
      deliveries((real) => {
        void real.ack()
        return {}
      }),
  },
  {
    name: 'never-acknowledges',
    caughtBy: 'draining.finishes-handler.unordered',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken: () => deliveries(() => ({ ack: done })),
  },
  {
    name: 'drops-a-confirmed-send',
    caughtBy: 'commands.handled-once',
    detail: /^Timed out waiting for 312 charges; there are 311/,
    broken() {
      let count = 0
      return sends((message) => (++count === 100 ? { status: 'stored' } : message))
    },
  },
  {
    name: 'fans-a-command-out',
    caughtBy: 'commands.handled-once',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken() {
      const readers = new Set<(delivery: Delivery) => void>()
      return {
        intake(real) {
          const own = (delivery: Delivery): void => real.deliver(delivery)
          readers.add(own)
          return {
            deliver(delivery) {
              for (const reader of readers)
                reader(reader === own ? delivery : { ...delivery, ack: done, release: ignore })
            },
          }
        },
      }
    },
  },
  {
    name: 'makes-groups-compete',
    caughtBy: 'events.every-group.unordered',
    detail: /^Timed out waiting for 100 events for audit; there are \d\d\b/,
    broken: () => subscriptions(({ channel }) => ({ name: channel.name })),
  },
  {
    name: 'shares-a-key-among-workers',
    caughtBy: 'order.competing-workers.command',
    detail: /^(no key runs twice at once|the history of account-\d+ is)/,
    broken: roundRobin,
  },
  {
    name: 'sends-a-redelivery-to-the-back',
    caughtBy: 'acknowledgement.unfinished-message.ordered',
    detail: /^the unfinished message keeps its place in its key/,
    broken() {
      const delivered = new WeakSet<object>()
      // Only the first moves. If all that came again did, they would be in order once more.
      let moved = false
      return {
        connection: (real) => ({
          consume: (subscription, intake) =>
            real.consume(subscription, {
              ...intake,
              deliver(delivery) {
                if (delivered.has(delivery.message) && !moved) {
                  moved = true
                  void real
                    .send(subscription.channel, [{ ...(delivery.message as Message) }])
                    .then(() => delivery.ack())
                } else {
                  delivered.add(delivery.message)
                  intake.deliver(delivery)
                }
              },
            }),
        }),
      }
    },
  },
  {
    name: 'commits-past-an-unfinished-message',
    caughtBy: 'acknowledgement.unfinished-message.unordered',
    detail: /^Timed out waiting for the unfinished message/,
    broken: () => ({
      intake(real) {
        const log: Delivery[] = []
        return {
          deliver(delivery) {
            const offset = log.push(delivery)
            const commit = async (): Promise<void> => {
              for (const earlier of log.slice(0, offset)) await earlier.ack()
            }
            real.deliver({ ...delivery, ack: commit })
          },
        }
      },
    }),
  },
  {
    name: 'loses-a-retry',
    caughtBy: 'retries.survives-worker',
    detail: /^Timed out waiting for 1 runs; there are 0/,
    broken: () => ({ connection: () => ({ defer: done }) }),
  },
  {
    name: 'forgets-the-attempt',
    caughtBy: 'retries.survives-worker',
    detail: /\+\s+attempt: 1,\n-\s+attempt: 2,/,
    broken: () => deliveries(({ message }) => ({ message: { ...message, failedRuns: undefined } })),
  },
  {
    name: 'loses-a-dead-letter',
    caughtBy: 'retries.permanent-error',
    detail: /\+ \[\]\n[^]*-\s+'permanent-error'/,
    broken: () => ({ deadLetters: () => ({ write: done }) }),
  },
  {
    name: 'confirms-a-letter-with-no-queue',
    caughtBy: 'dead-letters.queue-deleted',
    detail: /\+\s+\[\],\n/,
    broken: () => ({ deadLetters: (real) => ({ write: (letter) => real.write(letter).catch(ignore) }) }),
  },
  {
    name: 'consumes-by-listing',
    caughtBy: 'dead-letters.listing-is-harmless',
    detail: /\+ \[\]\n- \[\n-\s+'[\da-f-]{36}'/,
    broken: () => ({
      deadLetters: (real) => ({
        async *scan() {
          for await (const page of real.scan()) {
            await Promise.all(page.map((letter) => letter.remove()))
            yield page
          }
        },
      }),
    }),
  },
  {
    name: 'redrives-to-every-group',
    caughtBy: 'events.own-retries.unordered',
    // Node 20 marks the first of two equal lines as the extra one, and Node 24 the second.
    detail: /\[\n(\+\s+1,\n\s+1,|\s+1,\n\+\s+1,)\n\s+2\n\s+\]/,
    broken: () => ({
      deadLetters: (_, { channel }, connection) => ({
        requeue: (message) => connection.send(channel, [message]).then(ignore),
      }),
    }),
  },
  {
    name: 'deduplicates-a-redrive',
    caughtBy: 'dead-letters.redrive-fails-again.unordered',
    detail: /^Timed out waiting for 30 dead letters; there are 15/,
    sound: deduplicating,
    broken() {
      const isRepeat = remembersIds(15 * DEDUP.windowMs)
      return {
        ...deduplicating(isRepeat),
        deadLetters: (real, { channel }) => ({
          requeue: (message) => (isRepeat(message, channel) ? done() : real.requeue(message)),
        }),
      }
    },
  },
  {
    name: 'ignores-the-window',
    caughtBy: 'bounded.backlog.unordered',
    detail: /^the process took 3000 of 3000 messages/,
    broken: () => ({ intake: () => ({ window: { messages: Infinity, bytes: Infinity } }) }),
  },
  {
    name: 'lets-a-lease-lapse',
    caughtBy: 'leases.slow-handler.unordered',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken() {
      let lapsed = false
      return deliveries((real) => {
        if (!lapsed) setTimeout(() => real.release(), 4000)
        lapsed = true
        return {}
      })
    },
  },
  {
    name: 'mangles-unicode',
    caughtBy: 'fidelity.unicode.unordered',
    detail: /\+\s+'X-Note': 'GrÃ¼Ã/,
    broken: () =>
      sends((message) => {
        const latin1 = ([name, value]: [string, string]): [string, string] => [
          name,
          Buffer.from(value).toString('latin1'),
        ]
        return { ...message, headers: Object.fromEntries(Object.entries(message.headers).map(latin1)) }
      }),
  },
  {
    name: 'forgets-the-content-type-of-a-retry',
    caughtBy: 'fidelity.content-type',
    detail: /^after a retry, the content type of test.work is undefined/,
    broken: () => ({
      connection: (real) => ({
        defer: (to, message, delayMs) => real.defer(to, { ...message, contentType: undefined }, delayMs),
      }),
    }),
  },
  {
    name: 'forgets-the-content-type-of-a-dead-letter',
    caughtBy: 'fidelity.content-type',
    detail: /^after a dead letter and its redrive, the content type of test.work is undefined/,
    broken: () => ({
      deadLetters: (real) => ({ write: (letter) => real.write({ ...letter, contentType: undefined }) }),
    }),
  },
  {
    name: 'hides-a-conflict',
    caughtBy: 'topology.order-by-changed.command',
    detail: /^Missing expected rejection/,
    broken: () => ({
      connection: ({ topology }) => ({
        topology: {
          ...topology,
          async inspect(resource) {
            const inspection = await topology.inspect(resource)
            return inspection.state === 'conflict' ? { state: 'present' } : inspection
          },
        },
      }),
    }),
  },
]
