import type { ReceivedMessage } from './message.js'

/** One message that this process holds. The core calls `ack` or `release`, once, and neither after the lease is lost. */
export interface Delivery {
  /** If a foreign message has a key of the broker's kind (a record key, a FIFO group), that is its `key`. */
  readonly message: ReceivedMessage
  /** The broker's name for the message, if it has one that is the same in every redelivery. */
  readonly brokerId: string | undefined
  /**
   * How often the message may have been handed to a worker before. Too high is harmless. Without it, only the broker's
   * own limit stops a message that kills its workers.
   */
  readonly redeliveries?: number
  /**
   * When the broker stored the message, by the broker's own clock. Without `exclusivePartitions`, it is how a migration
   * notices a sender whose clock is behind.
   */
  readonly storedAt?: number | undefined
  /**
   * Whether the broker keeps later messages back, of this key or of all, until it gets an acknowledgement. A batch that
   * holds this one then leaves early, since waiting would not fill it. Default: no.
   */
  readonly blocksKey?: boolean
  /**
   * Aborts when the broker may give the message to someone else. Until then the adapter keeps the lease alive.
   * Deliveries may share one signal, and those of one key must lose their leases together.
   */
  readonly lease: AbortSignal
  /**
   * Resolves when the broker has the acknowledgement. After a rejection the message must come again, unless the
   * acknowledgement did arrive. The next message of the key does not wait for it.
   */
  ack(): Promise<void>
  /**
   * Gives the message back unhandled. It happens only after `pause` or during a `recall`, and for one key in order.
   * Where that would break the order of a key, the adapter holds the message until it closes or rewinds.
   */
  release(): void
}

/** The core's side of a consumer. No method throws. */
export interface Intake {
  /**
   * The adapter takes no more from the broker while it holds this much that is not settled. On an unordered channel
   * `messages` follows the pace of the handlers, so read it anew before each request for more.
   */
  readonly window: { readonly messages: number; readonly bytes: number }
  /** Whether a handler starts only when its `ack` has resolved. Otherwise acknowledgements may gather for a moment. */
  readonly acksFirst: boolean
  /**
   * Set while a migration empties this broker. The adapter then delivers retries and delayed messages as early as it
   * can, also those that already wait, and the core stores each on the new broker. Default: no.
   */
  readonly takesWaiting?: boolean
  /** Hands over a message. On an ordered channel, those of one key must come in order and to one process at a time. */
  deliver(delivery: Delivery): void
  /**
   * For a rebalance: the core releases each delivery that it holds and has not started, and resolves when the
   * running ones are settled. Deliver nothing meanwhile.
   */
  recall(): Promise<void>
  /**
   * Tells `health()` of trouble that the adapter is recovering from with its leases intact. `undefined` says that it is over.
   * A consumer with several loops gives each its own `part`, and is healthy again when every part has recovered.
   */
  report(error: unknown, part?: string | object): void
  /** The consumer is beyond repair. The core closes it, checks the topology and, after a backoff, opens another. */
  fail(error: unknown): void
  /** Retention, a cap or a full buffer of transient messages removed some before this subscription read them. */
  gap(detail: string): void
}

/** The adapter's side of a consumer. */
export interface Consumer {
  /** Stops taking messages from the broker, for good. Leases stay alive. The core releases any that still arrive. */
  pause(): void
  /**
   * Aborts every lease at once, gives back all that is unsettled, and leaves the group. Called once. The core waits
   * for it only so long, and then ends the whole connection or opens the next consumer.
   */
  close(): Promise<void>
}
