import type { Channel } from '../contracts/channel.js'
import type { OutboxSend } from '../storage/outbox.js'
import type { StoreSession, Transaction } from '../storage/store.js'
import { messageOf } from '../support/text.js'
import type { Message } from '../transport/spi/message.js'
import { unsendable } from './errors.js'
import type { Receipt } from './types.js'

export type Outbox = Pick<StoreSession<Transaction>, 'beginSend'>

/** The last stage of a send with `tx`. Once the insert is under way, only a rollback can undo it. */
export async function writeToOutbox(
  outbox: OutboxSend | undefined,
  channel: Channel,
  message: Message,
  signal: AbortSignal | undefined,
): Promise<Receipt> {
  const contract = { name: channel.contract }
  const { id } = message
  if (outbox === undefined) throw unsendable('STORE_REQUIRED', contract, 'tx needs a bus with a store', undefined, id)
  if (signal?.aborted) throw unsendable('SEND_ABORTED', contract, 'its signal aborted', signal.reason, id)
  try {
    await outbox.write(channel, message)
  } catch (cause) {
    throw unsendable('OUTBOX_WRITE_FAILED', contract, `the write to the outbox failed: ${messageOf(cause)}`, cause, id)
  }
  return { id, stored: channel.transient !== true, duplicate: false }
}
