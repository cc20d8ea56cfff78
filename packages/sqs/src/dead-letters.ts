import {
  checkRequeued,
  WaybillError,
  type DeadLetterQueue,
  type Failure,
  type Message,
  type Subscription,
} from '@waybill/core/transport'
import type { Aws } from './client.js'
import type { Directory } from './directory.js'
import { letterEntry, requeuedEntry, type Entry } from './entries.js'
import { requestError, sendResultOf } from './errors.js'
import { deadLetterName } from './names.js'
import { Queue } from './queue.js'
import { queuesOf } from './routes.js'
import { Scan } from './scan.js'
import type { Sender } from './sender.js'

type Letter = Message & { readonly failure: Failure }

interface DeadLetterParts {
  readonly aws: Aws
  readonly directory: Directory
  readonly sender: Sender
  /** The scans that are under way, for the connection to end when it closes. */
  readonly scans: Set<Scan>
}

export function sqsDeadLetters(
  { aws, directory, sender, scans }: DeadLetterParts,
  subscription: Subscription,
): DeadLetterQueue {
  const { ordered, contract } = subscription.channel
  const { maxMessageBytes } = aws.settings
  const queueName = deadLetterName(subscription.name, ordered)
  const entryOf = (letter: Letter): Entry => letterEntry(letter, ordered, maxMessageBytes)
  // Every try has the same deduplication id.
  const storePersistently = (queue: string, entry: Entry): Promise<void> =>
    aws.persist(() => sender.store(queue, entry))
  return {
    write: (letter) => sender.store(queueName, entryOf(letter)),
    async requeue(message) {
      const { own, foreign = '' } = queuesOf(subscription)
      if (own === undefined) {
        const problem = `its other consumers would see them, and a second queue would break the order of their keys`
        const fix = 'List the letters, send them again under new ids, and purge them.'
        throw new WaybillError(
          'UNSUPPORTED',
          `Cannot redrive letters of "${contract}" to ${foreign} on SQS: ${problem}. ${fix}`,
        )
      }
      await storePersistently(own, requeuedEntry(message, ordered, maxMessageBytes)).catch((cause: unknown) =>
        checkRequeued(subscription, sendResultOf(requestError(cause))),
      )
    },
    async *scan() {
      const queue = new Queue(aws, queueName, await directory.queueUrl(queueName), subscription.channel)
      const scan = new Scan(queue, (letter) => {
        const { ref, failedAt } = letter.failure
        const { id = ref, type = contract, source = 'unknown', sentAt = failedAt } = letter
        return storePersistently(queueName, entryOf({ ...letter, id, type, source, sentAt }))
      })
      scans.add(scan)
      try {
        yield* scan.pages()
      } finally {
        await scan.close()
        scans.delete(scan)
      }
    },
  }
}
