import type { ReceivedMessage } from 'waybill/transport'
import { randomUUID } from 'node:crypto'

/** A message on the broker. All groups of an event, and its replays, share one. */
export interface Stored {
  /** Rises with each message that the process stores. */
  readonly offset: number
  readonly brokerId: string
  readonly storedAt: number
  readonly message: ReceivedMessage
}

/** An amount of messages. Only bodies count as bytes. */
export interface Size {
  readonly messages: number
  readonly bytes: number
}

/** How much is kept that nobody was promised: an event's past, and a transient subscription's backlog. */
export const SPARE: Size = { messages: 100_000, bytes: 64 * 1024 * 1024 }

/** The next process counts from 1 again, and an inbox may outlive this one. */
const instance = randomUUID()
let offset = 0

export function stored(message: ReceivedMessage, storedAt: number): Stored {
  return { offset: ++offset, brokerId: `${instance}/${offset}`, storedAt, message }
}
