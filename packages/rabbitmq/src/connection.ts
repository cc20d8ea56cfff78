import { ignore, type Connection, type ConnectionContext } from 'waybill/transport'
import { Client } from './client/client.js'
import { checkVersion } from './client/versions.js'
import { consume } from './consuming/consumer.js'
import { rabbitmqDeadLetters } from './dead-letters/dead-letters.js'
import type { Settings } from './options.js'
import { RabbitMqSender } from './sending/sender.js'
import { rabbitmqStats } from './stats.js'
import { QuorumQueueSync } from './topology/quorum-queue-sync.js'
import { rabbitmqTopology } from './topology/topology.js'
import { LeaderCheck } from './client/leader-check.js'
import { UnfinishedCounter } from './unfinished-counter.js'
import { contentOf } from './wire.js'

export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const { service, clock, logger, signal } = context
  const { hosts, replicas, maxPrefetch, requestTimeoutMs } = settings
  // Buses spread over a cluster, but each keeps to one node: another node may not yet know a binding that it just made.
  const first = Math.floor(Math.random() * hosts.length)
  const dial = (purpose: string, lost = context.lost): Promise<Client> =>
    Client.dial(settings, { name: `${service} (waybill, ${purpose})`, clock, signal, lost }, first)

  // In a resource alarm the broker stops reading a connection that publishes. Acknowledgements must still get through.
  const [publishing, consuming] = await Promise.all([dial('publishing'), dial('consuming')])
  checkVersion(consuming.serverVersion)
  if (!consuming.readsExactly) {
    logger.warn({}, "This release of amqplib may alter other producers' 64-bit and binary headers. Install 2.4.4")
  }
  const sender = new RabbitMqSender(publishing)
  const scans = { dial: () => dial('dead letters', ignore), lockTimeoutMs: requestTimeoutMs }
  const leaders = new LeaderCheck(() => dial('leader checks', ignore))
  const counter = new UnfinishedCounter(consuming, leaders)

  return {
    topology: rabbitmqTopology(consuming, replicas, new QuorumQueueSync(() => dial('new queues', ignore), context)),
    send: (channel, batch) => sender.send(channel, batch),
    consume: (subscription, intake) =>
      consume({ client: consuming, sender, clock, logger, subscription, intake, maxPrefetch }),
    defer: (subscription, message, delayMs) => sender.defer(subscription, contentOf(message), delayMs),
    deadLetters: (subscription) => rabbitmqDeadLetters(subscription, sender, scans),
    stats: rabbitmqStats(consuming),
    unfinished: (subscription) => counter.count(subscription),
    ping: () => Promise.all([publishing.ping(), consuming.ping()]).then(ignore),
    close: () => Promise.all([publishing.close(), consuming.close(), leaders.close()]).then(ignore),
  }
}
