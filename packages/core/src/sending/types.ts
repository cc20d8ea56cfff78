import type { CommandContract, Contract, EventContract } from '../contracts/contract.js'
import type { QueryContract } from '../contracts/query.js'
import type { Transaction } from '../storage/store.js'
import type { Operation } from '../telemetry/operation.js'

/** Options of one `send` or `publish`. */
export interface SendOptions {
  /** The message's identity, up to 255 bytes. Default: the contract's `id`, or else in a handler one that follows from the call, or else a new UUID. */
  id?: string
  /** Up to 64 headers of 8 KiB in all. A name is letters, digits, `_`, `.` and `-`; a value is any text. A handler may pass on any of `ctx.headers`. */
  headers?: Readonly<Record<string, string>>
  /** Shared by all messages of one chain. Default: that of the message being handled, or else this one's id. */
  correlationId?: string
  /** No handler gets the message until this long from now. At most the contract's `retentionMs`. Default: 0. */
  delayMs?: number
  /** No handler starts on the message after this long from now, a delay included. Default: the contract's. */
  expiresInMs?: number
  /**
   * Writes the message to the store's outbox in this transaction. Await the send before you commit: the message goes
   * to the broker if, and only if, the transaction commits. A pool, or a client outside a transaction, is refused.
   * Default: straight to the broker.
   */
  tx?: Transaction
  /** Gives up the send. If it is already on its way, the outcome is `unknown`. */
  signal?: AbortSignal
}

/** The result of a send that succeeded. */
export interface Receipt {
  readonly id: string
  /** The broker has stored the message, or the outbox has, as part of a transaction. False for a transient contract. */
  readonly stored: boolean
  /** The broker already had this id, and kept only the first message. Not every broker reports that. */
  readonly duplicate: boolean
}

/** The two ways to send. A bus has them, and so has a handler's `ctx`. Every rejection is a `SendError`. */
export interface Sends {
  /** Sends a command. */
  readonly send: <Input>(
    command: CommandContract<Input, unknown> & { readonly reply?: never },
    payload: NoInfer<Input>,
    options?: SendOptions,
  ) => Promise<Receipt>
  /** Publishes an event. */
  readonly publish: <Input>(
    event: EventContract<Input, unknown>,
    payload: NoInfer<Input>,
    options?: SendOptions,
  ) => Promise<Receipt>
}

/** Options of one `request`. */
export interface RequestOptions extends Pick<SendOptions, 'id' | 'headers' | 'correlationId'> {
  /** How long to wait for the reply. No responder starts on the request after that. Default: 30,000. */
  timeoutMs?: number
  /** Ends the wait. The request may run all the same. */
  signal?: AbortSignal
}

/** The way to ask. A bus has it, and so has a handler's `ctx`. */
export interface Requests {
  /** Resolves to the reply. Rejects with a `SendError` if the send is refused, and otherwise with a `RequestError`. */
  readonly request: <Input, Reply>(
    query: QueryContract<Input, unknown, unknown, Reply>,
    payload: NoInfer<Input>,
    options?: RequestOptions,
  ) => Promise<Reply>
}

/** What a request carries beyond a command. */
export interface Question {
  readonly replyTo: string
  readonly expiresAt: number
  /** The sender sets it to the request's id, as soon as that is known. */
  id: string | undefined
}

/** A valid message on its way out, as middleware sees it. */
export interface OutgoingMessage {
  readonly contract: Contract
  readonly id: string
  readonly key: string | undefined
  /** The schema's output. Changing it does not change what is sent. */
  readonly payload: unknown
  /** Middleware may change these before it calls `next`. */
  readonly headers: Record<string, string>
}

/** Wraps each send, in its key's turn. It must call `next` once, or throw to stop the send. */
export type SendMiddleware = (message: OutgoingMessage, next: () => Promise<Receipt>) => unknown

/** The message whose handler is sending. */
export interface Origin {
  readonly headers: Readonly<Record<string, string>>
  readonly causationId: string
  readonly correlationId: string
  /** With `effectively-once`: the transaction that all its sends are part of. */
  readonly tx: Transaction | undefined
  /** The run's span. */
  readonly operation: Operation | undefined
  /** The default id of a send of the handler's. */
  nextId(call: SendCall): string
}

/** What a call of `send` or `publish` was given. */
export interface SendCall {
  readonly contract: string
  readonly payload: unknown
  readonly options: SendOptions
}
