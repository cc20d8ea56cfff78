import type { Subscription } from '../../contracts/channel.js'
import { WaybillError } from '../../support/errors.js'
import { messageOf } from '../../support/text.js'
import type { Failure } from '../spi/message.js'
import type { SendResult } from '../spi/transport.js'
import { knownTime } from './headers.js'

/** Throws what `DeadLetterQueue.requeue` must reject with, unless the broker has stored the message. */
export function checkRequeued({ channel }: Subscription, result: SendResult): void {
  if (!('cause' in result)) return
  const { status, cause } = result
  if (status === 'refused' || status === 'invalid') throw new WaybillError('SEND_REFUSED', messageOf(cause), { cause })
  if (status !== 'full') throw cause
  const text = `"${channel.contract}" is at its cap. The letters that are left stay where they are.`
  throw new WaybillError('CHANNEL_FULL', text, { cause })
}

/**
 * The `failure` of a dead letter that Waybill did not write. `ref` must be the same in each scan. A `failedAt` that is
 * absent or no usable date becomes 0, which stands for unknown.
 */
export function movedByBroker(known: { ref: string; error: string; failedAt: number | undefined }): Failure {
  const { ref, error, failedAt = 0 } = known
  return { ref, reason: 'moved-by-broker', error, attempts: 0, failedAt: knownTime(failedAt) ?? 0 }
}
