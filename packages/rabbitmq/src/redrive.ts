import type { Message, SendResult, Subscription } from '@waybill/core/transport'
import { returnQueueFor } from './routes.js'
import type { Sender } from './sender.js'
import { contentOf } from './wire.js'

/**
 * Sends dead letters back. The broker refuses a body over its limit by closing the AMQP channel, and then does not say
 * which of the other letters it has stored. So a letter that is larger than all that were stored goes alone.
 */
export class Redrive {
  private largestStored = -1
  private alone: Promise<SendResult> | undefined

  constructor(
    private readonly sender: Sender,
    private readonly subscription: Subscription,
  ) {}

  async send(message: Message): Promise<SendResult> {
    const bytes = message.body.length
    while (bytes > this.largestStored && this.alone !== undefined) {
      const ahead = await this.alone
      // Otherwise each letter would wait out a silent queue in turn.
      if (ahead.status === 'unknown' || ahead.status === 'unavailable') return { ...ahead, status: 'unavailable' }
    }
    const { sender, subscription } = this
    const publish = (owner: string): Promise<SendResult> =>
      sender.toQueue(`${owner} of ${subscription.name}`, returnQueueFor(subscription, message.key), contentOf(message))
    if (bytes <= this.largestStored) return publish('copies')
    return (this.alone = publish('largest letters').then((result) => {
      if (result.status === 'stored') this.largestStored = bytes
      this.alone = undefined
      return result
    }))
  }
}
