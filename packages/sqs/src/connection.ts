import { loadTls, type Connection, type ConnectionContext } from 'waybill/transport'
import { AwsClient } from './client/aws-client.js'
import { Resolver } from './client/resolver.js'
import { consume } from './consuming/consumer.js'
import { SqsDeadLetters } from './dead-letters/dead-letters.js'
import { DeadLetterRenewal } from './dead-letters/renewal.js'
import { connectError, isClockSkew } from './errors.js'
import type { Settings } from './options.js'
import { SqsSender } from './sending/sender.js'
import { statsOf, unfinishedOf } from './stats.js'
import { EventGroups } from './topology/event-groups.js'
import { SqsTopology } from './topology/topology.js'

/** Each request stands alone, so this connection is never lost. Only its requests fail. */
export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  await loadTls(settings.tls)
  const aws = new AwsClient(settings, context)
  const resolver = new Resolver(aws)
  const sender = new SqsSender(aws, resolver)
  const topology = new SqsTopology(aws, resolver)
  const deadLetters = new SqsDeadLetters(aws, resolver, sender)
  const renewal = new DeadLetterRenewal(aws, resolver, deadLetters)
  const eventGroups = new EventGroups(aws, resolver)
  try {
    await aws.retry(() => resolver.ping(settings.connectTimeoutMs), isClockSkew)
  } catch (error) {
    throw connectError(error, settings)
  }
  return {
    topology,
    send: (channel, batch) => sender.send(channel, batch),
    async consume(subscription, intake) {
      renewal.add(subscription)
      return consume({ resolver, topology, sender }, subscription, intake)
    },
    defer: (subscription, message, delayMs) => sender.defer(subscription, message, delayMs),
    deadLetters: (subscription) => deadLetters.queueOf(subscription),
    stats: (subscription) => statsOf(resolver, subscription),
    unfinished: (subscription) => unfinishedOf(resolver, subscription),
    groups: (channel) => eventGroups.of(channel),
    ping: () => resolver.ping(),
    async close() {
      await Promise.all([renewal.close(), deadLetters.close()])
    },
  }
}
