import { checkRequeued, WaybillError, type DeadLetterQueue, type Message, type Subscription } from 'waybill/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { requestError, sendResultOf } from '../errors.js'
import { deadLetterEntry, requeuedEntry, type Entry } from '../sending/entries.js'
import type { SqsSender } from '../sending/sender.js'
import { deadLetterName } from '../topology/names.js'
import { queuesOf } from '../topology/queues.js'
import { deduplicationIdOfCopy } from './position.js'
import { DeadLetterScan } from './scan.js'

/** The dead-letter queues of one connection. */
export class SqsDeadLetters {
  private readonly scans = new Set<DeadLetterScan>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
    private readonly sender: SqsSender,
  ) {}

  queueOf(subscription: Subscription): DeadLetterQueue {
    const { name, channel } = subscription
    const queue = deadLetterName(name, channel.ordered)
    return {
      write: (letter) => this.sender.store(queue, deadLetterEntry(letter, channel, this.aws.settings.maxMessageBytes)),
      requeue: (message) => this.requeue(subscription, message),
      scan: () => this.pages(subscription),
    }
  }

  /** The caller must close the scan. */
  async openScan({ name, channel }: Subscription): Promise<DeadLetterScan> {
    const queue = await this.resolver.queue(deadLetterName(name, channel.ordered))
    return new DeadLetterScan(queue, channel, (letter, position) => {
      const { ref, failedAt } = letter.failure
      const { id = ref, type = channel.contract, source = 'unknown', sentAt = failedAt } = letter
      const complete = { ...letter, id, type, source, sentAt }
      const entry = deadLetterEntry(complete, channel, this.aws.settings.maxMessageBytes)
      return this.store(queue.name, queue.fifo ? { ...entry, deduplicationId: deduplicationIdOfCopy(position) } : entry)
    })
  }

  /** Releases the dead letters that the core's open scans are hiding. */
  async close(): Promise<void> {
    await Promise.all([...this.scans].map((scan) => scan.close()))
  }

  private async *pages(subscription: Subscription): ReturnType<DeadLetterQueue['scan']> {
    const scan = await this.openScan(subscription)
    this.scans.add(scan)
    try {
      yield* scan.pages()
    } finally {
      await scan.close()
      this.scans.delete(scan)
    }
  }

  private async requeue(subscription: Subscription, message: Message): Promise<void> {
    const { channel } = subscription
    const { own, foreign = '' } = queuesOf(subscription)
    if (own === undefined) {
      const problem = `its other consumers would see them, and a second queue would break the order of their keys`
      const fix = 'List the letters, send them again under new ids, and purge them.'
      const text = `Cannot redrive letters of "${channel.contract}" to ${foreign} on SQS: ${problem}. ${fix}`
      throw new WaybillError('UNSUPPORTED', text)
    }
    await this.store(own, requeuedEntry(message, channel, this.aws.settings.maxMessageBytes)).catch((cause: unknown) =>
      checkRequeued(subscription, sendResultOf(requestError(cause))),
    )
  }

  /** Every try has the same deduplication id, so on FIFO a retry stores no second copy. */
  private store(queue: string, entry: Entry): Promise<void> {
    return this.aws.retry(() => this.sender.store(queue, entry))
  }
}
