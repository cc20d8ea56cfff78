import type { Subscription } from '../contracts/channel.js'
import { checkKind, type Contract } from '../contracts/contract.js'
import type { Links } from '../routing/links.js'
import { checkChannel, checkDelay } from '../routing/refusals.js'
import type { Route } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import type { OutboxSend } from '../storage/outbox.js'
import { lifetime } from '../support/async.js'
import { SendError, WaybillError } from '../support/errors.js'
import type { Operation } from '../telemetry/operation.js'
import type { Message } from '../transport/spi/message.js'
import { BatchSender } from './batch-sender.js'
import { parseSendOptions } from './envelope.js'
import { unsendable } from './errors.js'
import type { Outbox } from './outbox.js'
import { encodePayload } from './payload.js'
import { SendPipeline } from './pipeline.js'
import { SendBuffer, type SendBufferLimits } from './send-buffer.js'
import type { Origin, Receipt, SendMiddleware, SendOptions } from './types.js'

export interface SenderSettings {
  readonly sendBuffer: SendBufferLimits
  readonly sendMiddleware: readonly SendMiddleware[]
  /** The bus's own groups, which must exist before it publishes their event. Default: none. */
  readonly groups?: readonly Subscription[]
}

/** Takes every send of a bus: it finds the route, counts the send against the buffer, and reports a failure. */
export class Sender {
  private readonly life = lifetime()
  private readonly pipelines = new Map<Route, SendPipeline>()
  private readonly buffer: SendBuffer
  private closed = false
  private reporting = false

  constructor(
    private readonly links: Links,
    private readonly runtime: Runtime,
    private readonly settings: SenderSettings,
    private readonly outbox: Outbox | undefined,
  ) {
    this.buffer = new SendBuffer(settings.sendBuffer)
  }

  send(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    options: unknown,
    origin?: Origin,
  ): Promise<Receipt> {
    const receipt = this.run(method, contract, payload, options, origin)
    this.runtime.harness?.track(receipt, `a send of "${nameOf(contract)}"`)
    return receipt
  }

  /** Sends an outbox row to the broker of `route`. */
  async forward(route: Route, message: Message): Promise<void> {
    await this.pipelineOf(route).forward(message)
  }

  /** Refuses new sends, and resolves when those under way have settled. */
  drain(): Promise<void> {
    this.closed = true
    return this.buffer.empty()
  }

  /** Rejects every send that is under way. */
  abort(): void {
    this.closed = true
    this.life.abort()
  }

  private async run(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    givenOptions: unknown,
    origin: Origin | undefined,
  ): Promise<Receipt> {
    let outbox: OutboxSend | undefined
    let reserved: number | undefined
    let operation: Operation | undefined
    try {
      checkKind(contract, method)
      if (this.closed) throw unsendable('STOPPED', contract, 'the bus has stopped')
      const route = this.links.router.routeOf(contract)
      const { channel, transport } = route
      const pipeline = this.pipelineOf(route)
      operation = pipeline.telemetry?.sending(goesToOutbox(givenOptions, origin), origin?.operation)
      const encoded = encodePayload(contract, payload, transport)
      const options = parseSendOptions(contract, givenOptions, origin)
      if (options.delayMs) checkDelay(channel, options.delayMs, transport)
      const bytes = encoded.body.length + headerUnits(options)
      this.buffer.reserve(contract, bytes)
      reserved = bytes
      outbox = options.tx && this.outbox?.beginSend(options.tx, transport)
      const request = { contract, payload: encoded.json, options, origin, operation, outbox }
      const receipt = await pipeline.send(request, encoded)
      operation?.succeed()
      return receipt
    } catch (cause) {
      operation?.fail(cause)
      throw this.reportFailure(contract, cause)
    } finally {
      if (outbox !== undefined) await outbox.end()
      if (reserved !== undefined) this.buffer.free(reserved)
    }
  }

  private pipelineOf(route: Route): SendPipeline {
    const known = this.pipelines.get(route)
    if (known !== undefined) return known
    const { runtime, settings, life } = this
    const { channel, transport } = route
    checkChannel(channel, transport)
    const telemetry = runtime.telemetry?.channel(channel, transport)
    const groups = settings.groups?.filter((group) => group.channel.name === channel.name) ?? []
    const batches = new BatchSender(channel, groups, this.links.of(route), runtime, life.signal, telemetry)
    const pipeline = new SendPipeline(route, batches, settings.sendMiddleware, runtime, life.signal, telemetry)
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
