import { sleep } from 'waybill/transport'
import { MAX_RETENTION_SECONDS } from '../limits.js'
import { isFifo } from '../topology/names.js'
import type { AwsClient, Outcomes, RequestOptions } from './aws-client.js'
import type { MessageSystemAttributeName, QueueAttributeName, QueueAttributes, RawMessage } from './types.js'

/** Keeps a server that answers long polls at once from being asked in a tight loop. */
const SHORTEST_EMPTY_POLL_MS = 50

/** How many messages a queue holds, and for how long. AWS lets the counts lag by about a minute. */
export interface QueueCounts {
  readonly visible: number
  readonly hidden: number
  /** The server's clock, rounded down to the second. */
  readonly serverTime: number
  readonly retentionMs: number
  readonly createdAt: number
}

/** The requests on one queue. Those that take receipt handles take up to ten, and never reject. */
export class QueueClient {
  readonly fifo: boolean
  private emptyPolls = 0

  constructor(
    readonly aws: AwsClient,
    readonly name: string,
    readonly url: string,
  ) {
    this.fifo = isFifo(name)
  }

  /**
   * SQS still hands messages to a receive that its client has dropped, and hides them for `hideSeconds`.
   * `more`: the system attributes that the caller needs beyond those of a delivery.
   */
  async receive(
    count: number,
    waitMs: number,
    hideSeconds: number,
    more: readonly MessageSystemAttributeName[] = [],
  ): Promise<RawMessage[]> {
    const { aws } = this
    const askedAt = aws.clock.monotonic()
    const { Messages = [] } = await aws.sqs(
      'ReceiveMessage',
      {
        QueueUrl: this.url,
        MessageSystemAttributeNames: ['ApproximateReceiveCount', 'MessageGroupId', 'SentTimestamp', ...more],
        MessageAttributeNames: ['All'],
        MaxNumberOfMessages: count,
        VisibilityTimeout: hideSeconds,
        WaitTimeSeconds: waitMs / 1000,
      },
      { retry: 'never', timeoutMs: waitMs + aws.settings.requestTimeoutMs },
    )
    const earlyMs = askedAt + SHORTEST_EMPTY_POLL_MS - aws.clock.monotonic()
    this.emptyPolls = Messages.length === 0 ? this.emptyPolls + 1 : 0
    if (this.emptyPolls > 1 && earlyMs > 0) await sleep(aws.clock, earlyMs, aws.signal)
    return Messages as RawMessage[]
  }

  /** Sets the visibility timeout from now, be that longer or shorter than before. Zero releases the messages. */
  hide(handles: readonly string[], seconds: number | ((index: number) => number)): Promise<Outcomes> {
    const Entries = handles.map((ReceiptHandle, index) => ({
      Id: String(index),
      ReceiptHandle,
      VisibilityTimeout: typeof seconds === 'number' ? seconds : seconds(index),
    }))
    const response = this.aws.sqs('ChangeMessageVisibilityBatch', { QueueUrl: this.url, Entries }, { retry: 'never' })
    return this.aws.outcomesOf(Entries, response)
  }

  /** A delete with a stale handle succeeds, and deletes nothing. So callers must check that the message is still hidden. */
  delete(handles: readonly string[]): Promise<Outcomes> {
    const Entries = handles.map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle }))
    const response = this.aws.sqs('DeleteMessageBatch', { QueueUrl: this.url, Entries }, { retry: 'never' })
    return this.aws.outcomesOf(Entries, response)
  }

  async attributes(AttributeNames: QueueAttributeName[], options?: RequestOptions): Promise<QueueAttributes> {
    return (await this.aws.sqs('GetQueueAttributes', { QueueUrl: this.url, AttributeNames }, options)).Attributes ?? {}
  }

  async counts(): Promise<QueueCounts> {
    const [visible, hidden] = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const
    const attributes = await this.attributes([visible, hidden, 'MessageRetentionPeriod', 'CreatedTimestamp'])
    return {
      visible: Number(attributes[visible] ?? 0),
      hidden: Number(attributes[hidden] ?? 0),
      serverTime: Math.floor(this.aws.serverTime() / 1000) * 1000,
      retentionMs: Number(attributes.MessageRetentionPeriod ?? MAX_RETENTION_SECONDS) * 1000,
      createdAt: Number(attributes.CreatedTimestamp ?? 0) * 1000,
    }
  }

  async tags(options?: RequestOptions): Promise<Record<string, string>> {
    return (await this.aws.sqs('ListQueueTags', { QueueUrl: this.url }, options)).Tags ?? {}
  }

  async tag(Tags: Record<string, string>): Promise<void> {
    await this.aws.sqs('TagQueue', { QueueUrl: this.url, Tags })
  }
}
