import type { NatsConnection } from 'nats'
import { retry, sleep } from 'waybill/transport'
import { PULL_EXPIRY_MS } from '../consuming/pull.js'
import type { Client } from './client.js'
import { dial } from './dial.js'

const REDIAL_MS = 250

/** By then the pulls on a replaced connection have expired. The server closes it after 10 seconds by default. */
const OVERLAP_MS = PULL_EXPIRY_MS + 2000

/**
 * Moves the client to another connection whenever its server enters lame duck mode. An acknowledgement is good on any
 * connection, so leases outlive the move. Rejects when a connection closes in any other way, or no server takes over.
 */
export async function followLameDucks(client: Client): Promise<never> {
  const { context } = client
  for (;;) {
    const old = client.connection
    await Promise.race([old.lameDuck, old.closed.then((error) => Promise.reject(error))])
    context.logger.info({}, 'The NATS server is in lame duck mode. Moving to another connection')
    client.moveTo(await dialReplacement(client))
    void sleep(context.clock, OVERLAP_MS, context.signal).then(() => old.drain())
  }
}

/** A lame duck takes no new connection. If it is the only host, this waits for its restart while leases can last. */
function dialReplacement({ connection: old, context, settings }: Client): Promise<NatsConnection> {
  const { clock, signal } = context
  let giveUpAt = Infinity
  void old.closed.then(() => (giveUpAt = clock.monotonic() + settings.leaseMs / 2))
  const when = (): boolean => clock.monotonic() <= giveUpAt
  return retry(() => dial(settings, context), { clock, signal, when, backoff: () => REDIAL_MS })
}
