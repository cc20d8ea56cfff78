import { ignore, type Message } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { deliveries, sends, swallowing, type Changes } from './wrap.js'

/** A broker that knows nothing of due times, and so leaves delays to the core. */
function withoutDueTimes(): Changes {
  return {
    ...sends((message) => ({ ...message, dueAt: undefined, causationId: message.dueAt?.toString() })),
    ...deliveries(({ message }) => {
      const { causationId, dueAt = Number(causationId) || undefined } = message
      return { message: { ...message, causationId: undefined, dueAt } }
    }),
  }
}

/** A delayed message waits on a timer of its sender's connection. */
function delayingInTheSender(): Changes {
  return {
    connection(real) {
      const timers: NodeJS.Timeout[] = []
      return {
        async send(channel, batch) {
          for (const message of batch) {
            const send = (): Promise<void> => real.send(channel, [message]).then(ignore, ignore)
            if (message.dueAt === undefined) await send()
            else timers.push(setTimeout(() => void send(), message.dueAt - Date.now()))
          }
          return batch.map(() => ({ status: 'stored' }))
        },
        close: () => real.close().then(() => timers.forEach(clearTimeout)),
      }
    },
  }
}

export const delayFlaws: readonly Flaw[] = [
  {
    name: 'forgets-a-due-time',
    caughtBy: 'delay.never-early.command',
    detail: /^a delay of 604800000 ms ended \d+ ms early/,
    broken: () => sends((message) => ({ ...message, dueAt: undefined })),
  },
  {
    name: 'loses-a-delayed-send',
    caughtBy: 'delay.never-early.command',
    detail: /^Timed out waiting for 6 runs; there are 2/,
    broken: () => sends((message) => (message.dueAt === undefined ? message : { status: 'stored' })),
  },
  {
    name: 'keeps-all-delays-in-one-queue',
    caughtBy: 'delay.never-early.command',
    detail: /^Timed out waiting for 6 runs; there are 2/,
    broken() {
      let last = 0
      return sends((message) => ({ ...message, dueAt: message.dueAt && (last = Math.max(last, message.dueAt)) }))
    },
  },
  {
    name: 'counts-a-wait-as-deliveries',
    caughtBy: 'delay.never-early.command',
    detail: /^a wait was counted as a crash/,
    broken: () => deliveries(({ message }) => (message.dueAt === undefined ? {} : { redeliveries: 3 })),
  },
  {
    name: 'lets-delays-fill-the-window',
    caughtBy: 'delay.outlives-buses',
    detail: /^Timed out waiting for 2 runs; there are 0/,
    sound: withoutDueTimes,
    broken: () => ({ ...withoutDueTimes(), capabilities: { shortestDeferMs: 86_400_000 } }),
  },
  {
    name: 'delays-a-command-in-the-sender',
    caughtBy: 'delay.outlives-buses',
    detail: /^Timed out waiting for \d runs/,
    broken: delayingInTheSender,
  },
  {
    name: 'fans-a-delayed-event-out-late',
    brief: true,
    caughtBy: 'delay.once-per-group',
    detail: /^a group got an event from before its start/,
    broken: delayingInTheSender,
  },
]

const withoutExpiry = (message: Message): Message => ({ ...message, expiresAt: undefined })

export const expiryFlaws: readonly Flaw[] = [
  {
    name: 'forgets-an-expiry',
    caughtBy: 'expiry.dead-letter.unordered',
    detail: /^these were handled: by-contract, by-send, fresh/,
    broken: () => sends(withoutExpiry),
  },
  {
    name: 'expires-in-silence',
    caughtBy: 'expiry.dead-letter.unordered',
    detail: /^Timed out waiting for all three/,
    broken: () => swallowing(({ message }) => (message.expiresAt ?? Infinity) < Date.now()),
  },
  {
    name: 'forgets-the-expiry-of-a-dead-letter',
    caughtBy: 'expiry.dead-letter.unordered',
    detail: /^a redrive lost the expiry/,
    broken: () => ({ deadLetters: (real) => ({ write: (letter) => real.write({ ...letter, expiresAt: undefined }) }) }),
  },
  {
    name: 'forgets-the-expiry-of-a-retry',
    brief: true,
    caughtBy: 'expiry.ends-retries',
    detail: /^the retries went on past the expiry/,
    broken: () => ({
      connection: (real) => ({ defer: (to, message, delayMs) => real.defer(to, withoutExpiry(message), delayMs) }),
    }),
  },
]

export const pacingFlaws: readonly Flaw[] = [
  {
    name: 'loses-what-a-pause-gives-back',
    caughtBy: 'pacing.pause.unordered',
    detail: /^Timed out waiting for 30 runs; there are \d+/,
    broken: () => deliveries((real) => ({ release: () => void real.ack() })),
  },
  {
    name: 'counts-a-pause-as-an-attempt',
    caughtBy: 'pacing.pause.unordered',
    detail: /^the pause used an attempt/,
    broken: () => deliveries(({ message, redeliveries }) => ({ message: { ...message, failedRuns: redeliveries } })),
  },
  {
    name: 'cuts-a-named-delay-short',
    brief: true,
    caughtBy: 'pacing.retry-after.unordered',
    detail: /^the retry ran after \d+ of 700 ms/,
    broken: () => ({
      connection: (real) => ({ defer: (to, message) => real.defer(to, { ...message, dueAt: undefined }, 0) }),
    }),
  },
  {
    name: 'takes-the-largest-window',
    caughtBy: 'bounded.slow-worker',
    detail: /^the slow worker holds 2\d\d of 240 messages/,
    broken: () => ({ intake: ({ window }) => ({ window: { messages: 1024, bytes: window.bytes } }) }),
  },
  {
    name: 'hoards-behind-the-window',
    caughtBy: 'bounded.slow-worker',
    detail: /^Timed out waiting for the second worker's share; it has 0 of 240/,
    broken: () => ({
      intake(real) {
        let turn = Promise.resolve()
        return {
          window: { messages: 1024, bytes: real.window.bytes },
          deliver(delivery) {
            turn = turn.then(
              () => new Promise((next) => real.deliver({ ...delivery, ack: () => delivery.ack().then(next) })),
            )
          },
        }
      },
    }),
  },
]
