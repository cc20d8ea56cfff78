import type { Connection, DeadLetterQueue, Subscription } from '@waybill/core/transport'
import type { Activity } from './activity.js'
import type { Gate } from './gate.js'
import type { Ledger } from './ledger.js'

/** The parts of a kit that hear of what passes between a bus and the broker. */
interface Watchers {
  readonly activity: Activity
  readonly gate: Gate
  readonly ledger: Ledger
}

/** A connection to the memory broker, with the kit looking on. */
export function watched(real: Connection, { activity, gate, ledger }: Watchers): Connection {
  return {
    ...real,
    async send(channel, batch) {
      const results = await real.send(channel, batch)
      for (const [index, message] of batch.entries()) {
        if (results[index]?.status === 'stored') ledger.stored(channel, message)
      }
      activity.messageMoved()
      return results
    },
    async consume(subscription, intake) {
      const consumer = await real.consume(subscription, {
        ...intake,
        deliver(delivery) {
          activity.messageMoved()
          gate.arrive({ subscription, delivery, intake })
        },
      })
      activity.moved()
      return {
        pause() {
          consumer.pause()
          gate.dismiss(intake)
          activity.moved()
        },
        close() {
          gate.dismiss(intake)
          activity.moved()
          return consumer.close()
        },
      }
    },
    deadLetters: (subscription) => watchedLetters(real.deadLetters(subscription), subscription, ledger),
  }
}

function watchedLetters(real: DeadLetterQueue, subscription: Subscription, ledger: Ledger): DeadLetterQueue {
  return {
    ...real,
    async write(letter) {
      await real.write(letter)
      ledger.buried(subscription, letter)
    },
    async *scan() {
      for await (const page of real.scan()) {
        yield page.map((letter) => ({
          message: letter.message,
          remove: () => letter.remove().then(() => ledger.removed(letter.message.failure)),
        }))
      }
    },
  }
}
