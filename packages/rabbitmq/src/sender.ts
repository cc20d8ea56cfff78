import type { Channel, Message, SendResult, Subscription } from '@waybill/core/transport'
import type { Client } from './client.js'
import { DEFAULT_EXCHANGE, routingKeyFor } from './names.js'
import { Outlet, type Route } from './outlet.js'

/** Publishes with confirms. An error closes its AMQP channel, so each contract and subscription has one to itself. */
export class Sender {
  private readonly outlets = new Map<string, Promise<Outlet>>()

  constructor(private readonly client: Client) {}

  send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const route: Route = {
      exchange: channel.name,
      routingKeyOf: ({ key }) => routingKeyFor(channel, key),
      mandatory: channel.kind === 'command',
    }
    return this.publish(channel.name, route, batch)
  }

  /** Resolves when this queue of the subscription has the message. */
  async store(subscription: Subscription, queue: string, message: Message): Promise<void> {
    const route: Route = { exchange: DEFAULT_EXCHANGE, routingKeyOf: () => queue, mandatory: true }
    for (const result of await this.publish(`copies of ${subscription.name}`, route, [message])) {
      if ('cause' in result) throw result.cause
    }
  }

  private async publish(owner: string, route: Route, batch: readonly Message[]): Promise<SendResult[]> {
    let outlet: Outlet
    try {
      // A blocked socket is not read. What was written to it would pile up, and land long after its send has failed.
      if (this.client.blockedBy !== undefined) throw this.client.blockage()
      outlet = await (this.outlets.get(owner) ?? this.open(owner))
    } catch (cause) {
      return batch.map(() => ({ status: 'unavailable', cause }))
    }
    return outlet.publish(route, batch)
  }

  private open(owner: string): Promise<Outlet> {
    const forget = (): void => void this.outlets.delete(owner)
    const opening = this.client.confirmChannel().then((channel) => new Outlet(this.client, channel, forget))
    opening.catch(forget)
    this.outlets.set(owner, opening)
    return opening
  }
}
