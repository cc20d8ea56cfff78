import { ignore, type BrokerStats, type Connection, type Subscription } from '@waybill/core/internal'
import { setTimeout as delay } from 'node:timers/promises'
import type { Flaw } from './flaw.js'
import type { Changes } from './wrap.js'

function stats(change: (real: BrokerStats) => BrokerStats): Changes {
  return { connection: (real) => ({ stats: async (subscription) => change(await real.stats(subscription)) }) }
}

/** Receives a waiting message and gives it back, which the broker counts as a delivery. */
async function peek(connection: Connection, subscription: Subscription): Promise<void> {
  const consumer = await connection.consume(subscription, {
    window: { messages: 1, bytes: Infinity },
    acksFirst: false,
    deliver: ignore,
    recall: () => Promise.resolve(),
    report: ignore,
    fail: ignore,
    gap: ignore,
  })
  await delay(5)
  await consumer.close()
}

export const statsFlaws: readonly Flaw[] = [
  {
    name: 'makes-up-an-empty-backlog',
    caughtBy: 'stats.backlog.unordered',
    detail: /true stats: backlog is 0, not 25/,
    broken: () => stats((real) => ({ ...real, backlog: 0 })),
  },
  {
    name: 'makes-up-nothing-in-flight',
    caughtBy: 'stats.in-flight.ordered',
    detail: /true stats: inFlight is 0, not 2/,
    broken: () => stats((real) => ({ ...real, inFlight: 0 })),
  },
  {
    name: 'counts-waiting-retries-as-backlog',
    caughtBy: 'stats.delayed',
    detail: /true stats: backlog is 3, not 0/,
    broken: () => stats(({ backlog = 0, delayed = 0 }) => ({ backlog: backlog + delayed })),
  },
  {
    name: 'gives-the-age-of-the-newest',
    caughtBy: 'stats.oldest-age.ordered',
    detail: /true stats: oldestAgeMs is \d+, not from/,
    broken() {
      let sentAt = 0
      return {
        connection: (real) => ({
          send: (channel, batch) => ((sentAt = Date.now()), real.send(channel, batch)),
          stats: () => Promise.resolve({ oldestAgeMs: Date.now() - sentAt }),
        }),
      }
    },
  },
  {
    name: 'counts-purged-letters',
    caughtBy: 'stats.dead-letters.unordered',
    detail: /true stats: deadLetters is 6, not 4/,
    broken() {
      let ever = 0
      return stats((real) => ({ ...real, deadLetters: (ever = Math.max(ever, real.deadLetters ?? 0)) }))
    },
  },
  {
    name: 'misnumbers-partitions',
    caughtBy: 'stats.partitions',
    detail: /true stats: partitions is 0,9,0,3, not 3,0,9,0/,
    broken: () => stats((real) => ({ ...real, partitions: real.partitions?.toReversed() })),
  },
  {
    name: 'has-one-set-of-stats-for-all-groups',
    caughtBy: 'stats.per-group',
    detail: /true stats: backlog is 0, not 7/,
    broken() {
      let first: Subscription | undefined
      return { connection: (real) => ({ stats: (subscription) => real.stats((first ??= subscription)) }) }
    },
  },
  {
    name: 'receives-messages-for-its-stats',
    caughtBy: 'stats.reading-is-harmless',
    detail: /^the broker counted redeliveries/,
    broken: () => ({
      connection: (real) => ({
        stats: (subscription) => peek(real, subscription).then(() => real.stats(subscription)),
      }),
    }),
  },
]

export const provisioningFlaws: readonly Flaw[] = [
  {
    name: 'creates-what-it-inspects',
    caughtBy: 'provisioning.creates-nothing',
    detail: /^Missing expected rejection/,
    broken: () => ({
      connection: ({ topology }) => ({
        topology: { ...topology, inspect: (each) => topology.inspect(each).finally(() => topology.apply(each)) },
      }),
    }),
  },
  {
    name: 'knows-only-what-it-created-itself',
    caughtBy: 'provisioning.after-apply',
    detail: /wbtest\w+.*missing|missing[^]*wbtest/i,
    broken: () => ({
      connection({ topology }) {
        const own = new Set<string>()
        return {
          topology: {
            ...topology,
            apply: (each) => (own.add(each.name), topology.apply(each)),
            inspect: (each) => (own.has(each.name) ? topology.inspect(each) : Promise.resolve({ state: 'missing' })),
          },
        }
      },
    }),
  },
  {
    name: 'takes-dead-letters-for-granted',
    caughtBy: 'provisioning.drift',
    detail: /^the broker says that nothing is missing/,
    broken() {
      const made = new Set<string>()
      return {
        connection: ({ topology }) => ({
          topology: {
            ...topology,
            apply: (each) => (each.role === 'dead-letters' && made.add(each.name), topology.apply(each)),
            inspect: (each) =>
              each.role === 'dead-letters' && made.has(each.name)
                ? Promise.resolve({ state: 'present' })
                : topology.inspect(each),
          },
        }),
      }
    },
  },
]

export const redriveFlaws: readonly Flaw[] = [
  {
    name: 'loses-what-an-aborted-scan-read-ahead',
    caughtBy: 'dead-letters.aborted-redrive',
    detail: /^each is redriven or still a letter/,
    broken: () => ({
      deadLetters: (real) => ({
        async *scan() {
          const pages = []
          for await (const page of real.scan()) pages.push(page)
          try {
            for (let page = pages.shift(); page; page = pages.shift()) yield page
          } finally {
            await Promise.all(pages.flat().map((letter) => letter.remove()))
          }
        },
      }),
    }),
  },
]
