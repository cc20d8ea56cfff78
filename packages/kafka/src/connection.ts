import type { Connection, ConnectionContext } from '@waybill/core/transport'
import { BroadcastConsumers } from './consuming/broadcast.js'
import { Cluster } from './client/cluster/cluster.js'
import { joinGroup } from './consuming/group-consumer.js'
import { kafkaDeadLetters } from './dead-letters/dead-letters.js'
import { explainHangUp } from './client/errors.js'
import { GroupOwnership } from './topology/existing.js'
import { rewindGroup } from './topology/groups.js'
import { topicOf, waitTopicOf } from './topology/names.js'
import type { Settings } from './options.js'
import { Sender } from './sending/sender.js'
import { StatsReader } from './stats.js'
import { tierFor } from './delays/tiers.js'
import { replayWindowOf } from './topology/topics.js'
import { kafkaTopology } from './topology/topology.js'
import { toRecord } from './wire.js'

/** A cluster is many sockets that come and go, so this never reports the connection as lost. Each line redials. */
export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const cluster = new Cluster(settings, context)
  // Unlike the handshake, this fails on a listener that wants credentials and got none, and it renews a SASL session.
  const ping = async (): Promise<void> => {
    await cluster.requestAny((broker) => broker.ping())
  }
  await ping().catch((error: unknown) => {
    throw explainHangUp(error, settings)
  })
  const sender = new Sender(cluster)
  const staleMemberIds = new Map<string, string>()
  const broadcasts = new BroadcastConsumers(cluster)
  const groupOwnership = new GroupOwnership()
  // Over sockets of its own, so that no send waits behind a reading.
  const stats = new StatsReader(new Cluster(settings, context, cluster.dialer))
  return {
    topology: kafkaTopology(cluster),
    send: (channel, batch) => sender.send(channel, batch),
    async consume(subscription, intake) {
      if (subscription.broadcast !== undefined) return broadcasts.consume(subscription, intake)
      groupOwnership.register(subscription)
      return joinGroup(cluster, staleMemberIds, subscription, intake)
    },
    rewind: (subscription, to) => rewindGroup(cluster, subscription, to),
    replayWindowMs: ({ channel }) => replayWindowOf(cluster, topicOf(channel)),
    defer: (subscription, message, delayMs) =>
      sender.store(waitTopicOf(subscription), tierFor(delayMs), toRecord(message, undefined), message),
    deadLetters: (subscription) => kafkaDeadLetters(cluster, sender, subscription),
    stats: (subscription) =>
      subscription.broadcast === undefined
        ? stats.ofGroup(subscription)
        : stats.ofBroadcast(subscription, broadcasts.positionOf(subscription)),
    ping,
    // Kafka's protocol has no goodbye.
    close: () => Promise.resolve(),
  }
}
