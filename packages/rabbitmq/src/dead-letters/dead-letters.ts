import { createHash } from 'node:crypto'
import { checkRequeued, movedByBroker, type DeadLetterQueue, type Failure, type Subscription } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import type { RabbitMqSender } from '../sending/sender.js'
import { deadLetterQueue } from '../topology/names.js'
import { requeueTarget } from '../topology/queues.js'
import { contentOf, fromAmqp } from '../wire.js'
import { scanPages, type ScanScope } from './scan.js'

/** Equal dead letters that are further apart than this share a `ref`, so that a scan's memory stays bounded. */
const HASHES_REMEMBERED = 4096

export function rabbitmqDeadLetters(
  subscription: Subscription,
  sender: RabbitMqSender,
  scope: ScanScope,
): DeadLetterQueue {
  return {
    write: (deadLetter) => sender.store(subscription, deadLetterQueue(subscription), contentOf(deadLetter)),
    async requeue(message) {
      const queue = requeueTarget(subscription, message.key)
      checkRequeued(subscription, await sender.toQueue(subscription, queue, contentOf(message)))
    },
    async *scan() {
      const occurrences = new Map<string, number>()
      for await (const page of scanPages(subscription, scope)) {
        yield page.map(({ raw, remove }) => {
          const message = fromAmqp(raw, subscription.channel)
          return { message: { ...message, failure: message.failure ?? brokerFailureOf(raw, occurrences) }, remove }
        })
      }
    },
  }
}

/** An entry of the header `x-death`, which any producer could have written. */
interface DeathEntry {
  readonly reason?: unknown
  readonly time?: { readonly value?: unknown } | null
}

/** The broker gives a message no id, so the `ref` is a hash of its content, numbered to tell equal messages apart. */
function brokerFailureOf({ properties, content }: AmqpMessage, occurrences: Map<string, number>): Failure {
  const { reason, time } = (properties.headers?.['x-death']?.[0] as DeathEntry | null | undefined) ?? {}
  const error = `RabbitMQ moved the message here${typeof reason === 'string' ? `: ${reason}` : ''}`
  const failure = movedByBroker({ ref: '', error, failedAt: typeof time?.value === 'number' ? time.value * 1000 : 0 })
  const identity = JSON.stringify([properties.messageId, failure.failedAt])
  const hash = createHash('sha256').update(identity).update(content).digest('hex').slice(0, 32)
  const occurrence = (occurrences.get(hash) ?? 0) + 1
  occurrences.set(hash, occurrence)
  const [oldest = hash] = occurrences.keys()
  if (occurrences.size > HASHES_REMEMBERED) occurrences.delete(oldest)
  return { ...failure, ref: `${hash}-${occurrence}` }
}
