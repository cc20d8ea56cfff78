import {
  CreateTopicCommand,
  DeleteTopicCommand,
  GetSubscriptionAttributesCommand,
  SubscribeCommand,
  UnsubscribeCommand,
} from '@aws-sdk/client-sns'
import { CreateQueueCommand, DeleteQueueCommand, GetQueueAttributesCommand } from '@aws-sdk/client-sqs'
import { sleep, type Channel, type Inspection, type Subscription, type Topology } from '@waybill/core/transport'
import {
  mayBeLagging,
  queueAttributes,
  queueDifference,
  subscriptionAttributes,
  subscriptionDifference,
  topicAttributes,
  withSettings,
  type QueueAttributes,
} from './attributes.js'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { AwsError, isFault, unlessMissing } from '../errors.js'
import { ttlTag } from '../consuming/broadcast/ttl-tag.js'
import { isFifo, siblingArn, toggleFifo } from './names.js'
import { planChannel, planSubscription, type Plan, type QueuePlan, type SubscriptionPlan } from './plan.js'
import { findOrphans, type Sweeper } from '../consuming/broadcast/orphans.js'
import { SubscriptionWatch } from './subscription-watch.js'

/** AWS wants a new queue left alone for a second, and SNS does not retry a delivery to a queue that it cannot find. */
const QUEUE_SETTLING_MS = 1000
/** How long AWS may take to spread a queue's attributes. */
const ATTRIBUTE_LAG_MS = 60_000
const LAG_PAUSE_MS = 1000

export class SqsTopology implements Topology<Plan> {
  readonly watch: SubscriptionWatch

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {
    this.watch = new SubscriptionWatch(aws, resolver)
  }

  planChannel(channel: Channel): Plan[] {
    return planChannel(channel, this.aws.settings.maxMessageBytes).map((plan) => this.complete(plan))
  }

  planSubscription(subscription: Subscription): Plan[] {
    return planSubscription(subscription, this.aws.settings.maxMessageBytes).map((plan) => this.complete(plan))
  }

  async inspect(plan: Plan): Promise<Inspection> {
    const [inspection, rival] = await Promise.all([this.compare(plan).catch(unlessMissing), this.findPredecessor(plan)])
    if (rival === undefined)
      return inspection ?? { state: 'missing', ...((await this.wasDeleted(plan)) && { deleted: true }) }
    return { state: 'conflict', difference: `would run beside ${rival}` }
  }

  /** AWS is eventually consistent: for many seconds, what was just created may seem not to exist. */
  async apply(plan: Plan): Promise<void> {
    const lagging = new AwsError('missing', 'NotFound', 'the attributes do not show yet')
    const notYet = (error: unknown): boolean => isFault(error, 'missing')
    if (plan.kind === 'subscription') await sleep(this.aws.clock, QUEUE_SETTLING_MS, this.aws.signal)
    // A redrive policy whose target is too new to be seen is reported as an invalid parameter.
    const mayPass = (error: unknown): boolean => isFault(error, 'missing', 'invalid')
    await this.aws.retry(() => this.create(plan), mayPass)
    const shown = async (): Promise<void> => {
      const { state } = await this.compare(plan)
      // SNS refuses to subscribe a queue again with other attributes, so these are the new ones on their way.
      if (plan.kind === 'subscription' && state === 'conflict') throw lagging
    }
    await this.aws.outwait(shown, notYet).catch((error: unknown) => {
      // The core's next inspection names the difference.
      if (error !== lagging) throw error
    })
  }

  async destroy(plan: Plan): Promise<void> {
    await this.delete(plan).catch(unlessMissing)
  }

  /** Deletes the broadcast queues of a topic whose processes have fallen silent. */
  async sweep(topic: string, sweeper: Sweeper, reach: 'next' | 'all'): Promise<void> {
    for await (const name of findOrphans(this.aws, sweeper, reach)) {
      // The queue goes last, since it is how the next sweep would find the subscription.
      await this.destroy({ kind: 'subscription', name, role: 'support', topic })
      await this.destroy({ kind: 'queue', name, role: 'source', fifo: isFifo(name), retentionSeconds: 0 })
      this.resolver.forget(name)
    }
  }

  private complete(plan: Plan): Plan {
    const { kmsKeyId } = this.aws.settings
    const takesKey = kmsKeyId !== undefined && plan.kind !== 'subscription' && plan.existing !== true
    return withSettings(takesKey ? { ...plan, kmsKeyId } : plan)
  }

  /** Rejects as `missing` if the resource does not exist. */
  private async compare(plan: Plan): Promise<Inspection> {
    const { aws } = this
    let difference: string | undefined
    if (plan.kind === 'topic') await this.resolver.checkTopic(plan.name)
    else if (plan.kind === 'queue') difference = await this.settledDifference(plan)
    else {
      const command = new GetSubscriptionAttributesCommand({
        SubscriptionArn: await this.resolver.subscriptionArn(plan),
      })
      const { Attributes = {} } = await aws.persistentRequest((options) => aws.sns.send(command, options))
      difference = subscriptionDifference(plan, Attributes)
    }
    return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
  }

  /** A subscription is made seconds after its queue, so one that an older queue lacks is not still on its way. */
  private async wasDeleted(plan: Plan): Promise<boolean> {
    if (plan.kind !== 'subscription') return false
    const queue = await this.attributesOf(plan.name).catch(unlessMissing)
    return this.aws.serverTime() - Number(queue?.CreatedTimestamp) * 1000 > ATTRIBUTE_LAG_MS
  }

  /** Whichever process has made a queue, for its first minute it may seem to lack what it was created with. */
  private async settledDifference(plan: QueuePlan): Promise<string | undefined> {
    const { aws } = this
    const startedAt = aws.clock.monotonic()
    for (;;) {
      const actual = await this.attributesOf(plan.name)
      // What is missing is restored, if the bus may create resources.
      if (this.watch.hasLostGrant(plan, actual.Policy)) throw new AwsError('missing', 'NotFound', 'the grant is gone')
      const difference = queueDifference(plan, actual)
      const ageMs = Math.max(
        aws.serverTime() - Number(actual.CreatedTimestamp) * 1000,
        aws.clock.monotonic() - startedAt,
      )
      const isNew = plan.existing !== true && ageMs < ATTRIBUTE_LAG_MS
      if (difference === undefined || !isNew || !mayBeLagging(plan, actual)) return difference
      await sleep(aws.clock, LAG_PAUSE_MS, aws.signal)
    }
  }

  /** A changed `orderBy` or `existing` would not clash with the old resource, but strand or double its messages. */
  private async findPredecessor(plan: Plan): Promise<string | undefined> {
    const exists = async (name: string): Promise<boolean> => {
      const lookUp = plan.kind === 'queue' ? this.attributesOf(name) : this.compare({ ...plan, name })
      return (await lookUp.catch(unlessMissing)) !== undefined
    }
    const { kind, name, role, existing, replaces } = plan
    if (replaces !== undefined && (await exists(replaces)))
      return `the ${kind} ${replaces}, from before \`existing\` named it`
    if (existing === true || (kind !== 'topic' && role !== 'source')) return undefined
    const twin = toggleFifo(name)
    return (await exists(twin)) ? `${twin}, which was created ${isFifo(twin) ? 'with' : 'without'} orderBy` : undefined
  }

  private async create(plan: Plan): Promise<unknown> {
    const { aws } = this
    if (plan.kind === 'queue') return (await this.watch.restoreGrant(plan)) || this.createQueue(plan)
    if (plan.kind === 'topic') {
      const Tags = aws.settings.tags && Object.entries(aws.settings.tags).map(([Key, Value]) => ({ Key, Value }))
      const command = new CreateTopicCommand({ Name: plan.name, Attributes: topicAttributes(plan), Tags })
      return aws.persistentRequest((options) => aws.sns.send(command, options))
    }
    try {
      return await this.subscribe(plan)
    } catch (error) {
      // A fleet in a crash loop can fill a topic with subscriptions, and leave nobody running to sweep them.
      if (plan.prefix === undefined || !String(error).includes('SubscriptionLimitExceeded')) throw error
      await this.sweep(plan.topic, { queue: plan.name, prefix: plan.prefix }, 'all')
      return this.subscribe(plan)
    }
  }

  private async subscribe(plan: SubscriptionPlan): Promise<unknown> {
    const { aws } = this
    const TopicArn = await this.resolver.topicArn(plan.topic)
    const Endpoint = siblingArn(TopicArn, 'sqs', plan.name)
    const Attributes = subscriptionAttributes(plan, TopicArn)
    const command = new SubscribeCommand({ TopicArn, Protocol: 'sqs', Endpoint, Attributes })
    return aws.persistentRequest((options) => aws.sns.send(command, options))
  }

  private async createQueue(plan: QueuePlan): Promise<void> {
    const { name, deadLetterQueue, topic, lingerMs } = plan
    const Attributes = queueAttributes(plan, {
      deadLetterQueue: deadLetterQueue && (await this.queueArn(deadLetterQueue)),
      topic: topic && (await this.resolver.topicArn(topic)),
    })
    const given = this.aws.settings.tags
    const tags = lingerMs === undefined ? given : { ...given, ...ttlTag(this.aws.serverTime(), lingerMs) }
    try {
      await this.aws.persistentRequest((options) =>
        this.aws.sqs.send(new CreateQueueCommand({ QueueName: name, Attributes, tags }), options),
      )
    } catch (error) {
      // Another process has just created it with other attributes. The next inspection judges those.
      if (!isFault(error, 'invalid') || !/QueueNameExists|QueueAlreadyExists/.test(error.code)) throw error
    }
  }

  private async delete(plan: Plan): Promise<unknown> {
    const { aws, resolver } = this
    if (plan.kind === 'queue') {
      this.watch.forget(plan)
      const command = new DeleteQueueCommand({ QueueUrl: await resolver.queueUrl(plan.name) })
      return aws.persistentRequest((options) => aws.sqs.send(command, options))
    }
    if (plan.kind === 'topic') {
      const command = new DeleteTopicCommand({ TopicArn: await resolver.topicArn(plan.name) })
      return aws.persistentRequest((options) => aws.sns.send(command, options))
    }
    const command = new UnsubscribeCommand({ SubscriptionArn: await this.resolver.subscriptionArn(plan) })
    return aws.persistentRequest((options) => aws.sns.send(command, options))
  }

  private async queueArn(queue: string): Promise<string> {
    const { QueueArn } = await this.attributesOf(queue)
    if (QueueArn === undefined) throw new AwsError('missing', 'NotFound', `the queue ${queue} shows no ARN yet`)
    return QueueArn
  }

  private async attributesOf(queue: string): Promise<QueueAttributes> {
    const { aws } = this
    const QueueUrl = await this.resolver.queueUrl(queue)
    const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] })
    const { Attributes = {} } = await aws.persistentRequest((options) => aws.sqs.send(command, options))
    return Attributes
  }
}
