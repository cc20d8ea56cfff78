import type { Connection, ConnectionContext } from '@waybill/core/transport'
import { Aws } from './aws.js'
import { SqsConsumer } from './consumer.js'
import { sqsDeadLetters } from './dead-letters.js'
import { Directory } from './directory.js'
import { deferredEntry } from './entries.js'
import { authenticationFailed, isFault } from './errors.js'
import { liveName } from './names.js'
import type { Settings } from './options.js'
import { Queue } from './queue.js'
import type { Scan } from './scan.js'
import { Sender } from './sender.js'
import { SqsTopology } from './topology.js'

/** Each request stands alone, so this connection is never lost. Only its requests fail. */
export async function connect(settings: Settings, context: ConnectionContext): Promise<Connection> {
  const aws = new Aws(settings, context)
  const directory = new Directory(aws)
  const sender = new Sender(aws, directory)
  const scans = new Set<Scan>()
  try {
    await directory.ping(settings.connectTimeoutMs)
  } catch (error) {
    throw isFault(error, 'unauthenticated') ? authenticationFailed(error) : error
  }
  return {
    topology: new SqsTopology(aws, directory),
    send: (channel, batch) => sender.send(channel, batch),
    async consume({ name, channel: { ordered } }, intake) {
      return new SqsConsumer(new Queue(aws, await directory.queueUrl(liveName(name, ordered)), ordered), intake)
    },
    defer({ name, channel }, message, delayMs) {
      // A delay counts against the retention, so a wait of nearly all of it would let the copy expire as it came due.
      const hopMs = Math.min(delayMs, channel.retentionMs / 2)
      return sender.store(liveName(name, false), deferredEntry(message, hopMs, settings.maxMessageBytes))
    },
    deadLetters: (subscription) => sqsDeadLetters({ aws, directory, sender, scans }, subscription),
    ping: () => directory.ping(),
    async close() {
      await Promise.all([...scans].map((scan) => scan.close()))
    },
  }
}
