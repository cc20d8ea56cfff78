import { messageOf } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { Incoming } from '../client/message.js'
import { rereadMessage } from '../client/stored-messages.js'
import { originOf } from '../wire.js'

/** After this many deliveries a message goes on without its headers, so that it cannot stop its partition for good. */
const MAX_TRIES = 3

/**
 * Gets the valid headers of a delivery from its stream, after the client has refused one line and with it all of them.
 * Among them may be the id by which the inbox knows a repeat. `undefined`: try again at the next delivery.
 */
export async function recoverHeaders(client: Client, incoming: Incoming): Promise<Incoming | undefined> {
  const { stream, streamSequence: seq, deliveries } = originOf(incoming.reply)
  try {
    const stored = await rereadMessage(client, stream, { seq }, incoming.body.length)
    if (stored === undefined) throw new Error('the stream no longer has the message')
    return { ...incoming, headers: stored.headers }
  } catch (error) {
    if (deliveries < MAX_TRIES) return undefined
    client.context.logger.warn(
      { stream, seq, reason: messageOf(error) },
      'A NATS message has an invalid header and could not be read again, so it is handled without its headers',
    )
    return incoming
  }
}
