import { Batcher, type Channel, type Message, type SendResult } from 'waybill/transport'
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

/** Sends the core's batches, and stores the copies that retries, delays and dead letters need. */
export class SqsSender {
  /** By the name of the queue. */
  private readonly batchers = new Map<string, Batcher<Entry, AwsError | undefined>>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  /** The core never puts two messages of one key in a batch, so its parts can go at once and fail one by one. */
  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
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
          .map((it) => this.defer(name, it, (it.dueAt ?? now) - now).catch((error: unknown) => error as AwsError)),
      ),
    ])
    const live = sent.flat()
    return batch.map((message) => sendResultOf((isDelayed(message) ? delayed : live).shift()))
  }

  /** Stores a message in the queues of the subscription named `stem`, to show in about `delayMs`. */
  defer(stem: string, message: Message, delayMs: number): Promise<undefined> {
    const { action, seconds } = firstStep(delayMs)
    const entry = { ...pack(message, this.aws.settings.maxMessageBytes), delaySeconds: seconds }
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
