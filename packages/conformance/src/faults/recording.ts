import type { Transport } from '@waybill/core/transport'
import { observed } from '../observed.js'
import type { Recorder } from './history.js'
import { MAIN_GROUP } from './part.js'
import { describeBody, leaks } from './payload.js'

/** Records each message of a drill that a bus hands to the broker or gets from it, and looks into what it gets. */
export function recording(transport: Transport, record: Recorder): Transport {
  return observed(transport, {
    sending({ contract }, { body }) {
      const id = describeBody(contract, body)?.id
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
