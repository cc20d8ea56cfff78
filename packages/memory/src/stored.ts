import type { ReceivedMessage } from 'waybill/transport'
import { randomUUID } from 'node:crypto'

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

/** A message on the broker. All groups of an event, and its replays, share one. */
export class Stored {
  /** Rises with each message that the process stores. */
  readonly offset: number = ++offset

  constructor(
    readonly message: ReceivedMessage,
    readonly storedAt: number,
  ) {}

  get brokerId(): string {
    return idPrefix + String(this.offset)
  }
}
