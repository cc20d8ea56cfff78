import { randomBytes } from 'node:crypto'
import { messageOf, type ConnectionContext } from '@waybill/core/transport'
import type { Client } from '../client/client.js'
import { isQuorumQueue, REPLICAS_ARGUMENT, type OwnResource } from './resources.js'

const TEMPORARY_QUEUE = {
  'x-queue-type': 'quorum',
  // A member on every node: the broker gives a queue no more than there are.
  [REPLICAS_ARGUMENT]: 255,
  // In case this process does not live to delete it.
  'x-expires': 60_000,
}

/**
 * Makes each node write its record of new quorum queues. A node keeps the newest such record in a write cache (that of
 * Ra's `names.dets`) for about a second, and confirms messages meanwhile. Killed in that time, it comes back without
 * them. Creating another queue empties the cache, so this creates one that nobody will miss.
 */
export class QuorumQueueSync {
  /** The newest queue since the last flush began. */
  private unsaved: string | undefined
  private flushed = Promise.resolve()

  /** A flush dials for itself, because the broker closes a connection on which a queue fails to form. */
  constructor(
    private readonly dial: () => Promise<Client>,
    private readonly context: Pick<ConnectionContext, 'logger' | 'signal'>,
  ) {}

  onDeclared(resource: OwnResource): void {
    if (isQuorumQueue(resource)) this.unsaved = resource.name
  }

  /** Never rejects: the queues work all the same, and the broker writes the record by itself a moment later. */
  flush(): Promise<void> {
    return (this.flushed = this.flushed.then(() => this.flushNow()))
  }

  private async flushNow(): Promise<void> {
    const queue = this.unsaved
    if (queue === undefined) return
    this.unsaved = undefined
    try {
      await this.createAndDelete(`${queue}.flush-${randomBytes(4).toString('hex')}`)
    } catch (error) {
      if (this.context.signal.aborted) return
      this.context.logger.warn(
        { queue, err: messageOf(error) },
        'RabbitMQ may not have saved a new queue yet, and would lose it if it were killed in the next seconds',
      )
    }
  }

  private async createAndDelete(name: string): Promise<void> {
    const client = await this.dial()
    try {
      await client.withChannel(async (channel) => {
        await channel.assertQueue(name, { durable: true, arguments: TEMPORARY_QUEUE })
        await channel.deleteQueue(name)
      })
    } finally {
      await client.close()
    }
  }
}
