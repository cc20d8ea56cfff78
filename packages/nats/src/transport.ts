import { loadClient, METADATA_RESERVE_BYTES, timingOf, type BrokerUrl, type Transport } from '@waybill/core/transport'
import { TRANSPORT_NAME } from './names.js'
import { DEDUP_WINDOW_MS, LONGEST_DURATION_MS } from './limits.js'
import { parseSettings, settingsFromUrl, type NatsOptions, type Settings } from './options.js'

/** NATS JetStream 2.9 or newer, through the `nats` package. */
export function nats(options: NatsOptions): Transport {
  return transportFor(parseSettings(options))
}

export async function fromUrl(url: BrokerUrl): Promise<Transport> {
  const settings = settingsFromUrl(url)
  await load()
  return transportFor(settings)
}

function load(): Promise<typeof import('./connection.js')> {
  return loadClient('NATS', ['nats'], () => import('./connection.js'))
}

function transportFor(settings: Settings): Transport {
  const maxBodyBytes = settings.maxMessageBytes - METADATA_RESERVE_BYTES
  return {
    name: TRANSPORT_NAME,
    address: `${settings.tls ? 'natss' : 'nats'}://${settings.servers.join()}`,
    capabilities: {
      maxBodyBytes: { command: maxBodyBytes, event: maxBodyBytes },
      bodyCharset: 'unicode',
      maxLeaseMs: Infinity,
      maxRetentionMs: LONGEST_DURATION_MS,
      dedup: { windowMs: DEDUP_WINDOW_MS, channels: 'all', reported: true },
      partitioned: true,
      stuckKeyBlocks: 'partition',
      shortestDeferMs: 10,
      replay: true,
      broadcast: true,
      caps: { command: ['maxMessages', 'maxBytes'], event: ['maxMessages', 'maxBytes'] },
    },
    timing: timingOf(settings),
    batch: { messages: 128, bytes: 1024 * 1024, inFlight: 8 },
    connect: async (context) => (await load()).connect(settings, context),
  }
}
