import { ignore, systemClock, type BrokerUrl, type Probe } from '@waybill/core/transport'
import { Client } from './client.js'
import { routingKeyFor } from './names.js'
import { settingsFromUrl } from './options.js'
import { toBuffer } from './wire.js'

/** The default of `max_message_size`. It counts the body alone. */
const BROKER_LIMIT_BYTES = 16 * 1024 * 1024

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  return {
    textOnly: false,
    maxRawBytes: BROKER_LIMIT_BYTES,
    async sendRaw(channel, body) {
      const scope = { name: 'waybill probe', clock: systemClock, signal: new AbortController().signal, lost: ignore }
      const client = await Client.dial(settings, scope)
      try {
        const bare = await client.confirmChannel()
        bare.publish(channel.name, routingKeyFor(channel, undefined), toBuffer(body))
        await client.request(bare.waitForConfirms())
      } finally {
        await client.close()
      }
    },
  }
}
