import { defineTransport, METADATA_RESERVE_BYTES, type Transport } from 'waybill/transport'
import { partitionsOf, TRANSPORT_NAME } from './topology/names.js'
import { parseSettings, settingsFromUrl, type KafkaOptions } from './options.js'
import { SHORTEST_WAIT_MS } from './delays/tiers.js'

const factory = defineTransport({
  name: TRANSPORT_NAME,
  packages: ['kafkajs@2.2.4'],
  parseSettings,
  settingsFromUrl,
  load: () => import('./connection.js'),
  describe({ hosts, tls, maxMessageBytes }) {
    const maxBodyBytes = maxMessageBytes - METADATA_RESERVE_BYTES
    return {
      system: 'kafka',
      address: `${tls ? 'kafkas' : 'kafka'}://${hosts.join()}`,
      capabilities: {
        maxBodyBytes: { command: maxBodyBytes, event: maxBodyBytes },
        bodyCharset: 'unicode',
        maxLeaseMs: Infinity,
        maxRetentionMs: Infinity,
        idempotentSends: true,
        partitioned: true,
        exclusivePartitions: true,
        deadLetterScans: 'concurrent',
        stuckKeyBlocks: 'key',
        shortestDeferMs: SHORTEST_WAIT_MS,
        replay: true,
        broadcast: true,
        caps: { command: [], event: ['maxBytes'] },
      },
      // Kafka's size limit applies to all that one request brings to a partition.
      batch: { messages: 1000, bytes: maxMessageBytes, inFlight: 2 },
      facts: {
        partitions: partitionsOf,
        absentStats: ['inFlight'],
        deadLetters: 'read without being held, so calls can overlap',
      },
      alternatives: {
        'command.maxMessages': ['RabbitMQ', 'NATS', 'memory'],
        'command.maxBytes': ['RabbitMQ', 'NATS', 'memory'],
        'event.maxMessages': ['NATS', 'memory'],
      },
    }
  },
})

/** Apache Kafka, through `kafkajs`. */
export function kafka(options: KafkaOptions): Transport {
  return factory.create(options)
}

export const { fromUrl } = factory
