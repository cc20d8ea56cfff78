import { ignore, lifetime, retry } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import { Unroutable } from '../sending/publisher-channel.js'
import type { ConsumerChannel } from './consumer-channel.js'
import type { ConsumerScope } from './scope.js'

/** Moves a channel's deliveries to other queues: it stores a copy, and only then acknowledges the original. */
export class MessageMover {
  private readonly life: AbortController
  private readonly moves = new Set<Promise<void>>()

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly scope: ConsumerScope,
  ) {
    this.life = lifetime(channel.lease)
  }

  /** Aborts when no more moves start. */
  get signal(): AbortSignal {
    return this.life.signal
  }

  /** Retries `storeCopy` until it succeeds or `signal` aborts. A message that is not moved stays in its queue. */
  move(raw: AmqpMessage, storeCopy: () => Promise<void>): void {
    const { channel, signal } = this
    const { intake, clock } = this.scope
    if (signal.aborted) return
    // Only a missing queue ends the consumer. In a resource alarm the handlers must go on.
    const report = (error: unknown): void =>
      error instanceof Unroutable ? intake.fail(error) : intake.report(error, raw)
    const move = retry(storeCopy, { clock, signal, report })
      .then(() => (channel.lease.aborted ? undefined : channel.ack(raw)))
      .catch(ignore)
      .finally(() => this.moves.delete(move))
    this.moves.add(move)
  }

  /** Finishes the moves that are under way, which the next consumer would otherwise repeat. Never rejects. */
  async close(): Promise<void> {
    this.life.abort()
    await Promise.all(this.moves)
  }
}
