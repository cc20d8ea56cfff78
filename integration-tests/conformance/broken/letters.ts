import type { Flaw } from './flaw.js'
import { DEDUP, deduplicating, remembersIds } from './sound-brokers.js'
import { roundRobin } from './wrap.js'

export const repairFlaws: readonly Flaw[] = [
  {
    name: 'deduplicates-a-repair',
    caughtBy: 'repair.keeps-id.ordered',
    detail: /^Timed out waiting for 2 failures of the letter and its repair/,
    broken() {
      const isRepeat = remembersIds(DEDUP.windowMs)
      return {
        ...deduplicating(isRepeat),
        deadLetters: (real, { channel }) => ({
          requeue: (message) => (isRepeat(message, channel) ? Promise.resolve() : real.requeue(message)),
        }),
      }
    },
    sound: deduplicating,
  },
  {
    name: 'gives-a-repair-a-new-id',
    caughtBy: 'repair.keeps-id.unordered',
    detail: /^Expected values to be strictly deep-equal[^]*2 payment-1-again/,
    broken: () => ({
      deadLetters: (real) => ({ requeue: (message) => real.requeue({ ...message, id: `${message.id}-again` }) }),
    }),
  },
]

export const parkingFlaws: readonly Flaw[] = [
  {
    name: 'hands-a-key-to-two-workers',
    caughtBy: 'parked-keys.others-flow',
    detail: /^messages ran behind the dead letter of their key/,
    broken: roundRobin,
  },
]
