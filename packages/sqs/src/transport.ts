import { defineTransport, METADATA_RESERVE_BYTES, type Transport } from 'waybill/transport'
import {
  COUNTS_LAG_MS,
  DEDUP_WINDOW_MS,
  MAX_BATCH_ENTRIES,
  MAX_VISIBILITY_MS,
  MAX_RETENTION_SECONDS,
  MAX_TOPIC_MESSAGE_BYTES,
} from './limits.js'
import { parseSettings, settingsFromUrl, type SqsOptions } from './options.js'
import { TRANSPORT_NAME } from './topology/names.js'

const factory = defineTransport({
  name: TRANSPORT_NAME,
  packages: ['@aws-sdk/client-sqs', '@aws-sdk/client-sns'],
  parseSettings,
  settingsFromUrl,
  load: () => import('./connection.js'),
  describe: ({ region, endpoint, maxMessageBytes }) => ({
    system: 'aws_sqs',
    address: endpoint === undefined ? `sqs://${region}` : `sqs://${region}?endpoint=${endpoint}`,
    capabilities: {
      maxBodyBytes: {
        command: maxMessageBytes - METADATA_RESERVE_BYTES,
        event: Math.min(maxMessageBytes, MAX_TOPIC_MESSAGE_BYTES) - METADATA_RESERVE_BYTES,
      },
      bodyCharset: 'bmp',
      maxLeaseMs: MAX_VISIBILITY_MS,
      maxRetentionMs: MAX_RETENTION_SECONDS * 1000,
      dedup: { windowMs: DEDUP_WINDOW_MS, channels: 'ordered', reported: false },
      partitioned: false,
      countsLagMs: COUNTS_LAG_MS,
      deadLetterScans: 'slow',
      stuckKeyBlocks: 'key',
      shortestDeferMs: 1000,
      broadcast: true,
    },
    batch: { messages: MAX_BATCH_ENTRIES, bytes: maxMessageBytes, inFlight: 32 },
    facts: {
      partitions: () => undefined,
      absentStats: ['oldestAgeMs', 'partitions'],
      orderedBatch: 'at most ten messages of each key',
      deadLetters:
        'held while they are listed, in no fixed order, about 120,000 at a time, and gone if no worker renews them for 14 days',
    },
    alternatives: {
      replay: ['Kafka', 'NATS', 'memory'],
      'command.maxMessages': ['RabbitMQ', 'NATS', 'memory'],
      'command.maxBytes': ['RabbitMQ', 'NATS', 'memory'],
      'event.maxMessages': ['NATS', 'memory'],
      'event.maxBytes': ['Kafka', 'NATS', 'memory'],
    },
  }),
})

/** Amazon SQS for commands, and SNS in front of SQS for events. Needs `@aws-sdk/client-sqs` and `@aws-sdk/client-sns`. */
export function sqs(options: SqsOptions): Transport {
  return factory.create(options)
}

export const { fromUrl } = factory
