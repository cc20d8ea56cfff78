import { ignore, lifetime, sleep, type Consumer } from 'waybill/transport'
import type { AmqpMessage } from '../client/amqplib.js'
import type { ConsumerChannel } from './consumer-channel.js'
import type { ConsumerScope } from './scope.js'

const REPORT_EVERY_MS = 1000

/**
 * Reports a gap when a broadcast or transient queue has dropped messages, as at a length limit. The broker dead-letters
 * them into a queue that keeps only the newest, so a flood of drops costs the worker one message a second.
 */
export class DropReporter implements Consumer {
  private readonly life: AbortController
  private lastReport = Promise.resolve()

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly queue: string,
    private readonly scope: ConsumerScope,
  ) {
    this.life = lifetime(channel.lease)
  }

  async start(): Promise<void> {
    await this.channel.consume(this.queue, { prefetch: 1 }, (raw) => {
      this.lastReport = this.lastReport.then(() => this.report(raw))
    })
  }

  /** A drop that has not been reported stays unacknowledged, for the next consumer. */
  pause(): void {
    this.life.abort()
  }

  close(): Promise<void> {
    return this.channel.close()
  }

  /** Never rejects. */
  private async report(raw: AmqpMessage): Promise<void> {
    if (this.life.signal.aborted) return
    this.scope.intake.gap('its queue dropped messages, at a limit on their number, size or age')
    this.channel.ack(raw).catch(ignore)
    await sleep(this.scope.clock, REPORT_EVERY_MS, this.life.signal)
  }
}
