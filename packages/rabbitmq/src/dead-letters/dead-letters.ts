import { createHash } from 'node:crypto'
import {
  checkRequeued,
  knownTime,
  type DeadLetterQueue,
  type Failure,
  type StoredLetter,
  type Subscription,
} from '@waybill/core/transport'
import type { Message as AmqpMessage } from 'amqplib'
import { deadLetterQueue } from '../topology/names.js'
import { requeueTarget } from '../topology/queues.js'
import { scanPages, type ScanScope } from './scan.js'
import type { Sender } from '../sending/sender.js'
import { contentOf, fromAmqp } from '../wire.js'

/** Equal letters that are further apart than this share a `ref`, so that a scan's memory stays flat. */
const HASHES_REMEMBERED = 4096

export function rabbitmqDeadLetters(subscription: Subscription, sender: Sender, scope: ScanScope): DeadLetterQueue {
  return {
    write: (letter) => sender.store(subscription, deadLetterQueue(subscription), contentOf(letter)),
    async requeue(message) {
      const queue = requeueTarget(subscription, message.key)
      checkRequeued(subscription, await sender.toQueue(subscription, queue, contentOf(message)))
    },
    async *scan() {
      const twins = new Map<string, number>()
      for await (const page of scanPages(subscription, scope)) {
        yield page.map(({ raw, remove }): StoredLetter => {
          const message = fromAmqp(raw)
          return { message: { ...message, failure: message.failure ?? brokerFailureOf(raw, twins) }, remove }
        })
      }
    },
  }
}

/** An entry of the header `x-death`, which anyone could have written. */
interface DeathEntry {
  readonly reason?: unknown
  readonly time?: { readonly value?: unknown } | null
}

/** The broker gives a message no name, so the `ref` comes from its content. `twins` tells equal ones apart. */
function brokerFailureOf({ properties, content }: AmqpMessage, twins: Map<string, number>): Failure {
  const { reason, time } = (properties.headers?.['x-death']?.[0] as DeathEntry | null | undefined) ?? {}
  const failedAt = (typeof time?.value === 'number' ? knownTime(time.value * 1000) : undefined) ?? 0
  const identity = JSON.stringify([properties.messageId, failedAt])
  const hash = createHash('sha256').update(identity).update(content).digest('hex').slice(0, 32)
  const twin = (twins.get(hash) ?? 0) + 1
  twins.set(hash, twin)
  const [oldest = hash] = twins.keys()
  if (twins.size > HASHES_REMEMBERED) twins.delete(oldest)
  const error = `RabbitMQ moved the message here${typeof reason === 'string' ? `: ${reason}` : ''}`
  return { ref: `${hash}-${twin}`, reason: 'moved-by-broker', error, attempts: 0, failedAt }
}
