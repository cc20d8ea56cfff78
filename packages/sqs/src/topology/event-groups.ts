import { mayBeBroadcastName, sleep, type Channel } from 'waybill/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { unlessMissing } from '../errors.js'
import { isFifo, siblingArn, toggleFifo } from './names.js'
import { targetOf } from './queues.js'

/** An account may list subscriptions 30 times a second, so after a burst one connection starts only four listings a second. */
const SPACING_MS = 250
const BURST = 20

interface Subscriber {
  readonly arn: string
  readonly name: string
}

/** Lists the groups of an event. No list is cached, since a group that a migration does not know of misses events. */
export class EventGroups {
  /** By topic, the listing that waits for its turn. All who ask before it starts share it. */
  private readonly waiting = new Map<string, Promise<string[]>>()
  /** By topic, whether each subscription of the last listing is a broadcast's. */
  private readonly broadcasts = new Map<string, ReadonlyMap<string, boolean>>()
  private lastTurnAt = -Infinity

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  of(channel: Channel): Promise<string[]> {
    const topic = targetOf(channel)
    const listing =
      this.waiting.get(topic) ??
      this.turn().then(() => {
        this.waiting.delete(topic)
        return this.listNow(channel, topic)
      })
    this.waiting.set(topic, listing)
    return listing
  }

  private async turn(): Promise<void> {
    const { clock, signal } = this.aws
    const now = clock.monotonic()
    this.lastTurnAt = Math.max(this.lastTurnAt, now - BURST * SPACING_MS) + SPACING_MS
    if (this.lastTurnAt > now) await sleep(clock, this.lastTurnAt - now, signal)
  }

  private async listNow(channel: Channel, topic: string): Promise<string[]> {
    const subscribers = (await this.subscribersOf(topic).catch(unlessMissing)) ?? []
    const known = this.broadcasts.get(topic)
    const broadcasts = new Map<string, boolean>()
    for (const each of subscribers) {
      const isBroadcast = known?.get(each.arn) ?? (await this.isBroadcast(each, channel).catch(unlessMissing))
      if (isBroadcast !== undefined) broadcasts.set(each.arn, isBroadcast)
    }
    this.broadcasts.set(topic, broadcasts)
    return [...new Set(subscribers.filter(({ arn }) => broadcasts.get(arn) === false).map(({ name }) => name))]
  }

  private async subscribersOf(topic: string): Promise<Subscriber[]> {
    const TopicArn = await this.resolver.topicArn(topic)
    const subscribers: Subscriber[] = []
    let NextToken: string | undefined
    do {
      const page = await this.aws.sns('ListSubscriptionsByTopic', { TopicArn, NextToken })
      for (const { SubscriptionArn: arn = '', Endpoint = '' } of page.Subscriptions ?? []) {
        // A pending or deleted subscription has a word in place of its ARN, and gets no events.
        if (arn.startsWith('arn:')) subscribers.push({ arn, name: nameOf(Endpoint, TopicArn) })
      }
      NextToken = page.NextToken
    } while (NextToken)
    return subscribers
  }

  /** Only a group's subscription has a redrive policy. Rejects as `missing` if it has gone since the listing. */
  private async isBroadcast({ arn, name }: Subscriber, channel: Channel): Promise<boolean> {
    if (!mayBeBroadcastName(name, channel.name)) return false
    const { Attributes } = await this.aws.sns('GetSubscriptionAttributes', { SubscriptionArn: arn })
    return !Attributes?.RedrivePolicy
  }
}

/** A queue of the topic's account and region goes by its name. A URL can hold a secret, so only its origin is kept. */
function nameOf(endpoint: string, topicArn: string): string {
  if (/^https?:/i.test(endpoint)) return URL.canParse(endpoint) ? new URL(endpoint).origin : 'an HTTP endpoint'
  const queuePrefix = siblingArn(topicArn, 'sqs', '')
  if (!endpoint.startsWith(queuePrefix)) return endpoint
  const queue = endpoint.slice(queuePrefix.length)
  return isFifo(queue) ? toggleFifo(queue) : queue
}
