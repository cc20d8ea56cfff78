import { checkRequeued, WaybillError, type DeadLetterQueue, type Subscription } from '@waybill/core/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { deadLetterEntry, requeuedEntry, type Entry } from '../sending/entries.js'
import { requestError, sendResultOf } from '../errors.js'
import { deadLetterName } from '../topology/names.js'
import { QueueClient } from '../client/queue-client.js'
import { queuesOf } from '../topology/queues.js'
import { DeadLetterScan } from './scan.js'
import type { SqsSender } from '../sending/sender.js'

export interface DeadLetterParts {
  readonly aws: AwsClient
  readonly resolver: Resolver
  readonly sender: SqsSender
}

/** `scans` are those under way, for the connection to end when it closes. */
export function sqsDeadLetters(
  parts: DeadLetterParts,
  scans: Set<DeadLetterScan>,
  subscription: Subscription,
): DeadLetterQueue {
  const { aws, sender } = parts
  const { ordered, contract } = subscription.channel
  const { maxMessageBytes } = aws.settings
  const queueName = deadLetterName(subscription.name, ordered)
  return {
    write: (letter) => sender.store(queueName, deadLetterEntry(letter, ordered, maxMessageBytes)),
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
      await storePersistently(parts, own, requeuedEntry(message, ordered, maxMessageBytes)).catch((cause: unknown) =>
        checkRequeued(subscription, sendResultOf(requestError(cause))),
      )
    },
    async *scan() {
      const scan = await openScan(parts, subscription)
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

/** The caller must close it. */
export async function openScan(parts: DeadLetterParts, { name, channel }: Subscription): Promise<DeadLetterScan> {
  const { aws, resolver } = parts
  const queueName = deadLetterName(name, channel.ordered)
  return new DeadLetterScan(new QueueClient(aws, queueName, await resolver.queueUrl(queueName), channel), (letter) => {
    const { ref, failedAt } = letter.failure
    const { id = ref, type = channel.contract, source = 'unknown', sentAt = failedAt } = letter
    const entry = deadLetterEntry(
      { ...letter, id, type, source, sentAt },
      channel.ordered,
      aws.settings.maxMessageBytes,
    )
    return storePersistently(parts, queueName, entry)
  })
}

/** Every try has the same deduplication id. */
function storePersistently({ aws, sender }: DeadLetterParts, queue: string, entry: Entry): Promise<void> {
  return aws.retry(() => sender.store(queue, entry))
}
