import type { Connection, ConnectionContext } from 'waybill/transport'
import { BroadcastConsumers } from './consuming/broadcast.js'
import { joinGroup } from './consuming/group-consumer.js'
import type { PreviousConsumers } from './consuming/offsets/lost-offsets.js'
import { createContext } from './context.js'
import { kafkaDeadLetters } from './dead-letters/dead-letters.js'
import { tierFor } from './delays/tiers.js'
import { explainDisconnect, rethrow } from './errors.js'
import type { Settings } from './options.js'
import { KafkaSender } from './sending/sender.js'
import { StatsReader } from './stats.js'
import { EventGroups } from './topology/event-groups.js'
import { rewindGroup } from './topology/groups.js'
import { topicOf, waitTopicOf } from './topology/names.js'
import { replayWindowOf } from './topology/topics.js'
import { kafkaTopology } from './topology/topology.js'
import { toRecord } from './wire.js'

/**
 * Never reports the connection as lost. A cluster is many sockets that come and go, and the client dials each again by
 * itself.
 */
export async function connect(settings: Settings, connectionContext: ConnectionContext): Promise<Connection> {
  const context = createContext(settings, connectionContext)
  const { client } = context
  await client.ping().catch((error: unknown) => rethrow(explainDisconnect(error, settings)))
  const sender = new KafkaSender(context)
  const broadcasts = new BroadcastConsumers(context)
  const previousConsumers: PreviousConsumers = new Map()
  // Stats and lists of groups have sockets of their own, so that no other request waits behind theirs.
  const observing = { ...context, client: client.withOwnSockets() }
  const stats = new StatsReader(observing)
  const eventGroups = new EventGroups(observing)

  return {
    topology: kafkaTopology(context),
    send: (channel, batch) => sender.send(channel, batch),
    consume: (subscription, intake) =>
      subscription.broadcast === undefined
        ? joinGroup(context, previousConsumers, subscription, intake).catch(rethrow)
        : broadcasts.consume(subscription, intake).catch(rethrow),
    rewind: (subscription, to) => rewindGroup(client, subscription, to).catch(rethrow),
    replayWindowMs: ({ channel }) => replayWindowOf(client, topicOf(channel)).catch(rethrow),
    defer: (subscription, message, delayMs) =>
      sender.store(waitTopicOf(subscription), tierFor(delayMs), toRecord(message, undefined), message).catch(rethrow),
    deadLetters: (subscription) => kafkaDeadLetters(client, sender, subscription),
    stats: (subscription) =>
      subscription.broadcast === undefined
        ? stats.ofGroup(subscription).catch(rethrow)
        : stats.ofBroadcast(subscription, broadcasts.positionOf(subscription)).catch(rethrow),
    unfinished: (subscription) => stats.unfinished(subscription).catch(rethrow),
    groups: (channel) => eventGroups.of(channel).catch(rethrow),
    ping: () => client.ping().catch(rethrow),
    // Kafka's protocol has no request for closing. The sockets end when the context's signal aborts.
    close: () => Promise.resolve(),
  }
}
