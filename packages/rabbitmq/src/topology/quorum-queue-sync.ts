import { randomBytes } from 'node:crypto'
import { messageOf, type ConnectionContext } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { isQuorumQueue, REPLICAS_ARGUMENT, type OwnResource } from './resources.js'

const TEMPORARY_QUEUE = {
  'x-queue-type': 'quorum',
  // A member on every node: the broker gives a queue no more members than there are nodes.
  [REPLICAS_ARGUMENT]: 255,
  // In case this process dies before it deletes the queue.
  'x-expires': 60_000,
}

/**
 * Makes each node write its record of new quorum queues to disk. A node keeps the newest record in a write cache (that
 * of Ra's `names.dets`) for about a second, and confirms messages meanwhile. If it is killed in that time, it comes back
 * without them. Creating another queue empties the cache, so this creates and deletes a temporary one.
 */
export class QuorumQueueSync {
  /** The newest queue since the last flush began. */
  private unsaved: string | undefined
  private flushed = Promise.resolve()

  /** A flush opens its own connection, because the broker closes a connection on which a queue fails to start. */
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
    const temporary = `${queue}.flush-${randomBytes(4).toString('hex')}`
    let client: Client | undefined
    try {
      client = await this.dial()
      await client.withChannel(async (channel) => {
        await channel.assertQueue(temporary, { durable: true, arguments: TEMPORARY_QUEUE })
        await channel.deleteQueue(temporary)
      })
    } catch (error) {
      if (this.context.signal.aborted) return
      this.context.logger.warn(
        { queue, err: messageOf(error) },
        'RabbitMQ may not have saved a new queue yet, and would lose it if it were killed in the next seconds',
      )
    } finally {
      await client?.close()
    }
  }
}
