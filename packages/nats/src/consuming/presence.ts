import type { Subscription } from '@waybill/core/transport'
import type { Client } from '../client/client.js'
import { NotDelivered } from '../errors.js'
import { EMPTY } from '../client/message.js'
import { presenceSubject } from '../topology/names.js'

// The server's figures cannot tell whether a group runs: a member with a full window has no pull open, and what one
// gave back as it left is still pending.

export function answerPresenceChecks(
  client: Client,
  subscription: Subscription,
  signal: AbortSignal,
  denied: (error: Error) => void,
): void {
  client.denials.on('subscription', presenceSubject(subscription), denied, signal)
  const checks = client.subscribe(presenceSubject(subscription), {
    onMessage: ({ reply }) => reply && client.connection.tryPublish(reply, EMPTY),
  })
  signal.addEventListener('abort', () => checks.unsubscribe())
}

/** A member that is connected and silent counts too. */
export async function hasMembers(client: Client, subscription: Subscription): Promise<boolean> {
  try {
    await client.connection.requestForeign(presenceSubject(subscription), EMPTY)
    return true
  } catch (error) {
    // It was the connection that was silent, if this fails.
    await client.ping()
    return !(error instanceof NotDelivered)
  }
}

/** As `hasMembers`, with no wait for a silent one: the server says that nobody listens before it answers a ping. */
export async function hasListeners(client: Client, subscription: Subscription): Promise<boolean> {
  const answered = client.connection.requestForeign(presenceSubject(subscription), EMPTY).then(
    () => true,
    (error: unknown) => {
      if (error instanceof NotDelivered) return false
      throw error
    },
  )
  return Promise.race([answered, client.ping().then(() => true)])
}
