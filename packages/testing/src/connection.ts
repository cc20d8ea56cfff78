import type { Connection, DeadLetterQueue, Subscription } from '@waybill/core/internal'
import type { Activity } from './activity.js'
import type { DeliveryBuffer } from './delivery-buffer.js'
import type { MessageLog } from './message-log.js'

/** The parts of a kit that observe the traffic between a bus and the broker. */
interface Watchers {
  readonly activity: Activity
  readonly buffer: DeliveryBuffer
  readonly log: MessageLog
}

/** Wraps a connection to the memory broker, so that the kit sees its traffic and controls its deliveries. */
export function watched(real: Connection, { activity, buffer, log }: Watchers): Connection {
  return {
    ...real,
    async send(channel, batch) {
      const results = await real.send(channel, batch)
      for (const [index, message] of batch.entries()) {
        if (results[index]?.status === 'stored') log.stored(channel, message)
      }
      activity.messageMoved()
      return results
    },
    async consume(subscription, intake) {
      const consumer = await real.consume(subscription, {
        ...intake,
        deliver(delivery) {
          activity.messageMoved()
          buffer.add({ subscription, delivery, intake })
        },
      })
      activity.moved()
      return {
        pause() {
          consumer.pause()
          buffer.releaseAll(intake)
          activity.moved()
        },
        close() {
          buffer.releaseAll(intake)
          activity.moved()
          return consumer.close()
        },
      }
    },
    deadLetters: (subscription) => watchedDeadLetters(real.deadLetters(subscription), subscription, log),
  }
}

function watchedDeadLetters(real: DeadLetterQueue, subscription: Subscription, log: MessageLog): DeadLetterQueue {
  return {
    ...real,
    async write(letter) {
      await real.write(letter)
      log.deadLettered(subscription, letter)
    },
    async *scan() {
      for await (const page of real.scan()) {
        yield page.map((letter) => ({
          message: letter.message,
          remove: () => letter.remove().then(() => log.removed(letter.message.failure)),
        }))
      }
    },
  }
}
