import type { Contract, DeadLetter, Transport } from '@waybill/core'

type InputOf<C> = C extends Contract<Contract['kind'], infer Input> ? Input : never

/** What is given to `send` or `publish` with this contract. For a whole channel, that of any of its types. */
export type PayloadOf<C extends Contract> = C extends
  { readonly events: infer Types } | { readonly commands: infer Types }
  ? InputOf<Types[keyof Types]>
  : InputOf<C>

/** A message that the broker has taken. */
export interface SentMessage<Payload = unknown> {
  readonly id: string
  /** On a channel: the `type` of the contract that it was sent with, such as `orders.placed`. */
  readonly type?: string
  /** The key from the contract's `orderBy`. */
  readonly key: string | undefined
  /** What the receiver's schema gets, after the contract's codec. With an asynchronous codec: what the send was given. */
  readonly payload: Payload
  readonly headers: Readonly<Record<string, string>>
  readonly sentAt: Date
  /** Absent unless it was sent with `delayMs`. */
  readonly dueAt: Date | undefined
  /** Absent unless it has an `expiresInMs`. */
  readonly expiresAt: Date | undefined
}

/** A dead letter, with its body read. Only `bus.deadLetters()` counts the messages that are `parked` behind it. */
export interface TestDeadLetter<Payload = unknown> extends Omit<DeadLetter, 'parked'> {
  /** Absent for a command. */
  readonly group: string | undefined
  /** As in `SentMessage`. It is `undefined` if the body is malformed. */
  readonly payload: Payload
}

/** A broker and a clock under a test's control. */
export interface TestKit {
  /** Give it to `createBus`. All buses that have it share one broker and the kit's clock. */
  readonly transport: Transport
  /**
   * Resolves when all has happened that can without time passing. A batch leaves although it is not full. Rejects with `TEST_STUCK` if a handler does not
   * finish, and with `TEST_RUNAWAY` if the messages never end.
   */
  readonly idle: () => Promise<void>
  /**
   * Moves the clock on by `ms`, stopping at each timer for the work that it sets off. A stuck handler is left running,
   * so that it can reach its `timeoutMs`.
   */
  readonly advance: (ms: number) => Promise<void>
  /** As `idle`, and moves the clock on until no message waits for a delay, a retry, a rate limit, a reply or a worker that knows its type. */
  readonly drain: () => Promise<void>
  /** The time by the kit's clock. Only `advance`, `drain` and a request that has no reply move it. */
  readonly now: () => Date
  /**
   * The messages so far of a contract, a channel or one of its types, oldest first. An id that the code sent twice is
   * listed twice. What a handler sends again only because hostile mode repeated its message is not.
   */
  readonly sent: <C extends Contract>(contract: C) => SentMessage<PayloadOf<C>>[]
  /**
   * The dead letters that are there now, oldest first, with those that park their keys. It takes what `sent` takes.
   * Default `group`: all of them.
   */
  readonly deadLetters: <C extends Contract>(
    contract: C,
    options?: { group?: string },
  ) => TestDeadLetter<PayloadOf<C>>[]
}
