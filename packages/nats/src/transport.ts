import { defineTransport, METADATA_RESERVE_BYTES, type Transport } from 'waybill/transport'
import { LONGEST_DURATION_MS } from './limits.js'
import { parseSettings, settingsFromUrl, type NatsOptions } from './options.js'
import { partitionCount, TRANSPORT_NAME } from './topology/names.js'

const factory = defineTransport({
  name: TRANSPORT_NAME,
  packages: ['nats'],
  parseSettings,
  settingsFromUrl,
  load: () => import('./connection.js'),
  describe({ tls, hosts, maxMessageBytes, duplicateWindowMs }) {
    const maxBodyBytes = maxMessageBytes - METADATA_RESERVE_BYTES
    return {
      system: 'nats',
      address: `${tls ? 'natss' : 'nats'}://${hosts.join()}`,
      capabilities: {
        maxBodyBytes: { command: maxBodyBytes, event: maxBodyBytes },
        bodyCharset: 'unicode',
        maxLeaseMs: Infinity,
        maxRetentionMs: LONGEST_DURATION_MS,
        dedup: { windowMs: duplicateWindowMs, channels: 'all', reported: true },
        partitioned: true,
        exclusivePartitions: true,
        deadLetterScans: 'concurrent',
        stuckKeyBlocks: 'partition',
        shortestDeferMs: 10,
        replay: true,
        broadcast: true,
        caps: { command: ['maxMessages', 'maxBytes'], event: ['maxMessages', 'maxBytes'] },
      },
      batch: { messages: 128, bytes: 1024 * 1024, inFlight: 8 },
      facts: {
        partitions: (channel) => (channel.ordered ? partitionCount(channel) : undefined),
        absentStats: [],
        orderedBatch: 'at most one message of each partition',
        deadLetters: 'read without being held, so calls can overlap',
      },
    }
  },
})

/** NATS JetStream 2.14 or newer, through the `nats` package. */
export function nats(options: NatsOptions): Transport {
  return factory.create(options)
}

export const { fromUrl } = factory
