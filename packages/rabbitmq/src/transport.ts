import { defineTransport, METADATA_RESERVE_BYTES, type Transport } from 'waybill/transport'
import { DELAY_TIERS_MS } from './delays/tiers.js'
import { CONSUMER_TIMEOUT_MS } from './limits.js'
import { addressOf, parseSettings, settingsFromUrl, type RabbitmqOptions } from './options.js'
import { partitionsOf, TRANSPORT_NAME } from './topology/names.js'

const factory = defineTransport({
  name: TRANSPORT_NAME,
  packages: ['amqplib'],
  parseSettings,
  settingsFromUrl,
  load: () => import('./connection.js'),
  describe(settings) {
    const maxBodyBytes = settings.maxMessageBytes - METADATA_RESERVE_BYTES
    return {
      system: 'rabbitmq',
      address: addressOf(settings),
      capabilities: {
        maxBodyBytes: { command: maxBodyBytes, event: maxBodyBytes },
        bodyCharset: 'unicode',
        maxLeaseMs: CONSUMER_TIMEOUT_MS,
        maxRetentionMs: Infinity,
        partitioned: true,
        exclusivePartitions: true,
        deadLetterScans: 'serial',
        stuckKeyBlocks: 'key',
        shortestDeferMs: DELAY_TIERS_MS[0],
        broadcast: true,
        // A group's full queue would drop its oldest silently, or refuse an event that the other groups get.
        caps: { command: ['maxMessages', 'maxBytes'], event: [] },
      },
      // AMQP has no batches. A batch only shares a timer and a promise, so small ones keep messages flowing evenly.
      batch: { messages: 128, bytes: 1024 * 1024, inFlight: 16 },
      facts: {
        partitions: (channel) => (channel.ordered ? partitionsOf(channel) : undefined),
        absentStats: ['inFlight', 'delayed while a worker runs', 'oldestAgeMs'],
        orderedBatch: 'at most the prefetch of its partitions: by default 256 messages, and 32 of one key',
        deadLetters: 'held while they are listed, so one call runs at a time',
      },
      alternatives: {
        replay: ['Kafka', 'NATS', 'memory'],
        'event.maxMessages': ['NATS', 'memory'],
        'event.maxBytes': ['Kafka', 'NATS', 'memory'],
      },
    }
  },
})

/** RabbitMQ 4, on quorum queues. Needs the package `amqplib`. */
export function rabbitmq(options: RabbitmqOptions): Transport {
  return factory.create(options)
}

export const { fromUrl } = factory
