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

/** Bounds what no guarantee covers: the events kept for replays, and a transient subscription's backlog. */
export const BUFFER_LIMIT: Size = { messages: 100_000, bytes: 64 * 1024 * 1024 }

/** Makes broker ids unique across processes: each counts its offsets from 1, and an inbox may outlive a process. */
const idPrefix = `${randomUUID()}/`
let offset = 0

export function stored(message: ReceivedMessage, storedAt: number): Stored {
  return { offset: ++offset, brokerId: idPrefix + String(offset), storedAt, message }
}
