import type { SendResult } from '@waybill/core/transport'

/** Far below any limit that Waybill supports, so the usual small message never waits for another. */
const SURELY_FITS_BYTES = 4096

/**
 * The broker does not tell its `max_message_size`. It refuses a larger body by closing the AMQP channel, and then does
 * not say which of that channel's other messages it has stored. So a body that is larger than all that this connection
 * has stored goes alone.
 */
export class SizeGate {
  private largestStored = SURELY_FITS_BYTES
  /** By owner, the message that is on its way alone. */
  private readonly alone = new Map<string, Promise<SendResult>>()

  fits(bytes: number): boolean {
    return bytes <= this.largestStored
  }

  /** `publish` must use an AMQP channel apart from the usual one when it is told `alone`. Neither rejects. */
  async pass(owner: string, bytes: number, publish: (alone: boolean) => Promise<SendResult>): Promise<SendResult> {
    while (!this.fits(bytes) && this.alone.has(owner)) {
      const ahead = await this.alone.get(owner)
      // Otherwise each message would wait out a silent queue in turn.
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
