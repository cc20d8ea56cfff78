import { ignore, type Intake } from '@waybill/core/transport'
import type { ConsumerInfo } from 'nats'
import type { Client } from './client.js'
import { findStream } from './streams.js'
import type { Origin } from './wire.js'

/** Notices where an event's stream dropped messages before a group got them. The server skips those in silence. */
export class Gaps {
  private previous: Origin | undefined
  private checking = false

  constructor(
    private readonly client: Client,
    private readonly stream: string,
    private readonly intake: Intake,
  ) {}

  /** Before the first pull. What lies beyond the furthest of the durables was delivered by none of them. */
  checkPositions(durables: readonly ConsumerInfo[]): Promise<void> {
    return this.checkAfter(Math.max(...durables.map(({ delivered }) => delivered.stream_seq)))
  }

  /** For each delivery of a durable that reads the whole stream, which then skips nothing that exists. */
  follow(origin: Origin): void {
    const { previous } = this
    this.previous = origin.deliveries === 1 ? origin : undefined
    if (previous === undefined || this.previous === undefined || this.checking) return
    if (origin.deliverySequence !== previous.deliverySequence + 1) return
    if (origin.streamSequence <= previous.streamSequence + 1) return
    this.checking = true
    void this.checkAfter(previous.streamSequence, origin.streamSequence)
      .catch(ignore)
      .finally(() => (this.checking = false))
  }

  private async checkAfter(delivered: number, resumedAt = Infinity): Promise<void> {
    const oldest = (await findStream(this.client, this.stream))?.state.first_seq ?? 0
    const lastMissed = Math.min(oldest, resumedAt) - 1
    if (lastMissed <= delivered) return
    this.intake.gap(`sequences ${delivered + 1} to ${lastMissed} of the stream ${this.stream} are gone`)
  }
}
