import { GetTopicAttributesCommand, ListSubscriptionsByTopicCommand, ListTopicsCommand } from '@aws-sdk/client-sns'
import { GetQueueUrlCommand } from '@aws-sdk/client-sqs'
import type { AwsClient } from './aws-client.js'
import { AwsError, isFault, isThrottled } from '../errors.js'
import { siblingArn } from '../topology/names.js'
import type { SubscriptionPlan } from '../topology/plan.js'

/** Each ping is billed, so one that was answered stands for this share of `requestTimeoutMs`. */
const PING_SHARE = 1 / 2

/** Finds queue URLs and ARNs. Those of queues and topics follow from the name and the account, so they do not go stale. */
export class Resolver {
  private readonly urls = new Map<string, string>()
  private readonly subscriptionArns = new Map<string, string>()
  private someTopicArn: string | undefined
  /** Shared by all who wait, since an account may list its topics only 30 times a second. */
  private listing: Promise<void> | undefined
  private pingedQueue = 'waybill-ping'
  private nextPingAt = -Infinity

  constructor(private readonly aws: AwsClient) {}

  /** Rejects as `missing` if the queue has never been seen to exist. */
  async queueUrl(name: string): Promise<string> {
    const known = this.urls.get(name)
    if (known !== undefined) return known
    const url = await this.aws.persistentRequest((options) => this.lookUp(name, options))
    this.urls.set(name, url)
    this.pingedQueue = name
    return url
  }

  /** For a queue that will never be asked for again. */
  forget(name: string): void {
    this.urls.delete(name)
    this.subscriptionArns.delete(name)
  }

  /** SNS has no look-up by name, short of creating the topic. But any topic's ARN tells the account. */
  async topicArn(name: string): Promise<string> {
    // An empty list that was asked for before this call may predate the topic, so it is asked for once more.
    if (this.someTopicArn === undefined) await this.listing
    if (this.someTopicArn === undefined) await (this.listing ??= this.findSomeTopic())
    if (this.someTopicArn === undefined) throw new AwsError('missing', 'NotFound', `the topic ${name} does not exist`)
    return siblingArn(this.someTopicArn, 'sns', name)
  }

  /** Rejects as `missing` unless the topic exists now. */
  async checkTopic(name: string): Promise<void> {
    const { aws } = this
    const TopicArn = await this.topicArn(name)
    await aws.persistentRequest((options) => aws.sns.send(new GetTopicAttributesCommand({ TopicArn }), options))
  }

  /** Rejects as `missing` unless the queue is subscribed now. `how`: whether each page is asked for only once. */
  async subscriptionArn(
    { name, topic }: SubscriptionPlan,
    how: 'request' | 'persistentRequest' = 'persistentRequest',
  ): Promise<string> {
    const { aws } = this
    const TopicArn = await this.topicArn(topic)
    const queueArn = siblingArn(TopicArn, 'sqs', name)
    let NextToken: string | undefined
    do {
      const command = new ListSubscriptionsByTopicCommand({ TopicArn, NextToken })
      const page = await aws[how]((options) => aws.sns.send(command, options))
      // One that is pending or deleted has a word in place of its ARN.
      const found = page.Subscriptions?.find((it) => it.Endpoint === queueArn && it.SubscriptionArn?.startsWith('arn:'))
      if (found?.SubscriptionArn !== undefined) {
        this.subscriptionArns.set(name, found.SubscriptionArn)
        return found.SubscriptionArn
      }
      NextToken = page.NextToken
    } while (NextToken)
    throw new AwsError('missing', 'NotFound', `${name} is not subscribed to ${topic}`)
  }

  /** The subscription may since have been deleted. */
  lastSubscriptionArn({ name }: SubscriptionPlan): string | undefined {
    return this.subscriptionArns.get(name)
  }

  /**
   * Looks up a queue, if possible one that was found before, so that it needs no permission of its own. "No such queue",
   * "not allowed" and "too many requests" are answers too. It never asks SNS, whose small quota the account shares.
   */
  async ping(timeoutMs?: number): Promise<void> {
    const { clock, settings } = this.aws
    if (clock.monotonic() < this.nextPingAt) return
    try {
      await this.aws.request((options) => this.lookUp(this.pingedQueue, options), timeoutMs)
    } catch (error) {
      if (!isFault(error, 'missing', 'denied') && !isThrottled(error)) throw error
    }
    this.nextPingAt = clock.monotonic() + PING_SHARE * settings.requestTimeoutMs
  }

  private async findSomeTopic(): Promise<void> {
    const { aws } = this
    try {
      const { Topics } = await aws.persistentRequest((options) => aws.sns.send(new ListTopicsCommand(), options))
      this.someTopicArn = Topics?.[0]?.TopicArn
    } finally {
      this.listing = undefined
    }
  }

  private async lookUp(QueueName: string, options: { abortSignal: AbortSignal }): Promise<string> {
    const { QueueUrl } = await this.aws.sqs.send(new GetQueueUrlCommand({ QueueName }), options)
    if (QueueUrl === undefined) throw new AwsError('unknown', 'Error', 'the endpoint does not answer as SQS does')
    return QueueUrl
  }
}
