import type { ByteBudget, Grant } from '../client/byte-budget.js'

/** For the subjects that the server counts with a message, which `max_payload` leaves out. */
const SUBJECTS_BYTES = 4096

/** The server does not tell the size of a message that did not fit, so the limit starts here and grows by `GROWTH`. */
const FIRST_GUESS_BYTES = 16 * 1024
const GROWTH = 4

/** The next message may be somewhat larger than the last. */
const MARGIN = 1.25

/**
 * Where messages come one at a time, bytes for more than this many would save few round trips and starve other pulls.
 */
const ONE_AT_A_TIME_MESSAGES = 32

/** What one pull asks for. */
export interface PullRequest {
  readonly batch: number
  /** `Infinity`: no limit. */
  readonly bytes: number
  /** Whether it takes only the messages that are there, and waits for none. */
  readonly immediate: boolean
  readonly grant?: Grant
}

/** How a pull went. */
export interface PullOutcome {
  /** The bytes of its largest message, or 0 if it brought none. */
  readonly largest: number
  /** The limit at which it ended, if it did not run out of time or messages. */
  readonly limit: 'batch' | 'bytes' | undefined
}

interface SizerOptions {
  readonly budget: ByteBudget
  readonly maxPayload: number
  /** Identifies the consumer in the byte budget's queue, where consumers take turns. */
  readonly owner: object
  /** Whether the durable has one message out at a time. */
  readonly oneAtATime: boolean
}

/** Chooses the size of each pull from one durable, by what the last one brought. */
export class PullSizer {
  /** The expected bytes of the next message. 0 while the durable is idle. */
  private messageBytes = 0
  private hasBacklog = false
  /** The next message was stored under a higher `max_payload`. */
  private oversized = false

  constructor(private readonly options: SizerOptions) {}

  /** Returns a promise only if the pull has to queue for its bytes. A single larger message overrides `mostBytes`. */
  next(batch: number, mostBytes: number): PullRequest | Promise<PullRequest> {
    const { budget, owner, oneAtATime } = this.options
    const { messageBytes, oversized } = this
    const count = oneAtATime ? Math.min(batch, ONE_AT_A_TIME_MESSAGES) : batch
    const wanted = Math.max(messageBytes, Math.min(count * messageBytes, mostBytes, budget.usualBytes))
    const needed = oneAtATime ? messageBytes : wanted
    const spare = budget.take(wanted)
    if (!oversized && (!this.hasBacklog || spare.bytes >= needed)) {
      return { batch, bytes: spare.bytes, immediate: false, grant: spare }
    }
    spare.release()
    return budget.queue(owner, needed).then((grant) => ({
      batch: oneAtATime || oversized ? 1 : batch,
      bytes: oversized ? Infinity : grant.bytes,
      immediate: true,
      grant,
    }))
  }

  learn({ bytes, immediate }: PullRequest, { largest, limit }: PullOutcome): void {
    const most = this.options.maxPayload + SUBJECTS_BYTES
    const tooSmall = limit === 'bytes' && largest === 0
    this.hasBacklog = limit === 'bytes' || (limit === 'batch' && !this.options.oneAtATime)
    this.oversized = tooSmall && bytes >= most
    if (largest > 0) this.messageBytes = Math.min(most, Math.ceil(largest * MARGIN))
    else if (tooSmall && bytes >= this.messageBytes) {
      this.messageBytes = Math.min(most, Math.max(FIRST_GUESS_BYTES, bytes * GROWTH))
    } else if (limit === undefined && !immediate) this.messageBytes = 0
  }
}
