import type { Message, Transport } from '@waybill/core/internal'
import { observed } from '../observed.js'
import { MAIN_GROUP } from './config.js'
import type { Recorder } from './history.js'
import { describeBody, leaks } from './payload.js'

/**
 * Records each message that a bus hands to the broker or gets from it, and checks received bodies for a leaked field.
 * Where sends are idempotent, a resend is not recorded, so that the checker excuses no second copy.
 */
export function recording(transport: Transport, record: Recorder): Transport {
  const sent = new WeakSet<Message>()
  return observed(transport, {
    sending({ contract }, message) {
      if (sent.has(message)) return
      if (transport.capabilities.idempotentSends) sent.add(message)
      const id = describeBody(contract, message.body)?.id
      if (id !== undefined) record({ type: 'transmitted', id })
    },
    delivering({ message: { body } }, { channel, group = MAIN_GROUP }) {
      const message = describeBody(channel.contract, body)
      if (message === undefined) return
      record({ ...message, type: 'received', group })
      if (leaks(body)) record({ type: 'leaked', id: message.id })
    },
  })
}
