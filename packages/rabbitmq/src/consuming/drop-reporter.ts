import { ignore, lifetime, sleep, type Clock, type Intake } from '@waybill/core/transport'
import type { ConsumerChannel } from './consumer-channel.js'

const REPORT_EVERY_MS = 1000

/**
 * Tells of messages that a broadcast or transient queue has dropped, as at a length limit. The broker dead-letters
 * them into a queue that keeps only the newest, so a flood of drops costs the worker one message a second.
 */
export class DropReporter {
  private readonly life: AbortController
  private quiet = Promise.resolve()

  constructor(
    private readonly channel: ConsumerChannel,
    private readonly queue: string,
    private readonly intake: Intake,
    private readonly clock: Clock,
  ) {
    this.life = lifetime(channel.lease)
  }

  async start(): Promise<void> {
    await this.channel.consume(this.queue, { prefetch: 1 }, ({ fields }) => {
      this.quiet = this.quiet.then(() => this.report(fields.deliveryTag))
    })
  }

  /** A notice that has not been reported goes back to its queue, for the next consumer. */
  pause(): void {
    this.life.abort()
  }

  close(): Promise<void> {
    return this.channel.close()
  }

  /** Never rejects. */
  private async report(tag: number): Promise<void> {
    const { signal } = this.life
    if (signal.aborted) return
    this.intake.gap('its queue dropped messages, at a limit on their number, size or age')
    this.channel.ack(tag).catch(ignore)
    await sleep(this.clock, REPORT_EVERY_MS, signal)
  }
}
