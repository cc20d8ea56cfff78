import { WaybillError, type Subscription } from '@waybill/core/transport'
import type { Client } from '../client/client.js'
import { isMissing } from '../errors.js'
import { dueQueue, hasWaits } from '../topology/names.js'
import { dropsQueueOf, existingQueueOf, needsDueQueue, sourceQueuesOf } from '../topology/queues.js'

/** Finds the queues that the subscriptions of one connection read. */
export class Sources {
  /** By existing queue, the subscription that reads it. */
  private readonly readers = new Map<string, Subscription>()

  constructor(private readonly client: Client) {}

  /** As `find`, for a subscription that is about to read them. */
  async claim(subscription: Subscription): Promise<string[]> {
    const foreign = existingQueueOf(subscription)
    if (foreign !== undefined) this.reserve(foreign, subscription)
    return this.find(subscription)
  }

  /** Names stay when a contract gains or loses `existing` or a cap, so this includes what its earlier form has left. */
  async find(subscription: Subscription): Promise<string[]> {
    const { name, channel } = subscription
    const queues = sourceQueuesOf(subscription)
    const foreign = existingQueueOf(subscription)
    if (!hasWaits(subscription)) return queues
    if (foreign !== undefined && (await this.exists(name))) {
      if (channel.kind === 'event') {
        const problem = `"${channel.contract}" would get each event twice, in "${foreign}" and in its own queue "${name}"`
        throw new WaybillError('TOPOLOGY_CONFLICT', `${problem}. Drain and delete that one first.`)
      }
      queues.push(name)
    }
    const due = dueQueue(subscription)
    return needsDueQueue(subscription) || (await this.exists(due)) ? [...queues, due] : queues
  }

  /** The queue that tells of this subscription's drops. One that Waybill 0.1.0 set up has none. */
  async findDrops(subscription: Subscription): Promise<string | undefined> {
    const queue = dropsQueueOf(subscription)
    return queue !== undefined && (await this.exists(queue)) ? queue : undefined
  }

  private reserve(queue: string, subscription: Subscription): void {
    const reader = this.readers.get(queue) ?? subscription
    this.readers.set(queue, reader)
    if (reader.name === subscription.name) return
    throw new WaybillError(
      'UNSUPPORTED',
      `"${reader.channel.contract}" and "${subscription.channel.contract}" both read the queue "${queue}" on RabbitMQ, ` +
        "so each would get some of the other's messages. Give that queue one contract, whose schema is a union.",
    )
  }

  private async exists(queue: string): Promise<boolean> {
    try {
      await this.client.withChannel((channel) => channel.checkQueue(queue))
      return true
    } catch (error) {
      if (isMissing(error)) return false
      throw error
    }
  }
}
