import { ignore, type Connection, type ConnectionContext } from '@waybill/core/transport'
import { Client } from './client/client.js'
import { consume } from './consuming/consumer.js'
import { rabbitmqDeadLetters } from './dead-letters/dead-letters.js'
import { QuorumQueueSync } from './topology/quorum-queue-sync.js'
import type { Settings } from './options.js'
import type { ScanScope } from './dead-letters/scan.js'
import { Sender } from './sending/sender.js'
import { Sources } from './consuming/sources.js'
import { rabbitmqStats } from './stats.js'
import { rabbitmqTopology } from './topology/topology.js'
import { checkVersion } from './client/versions.js'
import { contentOf } from './wire.js'

export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const { service, clock, logger, signal } = context
  // Buses spread over a cluster, but each keeps to one node: another may not yet route by a binding that it just made.
  const first = Math.floor(Math.random() * settings.hosts.length)
  const dial = (purpose: string, lost = context.lost): Promise<Client> =>
    Client.dial(settings, { name: `${service} (waybill, ${purpose})`, clock, signal, lost }, first)

  // In a resource alarm the broker stops reading a connection that publishes. Acknowledgements must still get through.
  const [publishing, consuming] = await Promise.all([dial('publishing'), dial('consuming')])
  checkVersion(consuming.serverVersion)
  const sender = new Sender(publishing, clock)
  const sources = new Sources(consuming)
  const flusher = new QuorumQueueSync(() => dial('new queues', ignore), context)
  const { maxPrefetch } = settings
  const scans: ScanScope = { dial: () => dial('dead letters', ignore), lockTimeoutMs: settings.requestTimeoutMs }

  return {
    topology: rabbitmqTopology(consuming, settings.replicas, flusher),
    send: (channel, batch) => sender.send(channel, batch),
    consume: (subscription, intake) =>
      consume({ client: consuming, sender, sources, clock, logger, subscription, intake, maxPrefetch }),
    defer: (subscription, message, delayMs) => sender.defer(subscription, contentOf(message), delayMs),
    deadLetters: (subscription) => rabbitmqDeadLetters(subscription, sender, scans),
    stats: rabbitmqStats(consuming, sources),
    async ping() {
      await Promise.all([publishing.ping(), consuming.ping()])
    },
    async close() {
      await Promise.all([publishing.close(), consuming.close()])
    },
  }
}
