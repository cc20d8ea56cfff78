import {
  ignore,
  WaybillError,
  type Channel,
  type Clock,
  type Message,
  type SendResult,
  type Subscription,
} from '@waybill/core/transport'
import { restoreBindings } from '../topology/bindings.js'
import type { Client } from '../client/client.js'
import { existingOf } from '../topology/existing.js'
import { DEFAULT_EXCHANGE, isCapped, routingKeyFor, delayExchange, delayQueue } from '../topology/names.js'
import { Nacked, PublisherChannel, Unroutable, type Publication } from './publisher-channel.js'
import { planChannel } from '../topology/plan.js'
import { requeueTarget } from '../topology/queues.js'
import { SizeGate } from './size-gate.js'
import { TransientPublisherChannel } from './transient-publisher-channel.js'
import { nextHop } from '../delays/tiers.js'
import { contentOf, withLeaveAt, type Content } from '../wire.js'

type AnyOutlet = PublisherChannel | TransientPublisherChannel

/** Publishes. An error closes its AMQP channel, so each contract and subscription has one to itself. */
export class Sender {
  private readonly channels = new Map<string, Promise<AnyOutlet>>()
  private readonly rebinding = new Map<string, Promise<unknown>>()
  private readonly gate = new SizeGate()

  constructor(
    private readonly client: Client,
    private readonly clock: Clock,
  ) {}

  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const { exchange, routingKey } = destinationOf(channel)
    const persistent = channel.transient !== true
    const mandatory = channel.kind === 'command' && persistent
    const capped = isCapped(channel)
    const parcels = batch.map((message): Publication => {
      const { properties, body } = contentOf(message)
      properties.persistent = persistent
      properties.mandatory = mandatory
      if (message.dueAt !== undefined) return this.delayed(channel, { properties, body }, message.dueAt)
      return { exchange, routingKey: routingKey ?? routingKeyFor(channel, message.key), capped, properties, body }
    })
    const results = await this.publish(channel.name, parcels, persistent)
    if (results.some((result) => 'cause' in result && result.cause instanceof Unroutable)) await this.repair(channel)
    return results
  }

  /** Resolves when the copy is in a waiting queue or, with nothing to wait for, back among the live ones. */
  defer(subscription: Subscription, content: Content, delayMs: number): Promise<void> {
    if (delayMs <= 0) return this.store(subscription, requeueTarget(subscription, undefined), content)
    const { tierMs, stayMs } = nextHop(delayMs)
    return this.store(subscription, delayQueue(subscription, tierMs), withLeaveAt(content, this.clock.now() + stayMs))
  }

  /** Resolves when this queue of the subscription has the message. */
  async store(subscription: Subscription, queue: string, content: Content): Promise<void> {
    const result = await this.toQueue(subscription, queue, content)
    if (!('cause' in result)) return
    const { cause } = result
    throw cause instanceof Nacked ? new WaybillError('CHANNEL_FULL', cause.message) : cause
  }

  /** Publishes one message on the AMQP channel of the subscription's copies. Never rejects. */
  async toQueue(subscription: Subscription, queue: string, content: Content): Promise<SendResult> {
    const parcel = { exchange: DEFAULT_EXCHANGE, routingKey: queue, capped: false, ...content }
    return (await this.publish(`copies of ${subscription.name}`, [parcel], true))[0] as SendResult
  }

  /** Before the resend of a command that came back. If it is the queue that is gone, the core sees to that. */
  private repair(channel: Channel): Promise<unknown> {
    const repair =
      this.rebinding.get(channel.name) ??
      restoreBindings(this.client, planChannel(channel))
        .catch(ignore)
        .finally(() => this.rebinding.delete(channel.name))
    this.rebinding.set(channel.name, repair)
    return repair
  }

  private delayed(channel: Channel, content: Content, dueAt: number): Publication {
    const now = this.clock.now()
    const { tierMs, stayMs } = nextHop(dueAt - now)
    const routingKey = String(tierMs)
    return { exchange: delayExchange(channel), routingKey, capped: false, ...withLeaveAt(content, now + stayMs) }
  }

  private publish(owner: string, batch: readonly Publication[], confirmed: boolean): Promise<SendResult[]> {
    const fits = ({ body }: Publication): boolean => this.gate.fits(body.length)
    if (batch.every(fits)) return this.publishOn(owner, batch, confirmed)
    const publishOne = async (parcel: Publication, alone: boolean): Promise<SendResult> =>
      (await this.publishOn(alone ? `largest of ${owner}` : owner, [parcel], confirmed))[0] as SendResult
    return Promise.all(batch.map((each) => this.gate.pass(owner, each.body.length, (alone) => publishOne(each, alone))))
  }

  private async publishOn(owner: string, batch: readonly Publication[], confirmed: boolean): Promise<SendResult[]> {
    let outlet: AnyOutlet
    try {
      // A blocked socket is not read. What was written to it would pile up, and land long after its send has failed.
      if (this.client.blockedBy !== undefined) throw this.client.blockage()
      outlet = await (this.channels.get(owner) ?? this.open(owner, confirmed))
    } catch (cause) {
      return batch.map(() => ({ status: 'unavailable', cause }))
    }
    return outlet.publish(batch)
  }

  private open(owner: string, confirmed: boolean): Promise<AnyOutlet> {
    const forget = (): void => void this.channels.delete(owner)
    const { client } = this
    const opening = confirmed
      ? client.confirmChannel().then((channel) => new PublisherChannel(client, channel, forget))
      : client.channel().then((channel) => new TransientPublisherChannel(client, channel, forget))
    opening.catch(forget)
    this.channels.set(owner, opening)
    return opening
  }
}

/** Where live messages are published. Without a `routingKey`, each message's key decides. */
function destinationOf(channel: Channel): { exchange: string; routingKey?: string } {
  const adopted = existingOf(channel)
  if (adopted === undefined) return { exchange: channel.name }
  if (channel.kind === 'command') return { exchange: DEFAULT_EXCHANGE, routingKey: adopted.name }
  return { exchange: adopted.name, routingKey: adopted.routingKey }
}
