import type { Attributes } from '@opentelemetry/api'
import type { Channel } from '../contracts/channel.js'
import type { ErrorCode } from '../support/errors.js'
import type { Message } from '../transport/spi/message.js'
import { channelAttributes } from './attributes.js'
import type { Instruments } from './instruments.js'
import { Operation, templateOf, type OperationTemplate } from './operation.js'
import type { TelemetryContext } from './telemetry-context.js'

/** Records what is sent to one channel. */
export class ChannelTelemetry {
  private readonly instruments: Instruments | undefined
  private readonly attributes: Attributes
  private readonly direct: OperationTemplate
  private readonly create: OperationTemplate
  private readonly relay: OperationTemplate
  private readonly request: OperationTemplate

  constructor(channel: Channel, { tracer, instruments, bus, clock }: TelemetryContext) {
    this.instruments = instruments
    this.attributes = channelAttributes(bus, channel)
    const shared = { tracer, clock, duration: instruments?.operationDuration, attributes: this.attributes }
    this.direct = templateOf(channel.kind === 'command' ? 'send' : 'publish', channel.contract, shared)
    this.create = templateOf('create', channel.contract, shared)
    this.relay = templateOf('relay', channel.contract, shared)
    this.request = templateOf('request', channel.contract, shared)
    // `increase()` does not see a series' first step, unless it was scraped at 0.
    instruments?.sent.add(0, this.direct.attributes)
    instruments?.sendRetries.add(0, this.attributes)
    instruments?.sendDuplicates.add(0, this.attributes)
  }

  /** `cause` is the run of the handler that is sending. */
  sending(toOutbox: boolean, cause: Operation | undefined): Operation {
    return Operation.ofCaller(toOutbox ? this.create : this.direct, cause)
  }

  requesting(cause: Operation | undefined): Operation {
    return Operation.ofCaller(this.request, cause)
  }

  relaying(message: Message): Operation {
    return Operation.ofMessage(this.relay, message)
  }

  stored(duplicate: boolean): void {
    this.instruments?.sent.add(1, this.direct.attributes)
    if (duplicate) this.instruments?.sendDuplicates.add(1, this.attributes)
  }

  failed(code: ErrorCode): void {
    this.instruments?.sent.add(1, { ...this.direct.attributes, 'error.type': code })
  }

  retrying(messages: number): void {
    this.instruments?.sendRetries.add(messages, this.attributes)
  }
}
