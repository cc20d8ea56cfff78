import { ignore, lifetime, sleep, type ConnectionContext } from '@waybill/core/transport'
import type { Client } from './client.js'
import { dial } from './dial.js'
import { ServerConnection } from './server-connection.js'
import type { Settings } from '../options.js'
import { PULL_EXPIRY_MS } from '../consuming/pull.js'
import { describeServer } from './server.js'

const REDIAL_MS = 250

/** By then the pulls on a replaced connection have expired. The server closes it after 10 seconds by default. */
const OVERLAP_MS = PULL_EXPIRY_MS + 2000

/**
 * Moves the client to another connection whenever its server enters lame duck mode. An acknowledgement is good on any
 * connection, so leases outlive the move. Rejects when a connection closes in any other way, or no server takes over.
 */
export async function followLameDucks(client: Client, first: ServerConnection, settings: Settings): Promise<never> {
  const { context } = client
  for (let line = first; ;) {
    await Promise.race([line.lameDuck, line.closed.then((error) => Promise.reject(error))])
    context.logger.info({}, 'The NATS server is in lame duck mode. Moving to another connection')
    const old = line
    line = await replace(old, settings, context)
    client.moveTo(line)
    void sleep(context.clock, OVERLAP_MS, context.signal).then(() => client.retire(old))
  }
}

/** A lame duck takes no new connection. If it is the only host, this waits for its restart while leases can last. */
async function replace(
  old: ServerConnection,
  settings: Settings,
  context: ConnectionContext,
): Promise<ServerConnection> {
  const { clock, service, signal } = context
  let giveUpAt = Infinity
  void old.closed.then(() => (giveUpAt = clock.monotonic() + settings.leaseMs / 2))
  for (;;) {
    const life = lifetime(signal)
    const connection = await dial(settings, { service, signal: life.signal }).catch((error: unknown) => {
      life.abort()
      if (signal.aborted || clock.monotonic() > giveUpAt) throw error
    })
    if (connection !== undefined) {
      describeServer(connection.info, settings)
      const line = new ServerConnection(connection)
      line.closed.then(() => life.abort(), ignore)
      return line
    }
    await sleep(clock, REDIAL_MS, signal)
  }
}
