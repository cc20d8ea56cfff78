import type { Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { EMPTY } from '../client/message.js'
import { NotDelivered } from '../errors.js'
import { presenceSubject } from '../topology/names.js'

// The server's figures cannot tell whether a group is running: a worker with a full window has no pull open, and the
// messages that a worker released as it left still count as pending. So workers answer presence checks.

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

/** A worker that is connected and does not answer counts too. */
export async function hasWorkers(client: Client, subscription: Subscription): Promise<boolean> {
  try {
    await client.connection.request(presenceSubject(subscription), EMPTY)
    return true
  } catch (error) {
    // If this ping fails, the silence was the connection's and not a worker's.
    await client.ping()
    return !(error instanceof NotDelivered)
  }
}

/**
 * As `hasWorkers`, but with no wait for a silent worker: the server reports "no responders" before it answers a ping.
 */
export async function hasWorkersQuickly(client: Client, subscription: Subscription): Promise<boolean> {
  const answered = client.connection.request(presenceSubject(subscription), EMPTY).then(
    () => true,
    (error: unknown) => {
      if (error instanceof NotDelivered) return false
      throw error
    },
  )
  return Promise.race([answered, client.ping().then(() => true)])
}
