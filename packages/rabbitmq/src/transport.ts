import {
  lazyTransport,
  loadedTransport,
  METADATA_RESERVE_BYTES,
  type BrokerUrl,
  type LazyAdapter,
  type Transport,
} from '@waybill/core/transport'
import { CONSUMER_TIMEOUT_MS } from './limits.js'
import { TRANSPORT_NAME } from './topology/names.js'
import { addressOf, parseSettings, settingsFromUrl, type RabbitmqOptions, type Settings } from './options.js'
import { DELAY_TIERS_MS } from './delays/tiers.js'

const adapter: LazyAdapter<Settings> = {
  name: TRANSPORT_NAME,
  packages: ['amqplib'],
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
        stuckKeyBlocks: 'key',
        shortestDeferMs: DELAY_TIERS_MS[0],
        broadcast: true,
        // A group's full queue would drop its oldest unheard, or refuse an event that the other groups get.
        caps: { command: ['maxMessages', 'maxBytes'], event: [] },
      },
      // AMQP has no batches. These only share a timer and a promise, so small ones keep the pipe evenly full.
      batch: { messages: 128, bytes: 1024 * 1024, inFlight: 16 },
    }
  },
}

/** RabbitMQ 4, on quorum queues. Needs the package `amqplib`. */
export function rabbitmq(options: RabbitmqOptions): Transport {
  return lazyTransport(adapter, parseSettings(options))
}

export async function fromUrl(url: BrokerUrl): Promise<Transport> {
  return loadedTransport(adapter, settingsFromUrl(url))
}
