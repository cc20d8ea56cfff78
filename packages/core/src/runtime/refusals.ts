import type { Channel } from '../contracts/channel.js'
import { WaybillError } from '../support/errors.js'
import type { Transport } from '../transport/transport.js'

/** Refuses a contract that the broker cannot honour. */
export function checkChannel({ contract, retentionMs }: Channel, { name, capabilities }: Transport): void {
  if (retentionMs <= capabilities.maxRetentionMs) return
  throw new WaybillError(
    'UNSUPPORTED',
    `"${contract}" asks for a retention of ${retentionMs} ms, and ${name} keeps a message for at most ` +
      `${capabilities.maxRetentionMs} ms. Lower retentionMs.`,
  )
}
