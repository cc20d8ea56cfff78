import { PublishBatchCommand } from '@aws-sdk/client-sns'
import { SendMessageBatchCommand } from '@aws-sdk/client-sqs'
import { Batcher, type Channel, type Message, type SendResult } from '@waybill/core/transport'
import type { AwsClient, Outcomes } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { withAttributes, liveEntry, type Entry } from './entries.js'
import { isFault, sendResultOf, type AwsError } from '../errors.js'
import { attributesOf } from '../topology/existing.js'
import { firstStep } from '../delays/steps.js'
import { inBatches, MAX_BATCH_ENTRIES, MAX_TOPIC_MESSAGE_BYTES } from '../limits.js'
import { liveName, waitName } from '../topology/names.js'
import { targetOf } from '../topology/queues.js'

const COPY_REQUESTS_IN_FLIGHT = 16

interface Copy {
  readonly entry: Entry
  readonly settle: (error: AwsError | undefined) => void
}

export class SqsSender {
  private readonly copies = new Map<string, Batcher<Copy>>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  /** The core never puts two messages of one key in a batch, so its parts can go at once and fail one by one. */
  async send(channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const { kind, name, ordered } = channel
    const { maxMessageBytes } = this.aws.settings
    const maxBytes = kind === 'event' ? Math.min(maxMessageBytes, MAX_TOPIC_MESSAGE_BYTES) : maxMessageBytes
    // SNS has no delay, so the core defers an event in each group.
    const isDelayed = ({ dueAt }: Message): boolean => dueAt !== undefined && kind === 'command'
    const labels = attributesOf(channel)
    const entries = batch
      .filter((message) => !isDelayed(message))
      .map((it) => withAttributes(liveEntry(it, ordered, maxBytes), it, labels))
    const parts = inBatches(entries, maxBytes, ({ bytes }) => bytes)
    const now = this.aws.clock.now()
    const wait = (message: Message): Promise<AwsError | undefined> =>
      this.defer(name, message, (message.dueAt ?? now) - now).then(
        () => undefined,
        (error: unknown) => error as AwsError,
      )
    const [sent, delayed] = await Promise.all([
      Promise.all(parts.map((part) => this.submit(kind, targetOf(channel), part))),
      Promise.all(batch.filter(isDelayed).map(wait)),
    ])
    const live = sent.flat()
    return batch.map((message) => sendResultOf((isDelayed(message) ? delayed : live).shift()))
  }

  /** Stores a message in the queues of the subscription with this name, to show in about `delayMs`. */
  defer(stem: string, message: Message, delayMs: number): Promise<void> {
    const { to, seconds } = firstStep(delayMs)
    const entry = { ...liveEntry(message, false, this.aws.settings.maxMessageBytes), delaySeconds: seconds }
    return this.store(to === 'live' ? liveName(stem, false) : waitName(stem), entry)
  }

  /** Stores a retry, a dead letter or a redrive in a queue, in one request with others that come at the same time. */
  store(queue: string, entry: Entry): Promise<void> {
    return new Promise((resolve, reject) => {
      this.batcherOf(queue).add({ entry, settle: (error) => (error === undefined ? resolve() : reject(error)) })
    })
  }

  private batcherOf(queue: string): Batcher<Copy> {
    const batcher =
      this.copies.get(queue) ??
      new Batcher<Copy>(
        { messages: MAX_BATCH_ENTRIES, bytes: this.aws.settings.maxMessageBytes, inFlight: COPY_REQUESTS_IN_FLIGHT },
        ({ entry }) => entry.bytes,
        async (copies) => {
          const entries = copies.map(({ entry }) => entry)
          const outcomes = await this.submit('command', queue, entries)
          copies.forEach(({ settle }, index) => settle(outcomes[index]))
        },
      )
    this.copies.set(queue, batcher)
    return batcher
  }

  /** Never rejects. */
  private async submit(kind: Channel['kind'], name: string, entries: readonly Entry[]): Promise<Outcomes> {
    const request = kind === 'event' ? this.publish(name, entries) : this.enqueue(name, entries)
    const outcomes = await request.catch((error: unknown) => entries.map(() => error as AwsError))
    // AWS refuses a whole request for some faults of one entry. Alone, each gets its own verdict.
    const refusedWhole = entries.length > 1 && isFault(outcomes[0], 'invalid') && outcomes[0] === outcomes[1]
    if (!refusedWhole) return outcomes
    return (await Promise.all(entries.map((entry) => this.submit(kind, name, [entry])))).flat()
  }

  private async enqueue(queue: string, entries: readonly Entry[]): Promise<Outcomes> {
    const command = new SendMessageBatchCommand({
      QueueUrl: await this.resolver.queueUrl(queue),
      Entries: entries.map((entry, index) => ({
        Id: String(index),
        MessageBody: entry.text,
        DelaySeconds: entry.delaySeconds,
        MessageAttributes: entry.attributes,
        MessageDeduplicationId: entry.deduplicationId,
        MessageGroupId: entry.group,
      })),
    })
    return this.aws.batch(entries, this.aws.call(command))
  }

  private async publish(topic: string, entries: readonly Entry[]): Promise<Outcomes> {
    const command = new PublishBatchCommand({
      TopicArn: await this.resolver.topicArn(topic),
      PublishBatchRequestEntries: entries.map((entry, index) => ({
        Id: String(index),
        Message: entry.text,
        MessageAttributes: entry.attributes,
        MessageGroupId: entry.group,
        MessageDeduplicationId: entry.deduplicationId,
      })),
    })
    return this.aws.batch(
      entries,
      this.aws.request((options) => this.aws.sns.send(command, options)),
    )
  }
}
