import type { Clock, DeadLetterQueue, StoredLetter, Subscription } from 'waybill/transport'
import type { Broker } from './broker.js'
import { later } from './later.js'
import { Stored } from './stored.js'

const PAGE = 100

export function memoryDeadLetters(broker: Broker, { name }: Subscription, clock: Clock): DeadLetterQueue {
  return {
    write: (letter) => later(() => void broker.deadLettersOf(name).set(letter.failure.ref, letter)),
    requeue: (message) => later(() => broker.queue(name).push(new Stored(message, clock.now()))),
    async *scan() {
      const letters = await later(() => broker.deadLettersOf(name))
      const snapshot = [...letters.values()]
      for (let at = 0; at < snapshot.length; at += PAGE) {
        yield snapshot.slice(at, at + PAGE).map((letter): StoredLetter => ({
          // A copy, so that a reader who changes the bytes cannot harm the letter.
          message: { ...letter, body: Buffer.from(letter.body) },
          remove: () => later(() => void letters.delete(letter.failure.ref)),
        }))
      }
    },
  }
}
