import { ignore, type Delivery, type Message } from '@waybill/core/transport'
import { DEDUP, deduplicating, remembersIds } from './brokers.js'
import type { Flaw } from './flaw.js'
import { deliveries, sends, subscriptions } from './wrap.js'

const done = (): Promise<void> => Promise.resolve()

/** Transports that break a promise. */
export const misbehaving: readonly Flaw[] = [
  {
    name: 'acknowledges-early',
    caughtBy: 'another worker gets the message (unordered)',
    detail: /^Timed out waiting for 1 redeliveries; there are 0/,
    broken: () =>
      deliveries((real) => {
        void real.ack()
        return {}
      }),
  },
  {
    name: 'never-acknowledges',
    caughtBy: 'gives back the rest at once (unordered)',
    detail: /^Expected values to be strictly deep-equal[^]*\+\s+0,/,
    broken: () => deliveries(() => ({ ack: done })),
  },
  {
    name: 'drops-a-confirmed-send',
    caughtBy: 'charge each of 312 payments once',
    detail: /^Timed out waiting for 312 charges; there are 311/,
    broken() {
      let count = 0
      return sends((message) => (++count === 100 ? { status: 'stored' } : message))
    },
  },
  {
    name: 'fans-a-command-out',
    caughtBy: 'charge each of 312 payments once',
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
    caughtBy: "a group's members compete (unordered)",
    detail: /^Timed out waiting for 100 events for audit; there are \d\d\b/,
    broken: () => subscriptions(({ channel }) => ({ name: channel.name })),
  },
  {
    name: 'reorders-on-retry',
    caughtBy: '5% of first attempts fail (command)',
    detail: /^(no key runs twice at once|the history of account-\d+ is)/,
    // It frees the key after a while, as a broker would that sends a failed message to the back.
    broken: () =>
      deliveries((real) => {
        setTimeout(() => void real.ack(), 25)
        return {}
      }),
  },
  {
    name: 'sends-a-redelivery-to-the-back',
    caughtBy: 'an unfinished message comes again though later ones are done (ordered)',
    detail: /^the unfinished message keeps its place in its key/,
    broken() {
      const delivered = new WeakSet<object>()
      return {
        connection: (real) => ({
          consume: (subscription, intake) =>
            real.consume(subscription, {
              ...intake,
              deliver(delivery) {
                if (delivered.has(delivery.message)) {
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
    caughtBy: 'an unfinished message comes again though later ones are done (unordered)',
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
    caughtBy: 'a retry survives its worker',
    detail: /^Timed out waiting for 1 runs; there are 0/,
    broken: () => ({ connection: () => ({ defer: done }) }),
  },
  {
    name: 'forgets-the-attempt',
    caughtBy: 'a retry survives its worker',
    detail: /\+\s+attempt: 1,\n-\s+attempt: 2,/,
    broken: () => deliveries(({ message }) => ({ message: { ...message, failedRuns: undefined } })),
  },
  {
    name: 'loses-a-dead-letter',
    caughtBy: 'a PermanentError skips the retries',
    detail: /\+ \[\]\n[^]*-\s+'permanent-error'/,
    broken: () => ({ deadLetters: () => ({ write: done }) }),
  },
  {
    name: 'confirms-a-letter-with-no-queue',
    caughtBy: 'after its dead-letter queue was deleted',
    detail: /\+\s+\[\],\n/,
    broken: () => ({ deadLetters: (real) => ({ write: (letter) => real.write(letter).catch(ignore) }) }),
  },
  {
    name: 'consumes-by-listing',
    caughtBy: 'listing never harms dead letters',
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
    caughtBy: 'redrives reach it alone (unordered)',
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
    caughtBy: 'deduplication swallows none of them (unordered)',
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
    caughtBy: 'a backlog stays on the broker while the handlers are busy (unordered)',
    detail: /^the process took 3000 of 3000 messages/,
    broken: () => ({ intake: () => ({ window: { messages: Infinity, bytes: Infinity } }) }),
  },
  {
    name: 'lets-a-lease-lapse',
    caughtBy:
      'a handler that outlasts the lease runs once beside a rival, and so do the messages behind it (unordered)',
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
    caughtBy:
      'any Unicode in payloads, ids, keys and headers survives a retry, a dead letter and a redrive (unordered)',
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
    name: 'hides-a-conflict',
    caughtBy: 'adding or removing orderBy is refused at start (command)',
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
