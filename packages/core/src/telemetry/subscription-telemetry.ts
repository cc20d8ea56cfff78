import type { Attributes, Counter } from '@opentelemetry/api'
import { keepsDeadLetters, type Subscription } from '../contracts/channel.js'
import {
  DEAD_LETTER_REASONS,
  type DeadLetterReason,
  type Message,
  type ReceivedMessage,
} from '../transport/spi/message.js'
import { subscriptionAttributes } from './attributes.js'
import { Operation, templateOf, type OperationTemplate } from './operation.js'
import { RecentMaximum } from './recent-maximum.js'
import type { TelemetryContext } from './telemetry-context.js'

/** As long as the usual time between two collections, so that none misses a delivery. */
const AGE_PERIOD_MS = 60_000

/** The reasons for which the core itself stores a dead letter. */
const REASONS = DEAD_LETTER_REASONS.filter((reason) => reason !== 'moved-by-broker')

/** Records what one subscription receives. */
export class SubscriptionTelemetry {
  readonly attributes: Attributes
  private readonly process: OperationTemplate
  private readonly batch: OperationTemplate
  private readonly park: OperationTemplate
  private readonly deadLetters: Counter | undefined
  private readonly ages = new RecentMaximum(AGE_PERIOD_MS)

  constructor(
    subscription: Subscription,
    private readonly context: TelemetryContext,
  ) {
    const { tracer, instruments, bus, clock } = context
    const attributes = (this.attributes = subscriptionAttributes(bus, subscription))
    const shared = { tracer, clock, duration: instruments?.processDuration, attributes }
    this.process = templateOf('process', subscription.channel.contract, shared)
    this.batch = templateOf('batch', subscription.channel.contract, { ...shared, duration: undefined })
    this.park = templateOf('park', subscription.channel.contract, { ...shared, duration: undefined })
    this.deadLetters = keepsDeadLetters(subscription) ? instruments?.deadLetters : instruments?.dropped
    // `increase()` does not see a series' first step, unless it was scraped at 0.
    instruments?.consumed.add(0, this.process.attributes)
    instruments?.duplicates.add(0, attributes)
    instruments?.retries.add(0, attributes)
    if (subscription.channel.types !== undefined) instruments?.skipped.add(0, attributes)
    for (const reason of REASONS) this.deadLetters?.add(0, { ...attributes, 'waybill.reason': reason })
  }

  /** The longest that a message delivered lately had waited. */
  get deliveryAgeMs(): number | undefined {
    return this.ages.read(this.context.clock.monotonic())
  }

  /** A delay or a backoff is not time spent waiting for a worker, so the age counts from the due time. */
  received({ sentAt, dueAt = sentAt }: ReceivedMessage): void {
    const { instruments, clock } = this.context
    if (instruments === undefined) return
    instruments.consumed.add(1, this.process.attributes)
    if (dueAt !== undefined) this.ages.add(Math.max(0, clock.now() - dueAt), clock.monotonic())
  }

  processing(message: Message, attempt: number): Operation {
    const operation = Operation.ofMessage(this.process, message)
    operation.setAttribute('waybill.attempt', attempt)
    return operation
  }

  batching(runs: readonly (Operation | undefined)[]): Operation {
    this.context.instruments?.batchSize.record(runs.length, this.attributes)
    return Operation.ofBatch(this.batch, runs)
  }

  parking(message: Message): Operation {
    return Operation.ofMessage(this.park, message)
  }

  skipped(): void {
    this.context.instruments?.skipped.add(1, this.attributes)
  }

  duplicate(): void {
    this.context.instruments?.duplicates.add(1, this.attributes)
  }

  retrying(): void {
    this.context.instruments?.retries.add(1, this.attributes)
  }

  deadLettered(reason: DeadLetterReason): void {
    this.deadLetters?.add(1, { ...this.attributes, 'waybill.reason': reason })
  }
}
