import { loadTls, type Connection, type ConnectionContext } from '@waybill/core/transport'
import { Aws } from './client/aws-client.js'
import { consume } from './consuming/consume.js'
import { sqsDeadLetters } from './dead-letters/dead-letters.js'
import { Directory } from './client/resolver.js'
import { connectError, isAboutClock } from './errors.js'
import { claim, type Readers } from './topology/existing.js'
import type { Settings } from './options.js'
import { Renewal } from './dead-letters/renewal.js'
import type { Scan } from './dead-letters/scan.js'
import { Sender } from './sending/sender.js'
import { statsOf } from './stats.js'
import { SqsTopology } from './topology/topology.js'

/** Each request stands alone, so this connection is never lost. Only its requests fail. */
export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  await loadTls(settings.tls)
  const aws = new Aws(settings, context)
  const directory = new Directory(aws)
  const sender = new Sender(aws, directory)
  const topology = new SqsTopology(aws, directory)
  const readers: Readers = new Map()
  const scans = new Set<Scan>()
  const renewal = new Renewal({ aws, directory, sender }, context.logger)
  try {
    await aws.persist(() => directory.ping(settings.connectTimeoutMs), isAboutClock)
  } catch (error) {
    throw connectError(error, settings)
  }
  return {
    topology,
    send: (channel, batch) => sender.send(channel, batch),
    async consume(subscription, intake) {
      claim(readers, subscription)
      renewal.add(subscription)
      return consume({ aws, directory, topology, sender, logger: context.logger }, subscription, intake)
    },
    defer: ({ name }, message, delayMs) => sender.defer(name, message, delayMs),
    deadLetters: (subscription) => sqsDeadLetters({ aws, directory, sender }, scans, subscription),
    stats: (subscription) => statsOf(aws, directory, subscription),
    ping: () => directory.ping(),
    async close() {
      await Promise.all([renewal.close(), ...[...scans].map((scan) => scan.close())])
    },
  }
}
