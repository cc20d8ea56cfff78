import { retry, sleep, type Channel, type Inspection, type Subscription, type Topology } from 'waybill/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import type { QueueAttributes } from '../client/types.js'
import { findOrphans } from '../consuming/broadcast/orphans.js'
import { ttlTag } from '../consuming/broadcast/ttl-tag.js'
import { AwsError, isFault, unlessMissing } from '../errors.js'
import { addressOf } from './addresses.js'
import { queueAttributes, subscriptionAttributes, topicAttributes, withSettings } from './attributes.js'
import { mayBeLagging, queueDifference, subscriptionDifference } from './drift.js'
import { checkRegion, existingQueue } from './existing.js'
import { isFifo, toggleFifo } from './names.js'
import {
  isReplyQueue,
  planChannel,
  planSubscription,
  type Plan,
  type QueuePlan,
  type SubscriptionPlan,
} from './plan.js'
import { SubscriptionWatch } from './subscription-watch.js'

/** AWS wants a new queue left alone for a second, and SNS does not retry a delivery to a queue that it cannot find. */
const QUEUE_SETTLING_MS = 1000
/** How long AWS may take to propagate a queue's attributes. */
const ATTRIBUTE_LAG_MS = 60_000
const LAG_PAUSE_MS = 1000
/** AWS is eventually consistent: for many seconds, a resource that was just created may seem not to exist. */
const UNTIL_VISIBLE = { timeoutMs: 30_000, backoff: { delayMs: 50, maxDelayMs: 2000 } }

export class SqsTopology implements Topology<Plan> {
  readonly watch: SubscriptionWatch

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {
    this.watch = new SubscriptionWatch(aws, resolver)
  }

  planChannel(channel: Channel): Plan[] {
    return planChannel(channel, this.aws.settings.maxMessageBytes).map((plan) => this.complete(plan, channel))
  }

  planSubscription(subscription: Subscription): Plan[] {
    const plans = planSubscription(subscription, this.aws.settings.maxMessageBytes)
    return plans.map((plan) => this.complete(plan, subscription.channel))
  }

  existingSource(subscription: Subscription): string | undefined {
    const queue = existingQueue(subscription)
    // By name alone, since a plain name and a URL can mean one queue.
    return queue && `the queue "${addressOf(queue).name}"`
  }

  async inspect(plan: Plan): Promise<Inspection> {
    const [inspection, old] = await Promise.all([this.compare(plan).catch(unlessMissing), this.findPredecessor(plan)])
    if (old !== undefined) return { state: 'conflict', difference: `would run beside ${old}` }
    return inspection ?? { state: 'missing', ...((await this.wasDeleted(plan)) && { deleted: true }) }
  }

  async apply(plan: Plan): Promise<void> {
    const { clock, signal } = this.aws
    if (plan.kind === 'subscription') await sleep(clock, QUEUE_SETTLING_MS, signal)
    // AWS reports a redrive policy whose target is too new to be seen as an invalid parameter.
    const mayBeTooEarly = (error: unknown): boolean => isFault(error, 'missing', 'invalid')
    await this.aws.retry(() => this.create(plan), mayBeTooEarly)
    // A responder that does not find a reply queue takes its process for gone.
    if (isReplyQueue(plan)) await sleep(clock, QUEUE_SETTLING_MS, signal)
    const lagging = new AwsError('missing', 'NotFound', 'the attributes do not show yet')
    const expectVisible = async (): Promise<void> => {
      const { state } = await this.compare(plan)
      // SNS refuses to subscribe a queue again with other attributes, so a difference can only be a lag.
      if (plan.kind === 'subscription' && state === 'conflict') throw lagging
    }
    const when = (error: unknown): boolean => isFault(error, 'missing')
    await retry(expectVisible, { clock, signal, when, ...UNTIL_VISIBLE }).catch((error: unknown) => {
      // The core's next inspection names the difference.
      if (error !== lagging) throw error
    })
  }

  async destroy(plan: Plan): Promise<void> {
    await this.delete(plan).catch(unlessMissing)
  }

  /** Deletes the queues and subscriptions that dead processes have left of the broadcast to which `own` belongs. */
  async deleteOrphans(
    own: { name: string; prefix: string; topic: string | undefined },
    reach: 'next' | 'all',
  ): Promise<void> {
    const { topic } = own
    for await (const name of findOrphans(this.aws, own, reach)) {
      // The queue goes last: if this process dies in between, the next one finds the subscription by its queue.
      if (topic !== undefined) await this.destroy({ kind: 'subscription', name, role: 'support', topic })
      await this.destroy({ kind: 'queue', name, role: 'source', fifo: isFifo(name), retentionSeconds: 0 })
      this.resolver.forget(name)
    }
  }

  private complete(plan: Plan, channel: Channel): Plan {
    const { kmsKeyId, region } = this.aws.settings
    if (plan.existing === true) checkRegion(channel, plan.name, region)
    const takesKey = kmsKeyId !== undefined && plan.kind !== 'subscription' && plan.existing !== true
    return withSettings(takesKey ? { ...plan, kmsKeyId } : plan)
  }

  /** Rejects as `missing` if the resource does not exist. */
  private async compare(plan: Plan): Promise<Inspection> {
    const { aws, resolver } = this
    let difference: string | undefined
    if (plan.kind === 'topic') await aws.sns('GetTopicAttributes', { TopicArn: await resolver.topicArn(plan.name) })
    else if (plan.kind === 'queue') difference = await this.settledDifference(plan)
    else {
      const SubscriptionArn = await resolver.subscriptionArn(plan)
      const { Attributes = {} } = await aws.sns('GetSubscriptionAttributes', { SubscriptionArn })
      difference = subscriptionDifference(plan, Attributes)
    }
    return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
  }

  /** A subscription is made seconds after its queue. So if an older queue has none, someone has deleted it. */
  private async wasDeleted(plan: Plan): Promise<boolean> {
    if (plan.kind !== 'subscription') return false
    const queue = await this.attributesOf(plan.name).catch(unlessMissing)
    return this.aws.serverTime() - Number(queue?.CreatedTimestamp) * 1000 > ATTRIBUTE_LAG_MS
  }

  /** For its first minute a queue may seem to lack attributes that it was created with, whichever process made it. */
  private async settledDifference(plan: QueuePlan): Promise<string | undefined> {
    const { aws } = this
    const startedAt = aws.clock.monotonic()
    for (;;) {
      const actual = await this.attributesOf(plan.name)
      // Reported as `missing`, so that the core calls `apply`, which restores the grant.
      if (this.watch.hasLostGrant(plan, actual.Policy)) throw new AwsError('missing', 'NotFound', 'the grant is gone')
      const difference = queueDifference(plan, actual)
      const ageMs = aws.serverTime() - Number(actual.CreatedTimestamp) * 1000
      const isNew = plan.existing !== true && Math.max(ageMs, aws.clock.monotonic() - startedAt) < ATTRIBUTE_LAG_MS
      if (difference === undefined || !isNew || !mayBeLagging(plan, actual)) return difference
      await sleep(aws.clock, LAG_PAUSE_MS, aws.signal)
    }
  }

  /**
   * Describes the resource that the contract used before its `orderBy` or `existing` changed, if that is still there.
   * It has another name, so nothing would fail, but its messages would be stranded or doubled.
   */
  private async findPredecessor(plan: Plan): Promise<string | undefined> {
    const exists = async (name: string): Promise<boolean> => {
      const lookUp = plan.kind === 'queue' ? this.attributesOf(name) : this.compare({ ...plan, name })
      return (await lookUp.catch(unlessMissing)) !== undefined
    }
    const { kind, name, role, existing, replaces } = plan
    if (replaces !== undefined && (await exists(replaces)))
      return `the ${kind} ${replaces}, from before \`existing\` named it`
    if (existing === true || (kind !== 'topic' && role !== 'source')) return undefined
    const old = toggleFifo(name)
    return (await exists(old)) ? `${old}, which was created ${isFifo(old) ? 'with' : 'without'} orderBy` : undefined
  }

  private async create(plan: Plan): Promise<unknown> {
    const { aws } = this
    if (plan.kind === 'queue') return (await this.watch.restoreGrant(plan)) || this.createQueue(plan)
    if (plan.kind === 'topic') {
      const Tags = aws.settings.tags && Object.entries(aws.settings.tags).map(([Key, Value]) => ({ Key, Value }))
      return aws.sns('CreateTopic', { Name: plan.name, Attributes: topicAttributes(plan), Tags })
    }
    return this.subscribe(plan).catch(async (error: unknown) => {
      // A fleet in a crash loop can fill a topic with orphaned subscriptions, and leave nobody running to delete them.
      if (plan.prefix === undefined || !String(error).includes('SubscriptionLimitExceeded')) throw error
      await this.deleteOrphans({ ...plan, prefix: plan.prefix }, 'all')
      return this.subscribe(plan)
    })
  }

  private async subscribe(plan: SubscriptionPlan): Promise<unknown> {
    const TopicArn = await this.resolver.topicArn(plan.topic)
    const Endpoint = await this.resolver.endpointOf(plan)
    const Attributes = subscriptionAttributes(plan, Endpoint)
    return this.aws.sns('Subscribe', { TopicArn, Protocol: 'sqs', Endpoint, Attributes })
  }

  private async createQueue(plan: QueuePlan): Promise<void> {
    const { name, deadLetterQueue, topic, lingerMs } = plan
    const Attributes = queueAttributes(plan, {
      deadLetterQueue: deadLetterQueue && (await this.resolver.queueArn(deadLetterQueue)),
      topic: topic && (await this.resolver.topicArn(topic)),
    })
    const given = this.aws.settings.tags
    const tags = lingerMs === undefined ? given : { ...given, ...ttlTag(this.aws.serverTime(), lingerMs) }
    await this.aws.sqs('CreateQueue', { QueueName: name, Attributes, tags }).catch((error: unknown) => {
      // Another process has just created the queue with other attributes. The next inspection judges those.
      if (!isFault(error, 'invalid') || !/QueueNameExists|QueueAlreadyExists/.test(error.code)) throw error
    })
  }

  private async delete(plan: Plan): Promise<unknown> {
    const { aws, resolver } = this
    if (plan.kind === 'topic') return aws.sns('DeleteTopic', { TopicArn: await resolver.topicArn(plan.name) })
    if (plan.kind !== 'queue') return aws.sns('Unsubscribe', { SubscriptionArn: await resolver.subscriptionArn(plan) })
    this.watch.forget(plan)
    return aws.sqs('DeleteQueue', { QueueUrl: (await resolver.queue(plan.name)).url })
  }

  private async attributesOf(queue: string): Promise<QueueAttributes> {
    return (await this.resolver.queue(queue)).attributes(['All'])
  }
}
