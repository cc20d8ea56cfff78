import {
  lazyTransport,
  loadedTransport,
  METADATA_RESERVE_BYTES,
  type BrokerUrl,
  type LazyAdapter,
  type Transport,
} from '@waybill/core/transport'
import { LONGEST_DURATION_MS } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'
import { parseSettings, settingsFromUrl, type NatsOptions, type Settings } from './options.js'

const adapter: LazyAdapter<Settings> = {
  name: TRANSPORT_NAME,
  packages: ['nats'],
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
        stuckKeyBlocks: 'partition',
        shortestDeferMs: 10,
        replay: true,
        broadcast: true,
        caps: { command: ['maxMessages', 'maxBytes'], event: ['maxMessages', 'maxBytes'] },
      },
      batch: { messages: 128, bytes: 1024 * 1024, inFlight: 8 },
    }
  },
}

/** NATS JetStream 2.9 or newer, through the `nats` package. */
export function nats(options: NatsOptions): Transport {
  return lazyTransport(adapter, parseSettings(options))
}

export async function fromUrl(url: BrokerUrl): Promise<Transport> {
  return loadedTransport(adapter, settingsFromUrl(url))
}
