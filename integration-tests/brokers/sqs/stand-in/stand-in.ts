import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http'
import { createServer as createSecureServer, type ServerOptions } from 'node:https'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { FifoModel, type WireEntry } from './fifo-model.js'

export interface Input {
  readonly QueueUrl?: string
  readonly Entries?: readonly WireEntry[]
  readonly MaxNumberOfMessages?: number
  readonly VisibilityTimeout?: number
  readonly WaitTimeSeconds?: number
}

export interface Reply {
  readonly status: number
  readonly body: string
  readonly headers?: Record<string, string>
}

/** `pass` serves the request, or a changed one, as if nothing had intercepted it. */
export type Interceptor = (input: Input, pass: (input?: Input) => Promise<Reply>) => Reply | Promise<Reply>

export const reply = (output: object, status = 200): Reply => ({ status, body: JSON.stringify(output) })
export const refusal = (code: string, message = 'injected', status = 400): Reply =>
  reply({ __type: `com.amazonaws.sqs#${code}`, message }, status)
/** A refusal in the protocol of SNS and STS. */
export const xmlRefusal = (code: string, message = 'injected', status = 403): Reply => ({
  status,
  body: `<ErrorResponse><Error><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`,
})
export const silence = (): Promise<Reply> => new Promise(() => undefined)

/** Fails the entries that `pick` chooses, and serves the others. */
export function failing(pick: (entry: WireEntry) => boolean, Code: string, SenderFault: boolean): Interceptor {
  return async (input, pass) => {
    const failed = input.Entries?.filter(pick) ?? []
    const Entries = input.Entries?.filter((entry) => !failed.includes(entry)) ?? []
    const served = JSON.parse(Entries.length === 0 ? '{}' : (await pass({ ...input, Entries })).body) as { Failed?: [] }
    return reply({
      ...served,
      Failed: [...(served.Failed ?? []), ...failed.map(({ Id }) => ({ Id, Code, SenderFault }))],
    })
  }
}

/** A loopback proxy in front of the emulator. It injects faults, and keeps the messages of FIFO queues itself. */
export class StandIn {
  /** By SQS action. */
  readonly intercept: Partial<Record<string, Interceptor>> = {}
  /** By SNS action. `undefined` lets the request through. */
  readonly interceptSns: Partial<Record<string, () => Reply | undefined>> = {}
  /** Told of each SQS request as it arrived. */
  watch: ((action: string, request: IncomingMessage, body: string) => void) | undefined
  /** Sees each request to any service first. `undefined` lets the request through. */
  gate: ((request: IncomingMessage, body: string) => Reply | undefined) | undefined
  readonly server: Server
  private readonly log: { action: string; input: Input }[] = []
  private readonly models = new Map<string, FifoModel>()

  constructor(
    private readonly emulator: string,
    private readonly tls?: ServerOptions,
  ) {
    const serve: RequestListener = (request, response) => {
      this.handle(request).then(
        ({ status, headers, body }) => response.writeHead(status, headers).end(body),
        () => response.destroy(),
      )
    }
    this.server = tls === undefined ? createServer(serve) : createSecureServer(tls, serve)
  }

  get endpoint(): string {
    return `${this.tls === undefined ? 'http' : 'https'}://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    return this
  }

  close(): void {
    this.server.close()
    this.server.closeAllConnections()
  }

  calls(action: string): Input[] {
    return this.log.filter((call) => call.action === action).map(({ input }) => input)
  }

  /** Each request to any service from now on, as it arrived. It takes the place of `gate`. */
  record(): { action: string; request: IncomingMessage; body: string }[] {
    const requests: ReturnType<StandIn['record']> = []
    this.gate = (request, body) => {
      const target = request.headers['x-amz-target']?.toString().replace('AmazonSQS.', '')
      requests.push({ action: target ?? `SNS.${String(new URLSearchParams(body).get('Action'))}`, request, body })
      return undefined
    }
    return requests
  }

  /** The one live FIFO queue of a test, or its dead-letter queue. */
  fifo(role: 'source' | 'dead-letters'): FifoModel {
    const model = this.models.get(role) ?? new FifoModel()
    this.models.set(role, model)
    return model
  }

  private async handle(request: IncomingMessage): Promise<Reply> {
    const body = await text(request)
    const gated = this.gate?.(request, body)
    if (gated !== undefined) return gated
    const action = /^AmazonSQS\.(\w+)$/.exec(String(request.headers['x-amz-target']))?.[1]
    if (action === undefined) {
      return this.interceptSns[new URLSearchParams(body).get('Action') ?? '']?.() ?? this.forward(request, body)
    }
    this.watch?.(action, request, body)
    const input = JSON.parse(body) as Input
    this.log.push({ action, input })
    const pass = (changed = input): Promise<Reply> => this.serve(request, action, changed)
    return this.intercept[action]?.(input, pass) ?? pass()
  }

  private async serve(request: IncomingMessage, action: string, input: Input): Promise<Reply> {
    const { QueueUrl = '', Entries = [], MaxNumberOfMessages = 1, VisibilityTimeout = 30, WaitTimeSeconds = 0 } = input
    if (!QueueUrl.endsWith('.fifo')) return this.forward(request, JSON.stringify(input))
    const model = this.fifo(QueueUrl.endsWith('_dead.fifo') ? 'dead-letters' : 'source')
    const batch = (apply: (entry: WireEntry) => boolean): Reply => {
      const failed = Entries.filter((entry) => !apply(entry))
      return reply({
        Successful: Entries.filter((entry) => !failed.includes(entry)).map(({ Id }) => ({ Id })),
        Failed: failed.map(({ Id }) => ({ Id, Code: 'InvalidParameterValue', SenderFault: true })),
      })
    }
    if (action === 'SendMessageBatch') return batch((entry) => model.send(entry))
    if (action === 'DeleteMessageBatch') return batch((entry) => model.delete(entry))
    if (action === 'ChangeMessageVisibilityBatch') return batch((entry) => model.hide(entry))
    if (action === 'ReceiveMessage') {
      const end = Date.now() + WaitTimeSeconds * 1000
      for (;;) {
        const Messages = model.receive(MaxNumberOfMessages, VisibilityTimeout)
        if (Messages.length > 0 || Date.now() >= end) return reply({ Messages })
        await delay(10)
      }
    }
    const forwarded = await this.forward(request, JSON.stringify(input))
    if (action !== 'GetQueueAttributes' || forwarded.status !== 200) return forwarded
    const { Attributes } = JSON.parse(forwarded.body) as { Attributes: object }
    const counts = {
      ApproximateNumberOfMessages: String(model.size - model.hidden),
      ApproximateNumberOfMessagesNotVisible: String(model.hidden),
    }
    return reply({ Attributes: { ...Attributes, ...counts } })
  }

  private async forward(request: IncomingMessage, body: string): Promise<Reply> {
    const names = ['content-type', 'x-amz-target', 'authorization']
    const response = await fetch(this.emulator, { method: 'POST', body, headers: pick(request.headers, names) })
    const headers = pick(Object.fromEntries(response.headers), ['content-type', 'x-amzn-query-error'])
    return { status: response.status, headers, body: await response.text() }
  }
}

function pick(headers: Record<string, unknown>, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (typeof headers[name] === 'string' ? [[name, headers[name]]] : [])))
}
