import type { Failure, Message, ReceivedMessage } from '../transport/spi/message.js'

/** A message and what tells a redelivery of it from other messages of its key. */
export interface Parkable<M extends ReceivedMessage = ReceivedMessage> {
  readonly message: M & { readonly key: string }
  readonly fingerprint: Uint8Array
}

export type Letter = Message & { readonly failure: Failure }

/** A dead letter that holds back its key. Both methods answer false if someone else has redriven or purged it. */
export interface ParkedLetter {
  readonly message: Letter
  /** How many other messages of the key are parked. */
  readonly parked: number
  /** Puts this message in the letter's place. `ignoreExpiry` marks the messages that are parked behind it now. */
  resume(message: Message, ignoreExpiry: boolean): Promise<boolean>
  remove(): Promise<boolean>
}

/** A parked message whose key has no dead letter any more. */
export interface ResumedMessage {
  readonly position: string
  readonly message: ReceivedMessage
  readonly ignoreExpiry: boolean
}

/** A key that this worker alone may resume, until its lease ends. */
export interface KeyLease {
  /** How many workers had the key before this one and never gave it back. */
  readonly crashes: number
  /** The key's first messages, in order. There may be fewer than `limit` if they are large. */
  read(limit: number): Promise<ResumedMessage[]>
  /** False if the key is not this worker's any more. */
  renew(): Promise<boolean>
  /** Deletes messages that were handled. */
  remove(positions: readonly string[]): Promise<void>
  /** Turns a message into a dead letter where it stands. False if the key is not this worker's any more. */
  fail(position: string, letter: Letter): Promise<boolean>
  /** Gives the key back. One with no messages left is not parked any more. */
  release(): Promise<void>
}

/** What the store has of one key. */
export interface KeyState {
  readonly parked: boolean
  /** The latest `sentAt` among the key's purged letters, if it has any. */
  readonly purgedUntil?: number | undefined
}

/** What one subscription has parked. */
export interface ParkedStats {
  /** Keys whose messages do not run straight from the broker: they have a dead letter, or are being resumed. */
  readonly parkedKeys: number
  /** The messages of those keys, without their dead letters. */
  readonly parkedMessages: number
  /** For how long the oldest of those keys has been parked. 0 if there is none. */
  readonly oldestParkedAgeMs: number
}

/**
 * One subscription's parked keys. A key is parked from its dead letter until its last stored message is handled. Each
 * method rejects with `STORE_UNAVAILABLE` in bounded time, and may be called again with the same arguments.
 */
export interface ParkedKeys {
  /** Whether a lease can be renewed while handlers hold all their connections. */
  readonly canRenew: boolean
  lookUp(keys: readonly string[]): Promise<KeyState[]>
  /** Whether a purged letter had this fingerprint and `sentAt`. */
  wasPurged(message: Parkable<Message>): Promise<boolean>
  /** Stores the dead letter, and parks its key. */
  park(letter: Parkable<Letter>): Promise<void>
  /** Stores the message behind the others of its key, once. False if the key is not parked. */
  append(message: Parkable): Promise<boolean>
  /** Leases up to `limit` keys that have no dead letter and no worker, those that have waited longest first. */
  take(limit: number, leaseMs: number): Promise<KeyLease[]>
  /** Yields each dead letter that was there at the start, in pages of bounded size. */
  letters(): AsyncIterable<readonly ParkedLetter[]>
  stats(): Promise<ParkedStats & { readonly deadLetters: number }>
}
