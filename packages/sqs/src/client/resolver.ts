import { AwsError, isFault, isThrottled } from '../errors.js'
import { addressOf, namesAccount } from '../topology/addresses.js'
import { siblingArn } from '../topology/names.js'
import type { AwsClient, RequestOptions } from './aws-client.js'
import { QueueClient } from './queue-client.js'

/** Each ping is billed, so none is made for this share of `requestTimeoutMs` after one was answered. */
const PING_SHARE = 1 / 2

/**
 * Resolves names, and the addresses of existing resources, to URLs and ARNs. Those of queues and topics follow from name
 * and account, so they never go stale.
 */
export class Resolver {
  private readonly urls = new Map<string, string>()
  /** By the name of the subscribed queue. A subscription may have been deleted since it was found. */
  readonly subscriptionArns = new Map<string, string>()
  private someTopicArn: string | undefined
  /** Shared by all callers, since an account may list its topics only 30 times a second. */
  private listing: Promise<void> | undefined
  private pingedQueue = 'waybill-ping'
  private nextPingAt = -Infinity

  constructor(private readonly aws: AwsClient) {}

  /** Rejects as `missing` if the queue has never been seen to exist. */
  async queue(name: string): Promise<QueueClient> {
    let url = this.urls.get(name)
    if (url === undefined) {
      url = await this.lookUp(name)
      this.urls.set(name, url)
      this.pingedQueue = name
    }
    return new QueueClient(this.aws, name, url)
  }

  /** For a queue that will never be asked for again. */
  forget(name: string): void {
    this.urls.delete(name)
    this.subscriptionArns.delete(name)
  }

  /** SNS has no look-up by name, short of creating the topic. But any topic's ARN tells the account. */
  async topicArn(name: string): Promise<string> {
    if (namesAccount(name)) return name
    // A listing that began before this call may predate the topic, so an empty one is followed by another.
    if (this.someTopicArn === undefined) await this.listing
    if (this.someTopicArn === undefined) await (this.listing ??= this.findSomeTopic())
    if (this.someTopicArn === undefined) throw new AwsError('missing', 'NotFound', `the topic ${name} does not exist`)
    return siblingArn(this.someTopicArn, 'sns', name)
  }

  /** Rejects as `missing` if the queue does not exist. */
  async queueArn(name: string): Promise<string> {
    const { QueueArn } = await (await this.queue(name)).attributes(['QueueArn'])
    if (QueueArn === undefined) throw new AwsError('missing', 'NotFound', `the queue ${name} shows no ARN yet`)
    return QueueArn
  }

  /** The ARN by which a topic knows a queue. It takes a request only if the two may be in different accounts. */
  async endpointOf({ name, topic }: Record<'name' | 'topic', string>): Promise<string> {
    if (namesAccount(name) || namesAccount(topic)) return this.queueArn(name)
    return siblingArn(await this.topicArn(topic), 'sqs', addressOf(name).name)
  }

  /** Rejects as `missing` unless the queue `name` is subscribed to the topic now. */
  async subscriptionArn({ name, topic }: Record<'name' | 'topic', string>, options?: RequestOptions): Promise<string> {
    const TopicArn = await this.topicArn(topic)
    const queueArn = await this.endpointOf({ name, topic })
    let NextToken: string | undefined
    do {
      const page = await this.aws.sns('ListSubscriptionsByTopic', { TopicArn, NextToken }, options)
      // A pending or deleted subscription has a word in place of its ARN.
      const found = page.Subscriptions?.find((it) => it.Endpoint === queueArn && it.SubscriptionArn?.startsWith('arn:'))
      if (found?.SubscriptionArn !== undefined) {
        this.subscriptionArns.set(name, found.SubscriptionArn)
        return found.SubscriptionArn
      }
      NextToken = page.NextToken
    } while (NextToken)
    throw new AwsError('missing', 'NotFound', `${name} is not subscribed to ${topic}`)
  }

  /**
   * Looks up a queue, if possible one that was found before, so that the ping needs no permission of its own. "No such
   * queue", "not allowed" and "too many requests" are answers too. It never asks SNS, whose quota is small.
   */
  async ping(timeoutMs?: number): Promise<void> {
    const { clock, settings } = this.aws
    if (clock.monotonic() < this.nextPingAt) return
    await this.lookUp(this.pingedQueue, { retry: 'never', timeoutMs }).catch((error: unknown) => {
      if (!isFault(error, 'missing', 'denied') && !isThrottled(error)) throw error
    })
    this.nextPingAt = clock.monotonic() + PING_SHARE * settings.requestTimeoutMs
  }

  private async findSomeTopic(): Promise<void> {
    try {
      this.someTopicArn = (await this.aws.sns('ListTopics', {})).Topics?.[0]?.TopicArn
    } finally {
      this.listing = undefined
    }
  }

  private async lookUp(queue: string, options?: RequestOptions): Promise<string> {
    const { name: QueueName, account: QueueOwnerAWSAccountId } = addressOf(queue)
    const { QueueUrl } = await this.aws.sqs('GetQueueUrl', { QueueName, QueueOwnerAWSAccountId }, options)
    if (QueueUrl === undefined) throw new AwsError('unknown', 'Error', 'the endpoint does not answer as SQS does')
    return QueueUrl
  }
}
