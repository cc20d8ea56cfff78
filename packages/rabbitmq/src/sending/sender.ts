import { ignore, WaybillError, type Channel, type Message, type SendResult, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { nextHop } from '../delays/tiers.js'
import { restoreBindings } from '../topology/bindings.js'
import { existingOf } from '../topology/existing.js'
import { DEFAULT_EXCHANGE, delayExchange, delayQueue, routingKeyFor } from '../topology/names.js'
import { planChannel } from '../topology/plan.js'
import { isCapped, requeueTarget } from '../topology/queues.js'
import { contentOf, withLeaveAt, type Content } from '../wire.js'
import { Nacked, PublisherChannel, Unroutable, type Publication } from './publisher-channel.js'
import { SizeGate } from './size-gate.js'

/** Publishes. An error closes its AMQP channel, so each owner, a contract or a subscription, has its own channel. */
export class RabbitMqSender {
  private readonly channels = new Map<string, Promise<PublisherChannel>>()
  private readonly rebinding = new Map<string, Promise<unknown>>()
  private readonly gate = new SizeGate()

  constructor(private readonly client: Client) {}

  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const { exchange, routingKeyOf, headers } = destinationOf(channel)
    const persistent = channel.transient !== true
    const mandatory = channel.kind === 'command' && persistent
    const capped = isCapped(channel)
    const publications = batch.map((message): Publication => {
      const { properties, body } = contentOf(message)
      properties.persistent = persistent
      properties.mandatory = mandatory
      if (headers !== undefined) properties.headers = { ...properties.headers, ...headers }
      if (message.dueAt !== undefined) return this.delayed(channel, { properties, body }, message.dueAt)
      return { exchange, routingKey: routingKeyOf(message), capped, properties, body }
    })
    const results = await this.publish(channel.name, publications, persistent)
    if (results.some((result) => 'cause' in result && result.cause instanceof Unroutable)) await this.rebind(channel)
    return results
  }

  /** Resolves when the message is in a delay queue or, if it is due, back among the live ones. */
  defer(subscription: Subscription, content: Content, delayMs: number): Promise<void> {
    if (delayMs <= 0) return this.store(subscription, requeueTarget(subscription, undefined), content)
    const { tierMs, waitMs } = nextHop(delayMs)
    const leaveAt = this.client.clock.now() + waitMs
    return this.store(subscription, delayQueue(subscription, tierMs), withLeaveAt(content, leaveAt))
  }

  /** Resolves when this queue of the subscription has the message. */
  async store(subscription: Subscription, queue: string, content: Content): Promise<void> {
    const result = await this.toQueue(subscription, queue, content)
    if (!('cause' in result)) return
    const { cause } = result
    throw cause instanceof Nacked ? new WaybillError('CHANNEL_FULL', cause.message) : cause
  }

  /** Publishes one message on the subscription's AMQP channel. Never rejects. */
  async toQueue(subscription: Subscription, queue: string, content: Content): Promise<SendResult> {
    const publication = { exchange: DEFAULT_EXCHANGE, routingKey: queue, capped: false, ...content }
    return (await this.publish(`copies of ${subscription.name}`, [publication], true))[0] as SendResult
  }

  /** Restores a command's bindings before the core resends it. The core itself recreates a missing queue. */
  private rebind(channel: Channel): Promise<unknown> {
    const rebinding =
      this.rebinding.get(channel.name) ??
      restoreBindings(this.client, planChannel(channel))
        .catch(ignore)
        .finally(() => this.rebinding.delete(channel.name))
    this.rebinding.set(channel.name, rebinding)
    return rebinding
  }

  private delayed(channel: Channel, content: Content, dueAt: number): Publication {
    const now = this.client.clock.now()
    const { tierMs, waitMs } = nextHop(dueAt - now)
    const routingKey = String(tierMs)
    return { exchange: delayExchange(channel), routingKey, capped: false, ...withLeaveAt(content, now + waitMs) }
  }

  private publish(owner: string, batch: readonly Publication[], confirms: boolean): Promise<SendResult[]> {
    if (batch.every(({ body }) => this.gate.fits(body.length))) return this.publishOn(owner, batch, confirms)
    const publishOne = async (publication: Publication, alone: boolean): Promise<SendResult> =>
      (await this.publishOn(alone ? `largest of ${owner}` : owner, [publication], confirms))[0] as SendResult
    return Promise.all(batch.map((each) => this.gate.pass(owner, each.body.length, (alone) => publishOne(each, alone))))
  }

  private async publishOn(owner: string, batch: readonly Publication[], confirms: boolean): Promise<SendResult[]> {
    let channel: PublisherChannel
    try {
      // The broker does not read a blocked socket. Messages would pile up there, and land long after their sends failed.
      if (this.client.blocked !== undefined) throw this.client.blocked
      channel = await (this.channels.get(owner) ?? this.open(owner, confirms))
    } catch (cause) {
      return batch.map(() => ({ status: 'unavailable', cause }))
    }
    return channel.publish(batch)
  }

  private open(owner: string, confirms: boolean): Promise<PublisherChannel> {
    const forget = (): void => void this.channels.delete(owner)
    const opening = PublisherChannel.open(this.client, confirms, forget)
    opening.catch(forget)
    this.channels.set(owner, opening)
    return opening
  }
}

/** Where live messages are published. */
interface Destination {
  readonly exchange: string
  readonly routingKeyOf: (message: Message) => string
  /** What a headers exchange routes by. They replace a message's own, which would send it past its subscribers. */
  readonly headers?: Readonly<Record<string, string>> | undefined
}

function destinationOf(channel: Channel): Destination {
  // A reply is not `mandatory`, so the broker confirms and drops one whose queue has gone.
  if (channel.addressed === true) return { exchange: DEFAULT_EXCHANGE, routingKeyOf: ({ onlyGroup = '' }) => onlyGroup }
  const existing = existingOf(channel)
  if (existing === undefined) return { exchange: channel.name, routingKeyOf: ({ key }) => routingKeyFor(channel, key) }
  if (channel.kind === 'command') return { exchange: DEFAULT_EXCHANGE, routingKeyOf: () => existing.name }
  return { exchange: existing.name, routingKeyOf: () => existing.routingKey, headers: existing.headers }
}
