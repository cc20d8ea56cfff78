import { ignore } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { swallowing, type Changes } from './wrap.js'

/** A broker that declares all caps, and sets none. */
function uncapped(): Changes {
  return {
    connection: ({ topology }) => ({
      topology: {
        ...topology,
        planChannel: (channel) => topology.planChannel({ ...channel, maxMessages: undefined, maxBytes: undefined }),
      },
    }),
  }
}

export const capFlaws: readonly Flaw[] = [
  {
    name: 'claims-a-cap-on-commands',
    caughtBy: 'caps.rejects-commands.messages.unordered',
    detail: /^a channel with room for 24 took more than 72/,
    broken: uncapped,
  },
  {
    name: 'claims-a-cap-on-events',
    caughtBy: 'caps.drops-events.bytes.unordered',
    detail: /^a channel with room for 24 kept 96/,
    broken: uncapped,
  },
  {
    name: 'misses-a-changed-cap',
    caughtBy: 'caps.cannot-change.command',
    detail: /^Missing expected rejection: a change of maxMessages went unnoticed/,
    broken: uncapped,
  },
  {
    name: 'drops-an-old-command-when-full',
    caughtBy: 'caps.rejects-commands.messages.unordered',
    detail: /^Timed out waiting for 24 commands; there are 23/,
    broken() {
      let oldest: string | undefined
      let wasFull = false
      return {
        ...swallowing(({ message }) => wasFull && message.id === oldest),
        connection: (real) => ({
          async send(channel, batch) {
            oldest ??= batch[0]?.id
            const results = await real.send(channel, batch)
            wasFull ||= results.some(({ status }) => status === 'full')
            return results
          },
        }),
      }
    },
  },
  {
    name: 'loses-a-retry-when-full',
    caughtBy: 'caps.stays-full',
    detail: /^Timed out waiting for the commands \d/,
    broken: () => ({
      connection: (real) => ({ defer: ({ channel }, message) => real.send(channel, [message]).then(ignore) }),
    }),
  },
  {
    name: 'loses-a-redrive-when-full',
    caughtBy: 'caps.stays-full',
    detail: /^Timed out waiting for the commands -1\b/,
    broken: () => ({
      deadLetters: (_, { channel }, connection) => ({
        requeue: (message) => connection.send(channel, [message]).then(ignore),
      }),
    }),
  },
  {
    name: 'drops-events-in-silence',
    caughtBy: 'caps.drops-events.messages.ordered',
    detail: /^Timed out waiting for a report of the gap/,
    broken: () => ({ intake: () => ({ gap: ignore }) }),
  },
]
