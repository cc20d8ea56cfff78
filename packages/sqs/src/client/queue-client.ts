import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  GetQueueAttributesCommand,
  ListQueueTagsCommand,
  ReceiveMessageCommand,
  TagQueueCommand,
} from '@aws-sdk/client-sqs'
import { sleep, type Channel, type ReceivedMessage } from '@waybill/core/transport'
import type { AwsClient, Outcomes } from './aws-client.js'
import { existingTarget } from '../topology/existing.js'
import { MAX_RETENTION_SECONDS } from '../limits.js'
import { unwrapSnsEnvelope } from '../consuming/sns-envelope.js'
import { unpack, type RawMessage } from '../wire.js'

/** Keeps a server whose long polls keep coming back empty at once from being asked in a tight loop. */
const SHORTEST_EMPTY_POLL_MS = 50

/** How many messages a queue holds. AWS lets these figures lag by about a minute. */
export interface QueueCounts {
  readonly visible: number
  readonly hidden: number
  /** The server's clock, rounded down to the second. */
  readonly serverTime: number
  readonly retentionMs: number
  readonly createdAt: number
}

/** The requests that read one queue. Those that take receipt handles take up to ten, and never reject. */
export class QueueClient {
  readonly ordered: boolean
  private readonly mayHoldWrapped: boolean
  private emptyPolls = 0

  constructor(
    readonly aws: AwsClient,
    readonly name: string,
    private readonly url: string,
    channel: Channel,
  ) {
    this.ordered = channel.ordered
    this.mayHoldWrapped = existingTarget(channel) !== undefined
  }

  read(received: RawMessage): { message: ReceivedMessage; brokerId: string } {
    const raw = this.mayHoldWrapped ? unwrapSnsEnvelope(received) : received
    return { message: unpack(raw, this.ordered), brokerId: raw.MessageId }
  }

  /** The server still hands messages to a receive that its client has dropped, and hides them for `hideSeconds`. */
  async receive(count: number, waitMs: number, hideSeconds: number): Promise<RawMessage[]> {
    const { aws } = this
    const command = new ReceiveMessageCommand({
      QueueUrl: this.url,
      MessageSystemAttributeNames: ['ApproximateReceiveCount', 'MessageGroupId', 'SentTimestamp'],
      MessageAttributeNames: ['All'],
      MaxNumberOfMessages: count,
      VisibilityTimeout: hideSeconds,
      WaitTimeSeconds: waitMs / 1000,
    })
    const askedAt = aws.clock.monotonic()
    const timeoutMs = waitMs + aws.settings.requestTimeoutMs
    const { Messages = [] } = await aws.call(command, timeoutMs)
    const earlyMs = askedAt + SHORTEST_EMPTY_POLL_MS - aws.clock.monotonic()
    this.emptyPolls = Messages.length === 0 ? this.emptyPolls + 1 : 0
    if (this.emptyPolls > 1 && earlyMs > 0) await sleep(aws.clock, earlyMs, aws.signal)
    return Messages as RawMessage[]
  }

  /** Hides messages for this long from now, be that longer or shorter than before. */
  hide(handles: readonly string[], seconds: number | ((index: number) => number)): Promise<Outcomes> {
    const Entries = handles.map((ReceiptHandle, index) => ({
      Id: String(index),
      ReceiptHandle,
      VisibilityTimeout: typeof seconds === 'number' ? seconds : seconds(index),
    }))
    const command = new ChangeMessageVisibilityBatchCommand({ QueueUrl: this.url, Entries })
    return this.aws.batch(Entries, this.aws.call(command))
  }

  delete(handles: readonly string[]): Promise<Outcomes> {
    const Entries = handles.map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle }))
    const command = new DeleteMessageBatchCommand({ QueueUrl: this.url, Entries })
    return this.aws.batch(Entries, this.aws.call(command))
  }

  async counts(): Promise<QueueCounts> {
    const { aws } = this
    const command = new GetQueueAttributesCommand({
      QueueUrl: this.url,
      AttributeNames: [
        'ApproximateNumberOfMessages',
        'ApproximateNumberOfMessagesNotVisible',
        'MessageRetentionPeriod',
        'CreatedTimestamp',
      ],
    })
    const { Attributes } = await aws.persistentRequest((options) => aws.sqs.send(command, options))
    return {
      visible: Number(Attributes?.ApproximateNumberOfMessages ?? 0),
      hidden: Number(Attributes?.ApproximateNumberOfMessagesNotVisible ?? 0),
      serverTime: Math.floor(aws.serverTime() / 1000) * 1000,
      retentionMs: Number(Attributes?.MessageRetentionPeriod ?? MAX_RETENTION_SECONDS) * 1000,
      createdAt: Number(Attributes?.CreatedTimestamp ?? 0) * 1000,
    }
  }

  async tags(): Promise<Record<string, string>> {
    const command = new ListQueueTagsCommand({ QueueUrl: this.url })
    return (await this.aws.persistentRequest((options) => this.aws.sqs.send(command, options))).Tags ?? {}
  }

  async tag(Tags: Record<string, string>): Promise<void> {
    const command = new TagQueueCommand({ QueueUrl: this.url, Tags })
    await this.aws.persistentRequest((options) => this.aws.sqs.send(command, options))
  }
}
