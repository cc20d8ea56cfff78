import type { Channel } from '../contracts/channel.js'
import { hasCode, InvalidMessageError } from '../support/errors.js'
import type { Message } from '../transport/spi/message.js'

/** The write of one send to the outbox, bound to the caller's transaction. */
export interface OutboxSend {
  /** Rejects, and writes nothing, unless the transaction that was open at the call of `send` still is. */
  write(channel: Channel, message: Message): Promise<void>
  /** Called once, after any `write` has settled. It never rejects, and leaves no statement running. */
  end(): Promise<void> | void
}

/** Empty resources on a broker, by which the outbox recognises that broker under any address. */
export interface BrokerMarkers {
  has(marker: string): Promise<boolean>
  create(marker: string): Promise<void>
}

/**
 * - `waiting`: a relay will send it.
 * - `stranded`: no relay runs for the broker that it was written for.
 * - `set-aside`: it cannot be sent, for a fault of its own.
 * - `blocked`: an earlier row of its key is set aside.
 */
export const OUTBOX_STATES = ['waiting', 'stranded', 'set-aside', 'blocked'] as const

export type OutboxState = (typeof OUTBOX_STATES)[number]

/** A committed message that has not reached the broker. */
export interface OutboxRow {
  /** Names the row, and gives its place in the order. */
  readonly position: string
  readonly state: OutboxState
  readonly contract: string
  /** The name of the contract's channel. */
  readonly channel: string
  /** Absent if the row is damaged. */
  readonly id?: string | undefined
  readonly key?: string | undefined
  /** Which of a channel's types the message is. Absent for any other contract. */
  readonly type?: string | undefined
  readonly createdAt: Date
  /** Who wrote it, and for which broker. Absent for a row of the first release. */
  readonly service?: string | undefined
  readonly address?: string | undefined
  /** Why it is set aside. */
  readonly error?: string | undefined
  readonly body?: Uint8Array | undefined
}

/** What an operator does to the outbox rows of a namespace. Each change returns how many rows it affected. */
export interface OutboxAdmin {
  /** Oldest first. */
  list(options: { states: readonly OutboxState[]; bodies: boolean }): AsyncIterable<OutboxRow>
  /** Lets rows that are set aside, and those behind them, wait again. */
  retry(positions: readonly string[]): Promise<number>
  /** Makes the rows go to this bus's broker. */
  handOver(positions: readonly string[]): Promise<number>
  discard(positions: readonly string[]): Promise<number>
}

/** Whether a send failed for a fault of the message itself. After any other failure, a row of the outbox waits. */
export function isMessageFault(error: unknown): boolean {
  return error instanceof InvalidMessageError || hasCode(error, 'PAYLOAD_TOO_LARGE')
}
