import { GetTopicAttributesCommand, ListTopicsCommand } from '@aws-sdk/client-sns'
import { GetQueueUrlCommand } from '@aws-sdk/client-sqs'
import type { Aws } from './client.js'
import { AwsError, isFault } from './errors.js'
import { siblingArn } from './names.js'

/** Finds queue URLs and topic ARNs. Both follow from the name and the account, so neither goes stale. */
export class Directory {
  private readonly urls = new Map<string, string>()
  private someTopicArn: string | undefined
  /** Shared by all who wait, since an account may list its topics only 30 times a second. */
  private listing: Promise<void> | undefined
  private question = (timeoutMs?: number): Promise<unknown> => this.lookUp('waybill-ping', timeoutMs)

  constructor(private readonly aws: Aws) {}

  /** Rejects as `missing` if the queue has never been seen to exist. */
  async queueUrl(name: string): Promise<string> {
    const known = this.urls.get(name)
    if (known !== undefined) return known
    const url = await this.aws.persist(() => this.lookUp(name))
    this.urls.set(name, url)
    this.question = () => this.lookUp(name)
    return url
  }

  /** For a queue that will never be asked for again. */
  forget(name: string): void {
    this.urls.delete(name)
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
    const check = (): Promise<unknown> =>
      aws.request((options) => aws.sns.send(new GetTopicAttributesCommand({ TopicArn }), options))
    await aws.persist(check)
    if (this.urls.size === 0) this.question = check
  }

  /**
   * Repeats a look-up that has worked before, so that it needs no permission of its own. "No such queue" and
   * "not allowed" are answers too, and show that the credentials are good.
   */
  async ping(timeoutMs?: number): Promise<void> {
    try {
      await this.question(timeoutMs)
    } catch (error) {
      if (!isFault(error, 'missing', 'denied')) throw error
    }
  }

  private async findSomeTopic(): Promise<void> {
    const { aws } = this
    try {
      const { Topics } = await aws.list((options) => aws.sns.send(new ListTopicsCommand(), options))
      this.someTopicArn = Topics?.[0]?.TopicArn
    } finally {
      this.listing = undefined
    }
  }

  private async lookUp(QueueName: string, timeoutMs?: number): Promise<string> {
    const { aws } = this
    const command = new GetQueueUrlCommand({ QueueName })
    const { QueueUrl } = await aws.request((options) => aws.sqs.send(command, options), timeoutMs)
    if (QueueUrl === undefined) throw new AwsError('unknown', 'Error', 'the endpoint does not answer as SQS does')
    return QueueUrl
  }
}
