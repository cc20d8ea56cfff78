import { context, ROOT_CONTEXT, SpanKind, trace } from '@opentelemetry/api'
import type { Attributes, Context, Histogram, Span, Tracer } from '@opentelemetry/api'
import type { Clock } from '../support/clock.js'
import type { Message } from '../transport/spi/message.js'
import { extract, inject } from './carrier.js'
import { errorTypeOf, markFailed } from './failure.js'
import { safely } from './scope.js'

/** A foreign message's id can be of any length. */
const LONGEST_ID = 255

/** What all operations of one sort on one channel or subscription share. */
export interface OperationTemplate {
  readonly name: string
  readonly kind: SpanKind
  readonly attributes: Attributes
  readonly tracer: Tracer | undefined
  readonly duration: Histogram | undefined
  readonly clock: Clock
}

/** One send, forward or run: its span if tracing is on, and its duration if metrics are. */
export class Operation {
  private readonly startedAt: number
  private span: Span | undefined
  private context: Context | undefined

  private constructor(private readonly template: OperationTemplate) {
    this.startedAt = template.clock.monotonic()
  }

  /** A child of the active span, or of `cause` where a handler's callback has lost the active context. */
  static ofCaller(template: OperationTemplate, cause: Operation | undefined): Operation {
    const operation = new Operation(template)
    const active = context.active()
    operation.open(() => (trace.getSpan(active) === undefined ? (cause?.context ?? active) : active))
    return operation
  }

  /** A child of the span that made the message, and also linked to it, as the conventions ask. */
  static ofMessage(template: OperationTemplate, message: Message): Operation {
    const operation = new Operation(template)
    operation.open(() => extract(message.headers), true)
    operation.describe(message)
    return operation
  }

  /** One call of a batch handler: the root of a trace, linked to the run of each of its messages. */
  static ofBatch(template: OperationTemplate, runs: readonly (Operation | undefined)[]): Operation {
    const operation = new Operation(template)
    operation.open(() => ROOT_CONTEXT)
    const links = runs.flatMap((run) => (run?.span === undefined ? [] : { context: run.span.spanContext() }))
    safely(() => operation.span?.setAttribute('messaging.batch.message_count', runs.length).addLinks(links))
    return operation
  }

  describe({ id, type, correlationId = id, body }: Message): void {
    if (type !== this.template.attributes['messaging.destination.name']) {
      this.setAttribute('waybill.message.type', type.slice(0, LONGEST_ID))
    }
    this.span?.setAttributes({
      'messaging.message.id': id.slice(0, LONGEST_ID),
      'messaging.message.conversation_id': correlationId.slice(0, LONGEST_ID),
      'messaging.message.body.size': body.length,
    })
  }

  setAttribute(name: `waybill.${string}`, value: string | number): void {
    this.span?.setAttribute(name, value)
  }

  /** Makes the span the active one for `work`. */
  within<T>(work: () => T): T {
    return this.context === undefined ? work() : context.with(this.context, work)
  }

  /** The message with this span's context in its headers. A trace that they already name is kept, and linked to. */
  withTraceHeaders(message: Message): Message {
    const { span, context: own } = this
    if (span === undefined || own === undefined) return message
    const traced = safely(() => {
      const given = trace.getSpanContext(extract(message.headers))
      if (given === undefined) return { ...message, headers: inject(own, message.headers) }
      span.addLink({ context: given })
      return message
    })
    return traced ?? message
  }

  succeed(): void {
    this.end(this.template.attributes)
  }

  fail(error: unknown, type = errorTypeOf(error)): void {
    safely(() => this.span && markFailed(this.span, type, error))
    this.end({ ...this.template.attributes, 'error.type': type })
  }

  private open(parentOf: () => Context, linked = false): void {
    const { tracer, name, kind, attributes } = this.template
    if (tracer === undefined) return
    safely(() => {
      const parent = parentOf()
      const creator = linked ? trace.getSpanContext(parent) : undefined
      this.span = tracer.startSpan(name, { kind, attributes, links: creator && [{ context: creator }] }, parent)
      this.context = trace.setSpan(parent, this.span)
    })
  }

  private end(attributes: Attributes): void {
    const { duration, clock } = this.template
    duration?.record((clock.monotonic() - this.startedAt) / 1000, attributes, this.context)
    safely(() => this.span?.end())
  }
}

const KINDS = {
  /** Straight to the broker. */
  send: { type: 'send', kind: SpanKind.PRODUCER },
  publish: { type: 'send', kind: SpanKind.PRODUCER },
  /** Into the outbox. */
  create: { type: 'create', kind: SpanKind.PRODUCER },
  /** From the outbox to the broker. The message keeps the context of its `create`, which makes this a client's span. */
  relay: { type: 'send', kind: SpanKind.CLIENT },
  /** From the call until the reply. */
  request: { type: 'send', kind: SpanKind.CLIENT },
  process: { type: 'process', kind: SpanKind.CONSUMER },
  /** One call of a batch handler. */
  batch: { type: 'process', kind: SpanKind.INTERNAL },
  /** Into the store, behind a dead letter of its key. */
  park: { type: 'settle', kind: SpanKind.CONSUMER },
} as const

export function templateOf(
  operation: keyof typeof KINDS,
  contract: string,
  { attributes, ...shared }: Omit<OperationTemplate, 'name' | 'kind'>,
): OperationTemplate {
  const { type, kind } = KINDS[operation]
  const own = { 'messaging.operation.name': operation, 'messaging.operation.type': type }
  return { ...shared, name: `${operation} ${contract}`, kind, attributes: { ...attributes, ...own } }
}
