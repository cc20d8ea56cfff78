import type { Attributes, Counter } from '@opentelemetry/api'
import { keepsCopies, type Subscription } from '../contracts/channel.js'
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

/** Those that the core gives. */
const REASONS = DEAD_LETTER_REASONS.filter((reason) => reason !== 'moved-by-broker')

/** Records what one subscription receives. */
export class SubscriptionTelemetry {
  readonly attributes: Attributes
  private readonly process: OperationTemplate
  private readonly givenUp: Counter | undefined
  private readonly ages = new RecentMaximum(AGE_PERIOD_MS)

  constructor(
    subscription: Subscription,
    private readonly tools: TelemetryContext,
  ) {
    const { tracer, instruments, bus, clock } = tools
    const attributes = (this.attributes = subscriptionAttributes(bus, subscription))
    const shared = { tracer, clock, duration: instruments?.processDuration, attributes }
    this.process = templateOf('process', subscription.channel.contract, shared)
    this.givenUp = keepsCopies(subscription) ? instruments?.deadLetters : instruments?.dropped
    // `increase()` does not see a series' first step, unless it was scraped at 0.
    instruments?.consumed.add(0, this.process.attributes)
    instruments?.duplicates.add(0, attributes)
    instruments?.retries.add(0, attributes)
    for (const reason of REASONS) this.givenUp?.add(0, { ...attributes, 'waybill.reason': reason })
  }

  /** The longest that a message delivered lately had waited. */
  get deliveryAgeMs(): number | undefined {
    return this.ages.read(this.tools.clock.monotonic())
  }

  /** A delay or a backoff is no wait for a worker, so the age counts from its end. */
  received({ sentAt, dueAt = sentAt }: ReceivedMessage): void {
    const { instruments, clock } = this.tools
    if (instruments === undefined) return
    instruments.consumed.add(1, this.process.attributes)
    if (dueAt !== undefined) this.ages.add(Math.max(0, clock.now() - dueAt), clock.monotonic())
  }

  processing(message: Message, attempt: number): Operation {
    const operation = Operation.ofMessage(this.process, message)
    operation.setAttribute('waybill.attempt', attempt)
    return operation
  }

  duplicate(): void {
    this.tools.instruments?.duplicates.add(1, this.attributes)
  }

  retrying(): void {
    this.tools.instruments?.retries.add(1, this.attributes)
  }

  gaveUp(reason: DeadLetterReason): void {
    this.givenUp?.add(1, { ...this.attributes, 'waybill.reason': reason })
  }
}
