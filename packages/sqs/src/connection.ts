import { loadTls, type Connection, type ConnectionContext } from '@waybill/core/transport'
import { AwsClient } from './client/aws-client.js'
import { consume } from './consuming/consume.js'
import { sqsDeadLetters } from './dead-letters/dead-letters.js'
import { Resolver } from './client/resolver.js'
import { connectError, isClockSkew } from './errors.js'
import { claim, type Readers } from './topology/existing.js'
import type { Settings } from './options.js'
import { DeadLetterRenewal } from './dead-letters/renewal.js'
import type { DeadLetterScan } from './dead-letters/scan.js'
import { SqsSender } from './sending/sender.js'
import { statsOf } from './stats.js'
import { SqsTopology } from './topology/topology.js'

/** Each request stands alone, so this connection is never lost. Only its requests fail. */
export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  await loadTls(settings.tls)
  const aws = new AwsClient(settings, context)
  const resolver = new Resolver(aws)
  const sender = new SqsSender(aws, resolver)
  const topology = new SqsTopology(aws, resolver)
  const readers: Readers = new Map()
  const scans = new Set<DeadLetterScan>()
  const renewal = new DeadLetterRenewal({ aws, resolver, sender }, context.logger)
  try {
    await aws.retry(() => resolver.ping(settings.connectTimeoutMs), isClockSkew)
  } catch (error) {
    throw connectError(error, settings)
  }
  return {
    topology,
    send: (channel, batch) => sender.send(channel, batch),
    async consume(subscription, intake) {
      claim(readers, subscription)
      renewal.add(subscription)
      return consume({ aws, resolver, topology, sender, logger: context.logger }, subscription, intake)
    },
    defer: ({ name }, message, delayMs) => sender.defer(name, message, delayMs),
    deadLetters: (subscription) => sqsDeadLetters({ aws, resolver, sender }, scans, subscription),
    stats: (subscription) => statsOf(aws, resolver, subscription),
    ping: () => resolver.ping(),
    async close() {
      await Promise.all([renewal.close(), ...[...scans].map((scan) => scan.close())])
    },
  }
}
