import { ignore, type Intake, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { ConsumerInfo } from '../client/types.js'
import { lastDelivered } from '../topology/durables.js'
import { findStream } from '../topology/streams.js'
import type { Origin } from '../wire.js'

type Sequences = Pick<Origin, 'streamSequence' | 'deliverySequence'>

/** The oldest message that a consumer released, and the last delivery that it got. */
interface ReleasedPosition {
  streamSequence: number
  deliverySequence: number
}

/** Outlives consumers and connections, because the server keeps no trace of a released message that it then drops. */
const releasedPositions = new WeakMap<Subscription, ReleasedPosition>()

/**
 * Notices where an event's stream dropped messages before a group got them, which the server does not report. Together,
 * the group's durables must read every message of the stream.
 */
export class GapDetector {
  private previous: Sequences = { streamSequence: 0, deliverySequence: 0 }
  private readonly released: ReleasedPosition = { streamSequence: Infinity, deliverySequence: 0 }
  private checking = false

  constructor(
    private readonly client: Client,
    private readonly stream: string,
    private readonly intake: Intake,
  ) {}

  /** Call it before the first pull. No durable has delivered a message beyond the position of the furthest one. */
  async checkPositions(subscription: Subscription, durables: readonly ConsumerInfo[]): Promise<void> {
    const delivered = Math.max(...durables.map(lastDelivered))
    const deliverySequence = durables[0]?.delivered.consumer_seq ?? 0
    const released = releasedPositions.get(subscription)
    // If there has been no delivery since, no other worker can have had the released messages.
    const owed = released?.deliverySequence === deliverySequence ? released.streamSequence : Infinity
    const gone = await this.checkAfter(Math.min(delivered, owed - 1))
    releasedPositions.set(subscription, this.released)
    this.previous = { streamSequence: Math.max(delivered, gone), deliverySequence }
  }

  /** Call it when a delivery of a group's only durable is released unhandled. */
  recordRelease({ streamSequence, deliverySequence }: Origin): void {
    this.released.streamSequence = Math.min(this.released.streamSequence, streamSequence)
    this.released.deliverySequence = Math.max(this.released.deliverySequence, deliverySequence)
  }

  /**
   * Call it for each delivery of a group's only durable. If the durable has moved further through the stream than it
   * has made deliveries, to this worker or any other, it has skipped something.
   */
  follow(origin: Origin): void {
    this.released.deliverySequence = origin.deliverySequence
    if (origin.deliveries > 1) return
    const { previous } = this
    this.previous = origin
    const deliveries = origin.deliverySequence - previous.deliverySequence
    if (origin.streamSequence - previous.streamSequence <= deliveries || this.checking) return
    this.checking = true
    void this.checkAfter(previous.streamSequence, origin.streamSequence)
      .catch(ignore)
      .finally(() => (this.checking = false))
  }

  /** Returns the last sequence that is gone. */
  private async checkAfter(delivered: number, resumedAt = Infinity): Promise<number> {
    const oldest = (await findStream(this.client, this.stream))?.state.first_seq ?? 0
    const gone = Math.min(oldest, resumedAt) - 1
    if (gone > delivered) {
      this.intake.gap(
        `unread messages among the sequences ${delivered + 1} to ${gone} of the stream ${this.stream} are gone`,
      )
    }
    return gone
  }
}
