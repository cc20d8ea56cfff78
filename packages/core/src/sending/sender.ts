import type { Subscription } from '../contracts/channel.js'
import { checkKind } from '../contracts/check-kind.js'
import type { Contract } from '../contracts/contract.js'
import type { Link } from '../routing/link.js'
import { checkChannel, checkDelay } from '../routing/refusals.js'
import type { Route, Router } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import type { OutboxSend } from '../storage/outbox.js'
import { lifetime } from '../support/async.js'
import { SendError, WaybillError } from '../support/errors.js'
import type { ChannelTelemetry } from '../telemetry/channel-telemetry.js'
import type { Operation } from '../telemetry/operation.js'
import type { Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import { BatchSender, type ChannelSender } from './batch-sender.js'
import { parseSendOptions } from './envelope.js'
import { unsendable } from './errors.js'
import type { Outbox } from './outbox.js'
import { bytesOf, snapshotOf } from './payload.js'
import { SendPipeline } from './pipeline.js'
import { SendBuffer, type SendBufferLimits } from './send-buffer.js'
import type { Origin, Question, Receipt, SendMiddleware, SendOptions } from './types.js'

export interface SenderSettings {
  readonly sendBuffer: SendBufferLimits
  readonly sendMiddleware: readonly SendMiddleware[]
  /** The bus's own groups, which must exist before it publishes their event. Default: none. */
  readonly groups?: readonly Subscription[]
}

/** Makes the sender of a route out of one for each of its brokers. */
export interface ChannelSenders {
  senderFor(route: Route, on: (link: Link) => BatchSender): ChannelSender
}

/** Takes every send of a bus: it finds the route, counts the send against the buffer, and reports a failure. */
export class Sender {
  private readonly life = lifetime()
  private readonly pipelines = new Map<Route, SendPipeline>()
  /** Each transport has a buffer of its own, so that one broker's outage leaves room for the others' sends. */
  private readonly buffers: ReadonlyMap<Transport, SendBuffer>
  private closed = false
  private reporting = false

  constructor(
    private readonly router: Router,
    private readonly channelSenders: ChannelSenders,
    private readonly runtime: Runtime,
    private readonly settings: SenderSettings,
    private readonly outbox: Outbox | undefined,
  ) {
    this.buffers = new Map(router.transports.map((transport) => [transport, new SendBuffer(settings.sendBuffer)]))
  }

  send(
    method: 'send' | 'publish' | 'request',
    contract: Contract,
    payload: unknown,
    options: unknown,
    origin?: Origin,
    question?: Question,
  ): Promise<Receipt> {
    const receipt = this.run(method, contract, payload, options, origin, question)
    this.runtime.harness?.sending?.({ contract, payload, causationId: origin?.causationId }, receipt)
    this.runtime.harness?.track(receipt, `a send of "${nameOf(contract)}"`)
    return receipt
  }

  /** Sends an outbox row to the broker of `route`. Throws at once if that cannot honour its channel. */
  forward(route: Route, message: Message): Promise<void> {
    return this.pipelineOf(route).forward(message)
  }

  /** Sends a reply, which has no contract and passes no middleware. */
  async reply(route: Route, message: Message): Promise<void> {
    await this.pipelineOf(route).batches.send(message)
  }

  /** Throws `UNSUPPORTED` if the route's broker cannot honour its channel. */
  telemetryOf(route: Route): ChannelTelemetry | undefined {
    return this.pipelineOf(route).batches.telemetry
  }

  /** Refuses new sends, and resolves when those under way have settled. */
  async drain(): Promise<void> {
    this.closed = true
    await Promise.all([...this.buffers.values()].map((buffer) => buffer.empty()))
  }

  /** Rejects every send that is under way. */
  abort(): void {
    this.closed = true
    this.life.abort()
  }

  private async run(
    method: 'send' | 'publish' | 'request',
    contract: Contract,
    payload: unknown,
    givenOptions: unknown,
    origin: Origin | undefined,
    question: Question | undefined,
  ): Promise<Receipt> {
    let outbox: OutboxSend | undefined
    let buffer: SendBuffer | undefined
    let reserved: number | undefined
    let operation: Operation | undefined
    try {
      checkKind(contract, method)
      if (this.closed) throw unsendable('STOPPED', contract, 'the bus has stopped')
      const route = this.router.routeOf(contract)
      const { channel, transport } = route
      const pipeline = this.pipelineOf(route)
      operation = pipeline.batches.telemetry?.sending(goesToOutbox(givenOptions, origin), origin?.operation)
      const snapshot = snapshotOf(contract, payload, transport)
      const options = parseSendOptions(contract, givenOptions, origin)
      if (options.delayMs) checkDelay(channel, options.delayMs, transport)
      const bytes = bytesOf(snapshot) + headerUnits(options)
      buffer = this.buffers.get(transport)
      buffer?.reserve(contract, bytes)
      reserved = bytes
      outbox =
        options.tx &&
        this.outbox?.beginSend(options.tx, pipeline.batches.outboxBroker, transport.migration !== undefined)
      const request = { contract, payload: snapshot.json, options, origin, operation, outbox, question }
      const receipt = await pipeline.send(request, snapshot)
      operation?.succeed()
      return receipt
    } catch (cause) {
      operation?.fail(cause)
      throw this.reportFailure(contract, cause)
    } finally {
      if (outbox !== undefined) await outbox.end()
      if (reserved !== undefined) buffer?.free(reserved)
    }
  }

  private pipelineOf(route: Route): SendPipeline {
    const known = this.pipelines.get(route)
    if (known !== undefined) return known
    const { runtime, settings, life } = this
    const { channel, transport } = route
    checkChannel(channel, transport)
    const groups = settings.groups?.filter((group) => group.channel.name === channel.name) ?? []
    const batches = this.channelSenders.senderFor(route, (link) => {
      const telemetry = runtime.telemetry?.channel(channel, link.transport)
      return new BatchSender(channel, groups, link, runtime, life.signal, telemetry)
    })
    const pipeline = new SendPipeline(route, batches, settings.sendMiddleware, runtime, life.signal)
    this.pipelines.set(route, pipeline)
    return pipeline
  }

  private reportFailure(contract: Partial<Contract> | undefined, cause: unknown): unknown {
    if (!(cause instanceof WaybillError)) return cause
    const error = cause instanceof SendError ? cause : new SendError(cause.code, cause.message, { cause: cause.cause })
    // A `send-failed` listener whose own send fails at once would be called again, until the stack overflows.
    if (this.reporting) return error
    this.reporting = true
    this.runtime.events.emit('send-failed', { contract: nameOf(contract), error })
    this.reporting = false
    return error
  }
}

/** A JavaScript caller may have passed anything as the contract. */
function nameOf(contract: Partial<Contract> | undefined): string {
  return String(contract?.name)
}

/** Reads the options before they are checked, so that a send with invalid options has its span too. */
function goesToOutbox(options: unknown, origin: Origin | undefined): boolean {
  return (origin?.tx ?? (options as SendOptions | null | undefined)?.tx) !== undefined
}

function headerUnits(options: SendOptions): number {
  return options.headers === undefined ? 0 : Object.entries(options.headers).join().length
}
