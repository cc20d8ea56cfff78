import { Batcher, type Channel, type Message, type SendResult, type Subscription } from 'waybill/transport'
import type { AwsClient, Outcomes } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { firstStep } from '../delays/steps.js'
import { isFault, sendResultOf, type AwsError } from '../errors.js'
import { inBatches, MAX_BATCH_ENTRIES, MAX_TOPIC_MESSAGE_BYTES } from '../limits.js'
import { attributesOf } from '../topology/existing.js'
import { liveName, waitName } from '../topology/names.js'
import { targetOf } from '../topology/queues.js'
import { pack } from '../wire.js'
import { liveEntry, withAttributes, type Entry } from './entries.js'

const COPY_REQUESTS_IN_FLIGHT = 16
/** Each start of an asker makes a new reply queue, so only the URLs of the most recent ones are kept. */
const REPLY_QUEUES_REMEMBERED = 1024

/** Sends the core's batches, and stores the copies that retries, delays and dead letters need. */
export class SqsSender {
  /** By the name of the queue. */
  private readonly batchers = new Map<string, Batcher<Entry, AwsError | undefined>>()
  /** The least recently used comes first. */
  private readonly replyQueues = new Set<string>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  /** The core never puts two messages of one key in a batch, so its parts can go at once and fail one by one. */
  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    if (channel.addressed === true) return this.reply(channel, batch)
    const { kind, name } = channel
    const { maxMessageBytes } = this.aws.settings
    const maxBytes = kind === 'event' ? Math.min(maxMessageBytes, MAX_TOPIC_MESSAGE_BYTES) : maxMessageBytes
    // SNS has no delay, so the core defers a delayed event in each group when it arrives.
    const isDelayed = ({ dueAt }: Message): boolean => dueAt !== undefined && kind === 'command'
    const attributes = attributesOf(channel)
    const entries = batch
      .filter((message) => !isDelayed(message))
      .map((message) => withAttributes(liveEntry(message, channel, maxBytes), message, attributes))
    const parts = inBatches(entries, maxBytes, ({ bytes }) => bytes)
    const now = this.aws.clock.now()
    const [sent, delayed] = await Promise.all([
      Promise.all(parts.map((part) => this.submit(kind, targetOf(channel), part))),
      Promise.all(
        batch
          .filter(isDelayed)
          .map((it) =>
            this.defer({ name, channel }, it, (it.dueAt ?? now) - now).catch((error: unknown) => error as AwsError),
          ),
      ),
    ])
    const live = sent.flat()
    return batch.map((message) => sendResultOf((isDelayed(message) ? delayed : live).shift()))
  }

  /** Stores a message in a subscription's queues, to show in about `delayMs`. */
  defer(
    { name: stem, channel }: Pick<Subscription, 'name' | 'channel'>,
    message: Message,
    delayMs: number,
  ): Promise<undefined> {
    const { action, seconds } = firstStep(delayMs)
    const entry = { ...pack(message, channel, this.aws.settings.maxMessageBytes), delaySeconds: seconds }
    return this.store(action === 'live' ? liveName(stem, false) : waitName(stem), entry)
  }

  /** Stores a retry, a dead letter or a redrive in a queue, in one request with others that come at the same time. */
  async store(queue: string, entry: Entry): Promise<undefined> {
    const batcher =
      this.batchers.get(queue) ??
      new Batcher<Entry, AwsError | undefined>((entries) => this.submit('command', queue, entries), {
        messages: MAX_BATCH_ENTRIES,
        bytes: this.aws.settings.maxMessageBytes,
        inFlight: COPY_REQUESTS_IN_FLIGHT,
        sizeOf: ({ bytes }) => bytes,
      })
    this.batchers.set(queue, batcher)
    const error = await batcher.request(entry)
    if (error !== undefined) throw error
  }

  /** Sends each reply to its asker's own queue. One whose queue has gone has nobody left to reach, and counts as stored. */
  private async reply(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const { maxMessageBytes } = this.aws.settings
    const byQueue = new Map<string, (Entry & { readonly index: number })[]>()
    batch.forEach((message, index) => {
      const { onlyGroup: queue } = message
      if (queue === undefined) return
      byQueue.set(queue, [...(byQueue.get(queue) ?? []), { ...pack(message, channel, maxMessageBytes), index }])
    })
    const outcomes: Outcomes = batch.map(() => undefined)
    const requests = [...byQueue].flatMap(([queue, entries]) =>
      inBatches(entries, maxMessageBytes, ({ bytes }) => bytes).map(async (part) => {
        const errors = await this.submit('command', queue, part)
        this.rememberReplyQueue(queue)
        part.forEach(({ index }, at) => (outcomes[index] = isFault(errors[at], 'missing') ? undefined : errors[at]))
      }),
    )
    await Promise.all(requests)
    return outcomes.map(sendResultOf)
  }

  private rememberReplyQueue(queue: string): void {
    this.replyQueues.delete(queue)
    const [oldest = queue] = this.replyQueues.add(queue)
    if (this.replyQueues.size <= REPLY_QUEUES_REMEMBERED) return
    this.replyQueues.delete(oldest)
    this.resolver.forget(oldest)
  }

  /** Never rejects. */
  private async submit(kind: Channel['kind'], name: string, entries: readonly Entry[]): Promise<Outcomes> {
    const request = kind === 'event' ? this.publish(name, entries) : this.enqueue(name, entries)
    const outcomes = await request.catch((error: unknown) => entries.map(() => error as AwsError))
    // AWS refuses a whole request for some faults of one entry. Sent alone, each entry gets its own outcome.
    const refusedWhole = entries.length > 1 && isFault(outcomes[0], 'invalid') && outcomes[0] === outcomes[1]
    if (!refusedWhole) return outcomes
    return (await Promise.all(entries.map((entry) => this.submit(kind, name, [entry])))).flat()
  }

  private async enqueue(queue: string, entries: readonly Entry[]): Promise<Outcomes> {
    const { url: QueueUrl } = await this.resolver.queue(queue)
    const Entries = entries.map((entry, index) => ({
      Id: String(index),
      MessageBody: entry.text,
      DelaySeconds: entry.delaySeconds,
      MessageAttributes: entry.attributes,
      MessageDeduplicationId: entry.deduplicationId,
      MessageGroupId: entry.groupId,
    }))
    return this.aws.outcomesOf(entries, this.aws.sqs('SendMessageBatch', { QueueUrl, Entries }, { retry: 'never' }))
  }

  private async publish(topic: string, entries: readonly Entry[]): Promise<Outcomes> {
    const TopicArn = await this.resolver.topicArn(topic)
    const PublishBatchRequestEntries = entries.map((entry, index) => ({
      Id: String(index),
      Message: entry.text,
      MessageAttributes: entry.attributes,
      MessageDeduplicationId: entry.deduplicationId,
      MessageGroupId: entry.groupId,
    }))
    const response = this.aws.sns('PublishBatch', { TopicArn, PublishBatchRequestEntries }, { retry: 'never' })
    return this.aws.outcomesOf(entries, response)
  }
}
