import type { SendResult } from 'waybill/transport'

/** Far below any limit that Waybill supports, so the usual small message never waits for another. */
const ALWAYS_FITS_BYTES = 4096

/**
 * The broker does not tell its `max_message_size`. It refuses a larger body by closing the AMQP channel, and then does
 * not say which of that channel's other messages it has stored. So a body that is larger than all that this connection
 * has stored is published alone.
 */
export class SizeGate {
  private largestStored = ALWAYS_FITS_BYTES
  /** For each contract or subscription, the message that is being published alone. */
  private readonly alone = new Map<string, Promise<SendResult>>()

  fits(bytes: number): boolean {
    return bytes <= this.largestStored
  }

  /** `publish` must not reject, and must use a separate AMQP channel when `alone` is true. */
  async pass(owner: string, bytes: number, publish: (alone: boolean) => Promise<SendResult>): Promise<SendResult> {
    while (!this.fits(bytes) && this.alone.has(owner)) {
      const ahead = await this.alone.get(owner)
      // Fail with the message ahead, or each message in turn would wait for a silent queue until its timeout.
      if (ahead?.status === 'unknown' || ahead?.status === 'unavailable') return { ...ahead, status: 'unavailable' }
    }
    if (this.fits(bytes)) return publish(false)
    const sending = publish(true).then((result) => {
      if (result.status === 'stored') this.largestStored = Math.max(this.largestStored, bytes)
      this.alone.delete(owner)
      return result
    })
    this.alone.set(owner, sending)
    return sending
  }
}
