import { ignore, METADATA_RESERVE_BYTES, systemClock, type BrokerUrl, type Probe } from 'waybill/transport'
import { Client } from '../client/client.js'
import { foreignResource } from './foreign.js'
import { readBack } from './read-back.js'
import { routingKeyFor } from '../topology/names.js'
import { DEFAULT_MESSAGE_BYTES, settingsFromUrl } from '../options.js'
import { toBuffer } from '../wire.js'

/** The default of `max_message_size`. It counts the body alone. */
const BROKER_LIMIT_BYTES = 16 * 1024 * 1024

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'leases',
  'restart',
  'failover',
  'power-cut',
  'power-cut-safest',
  'power-cut-cluster',
  'partition',
  'full-disk',
  'caps',
  'transient',
  'existing',
]

const NOTES = {
  stored: 'Publisher confirms',
  order: 'A queue per partition',
  'key-isolation': 'Until that key fills the prefetch',
  retries: 'Delay queues',
  delay: 'Delay queues',
  caps: 'Commands only; overshoots by what is in flight',
  transient: 'Classic queues, with no confirms or acknowledgements',
  broadcast: 'A queue per process, which expires',
  existing: 'An exchange or a queue, without orderBy',
  batches: "With orderBy, up to the partitions' prefetch",
  leases: 'As long as the connection, up to 24 h',
  restart: "Except in a new queue's first moments",
  'power-cut': "Except in a new queue's first moments",
  'power-cut-safest': 'The same as its default',
  'full-disk': 'With a restart once there is space',
  'clock-skew': 'Delays, retries and expiry shift by as much as the clocks differ',
  'at-most-once': 'Unless the broker fails just after the acknowledgement',
}

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  const dial = (): Promise<Client> =>
    Client.dial(settings, {
      name: 'waybill probe',
      clock: systemClock,
      signal: new AbortController().signal,
      lost: ignore,
    })
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: 'amqplib',
    async serverVersion() {
      const client = await dial()
      await client.close()
      return client.serverVersion
    },
    textOnly: false,
    // A URL that lowers `maxMessageBytes` is taken to describe a broker with a lower limit.
    maxRawBytes:
      settings.maxMessageBytes < DEFAULT_MESSAGE_BYTES
        ? settings.maxMessageBytes - METADATA_RESERVE_BYTES
        : BROKER_LIMIT_BYTES,
    existing: async (kind, name) => foreignResource(await dial(), kind, name),
    readBack: async (resource) => readBack(await dial(), resource),
    async sendRaw(channel, body) {
      const client = await dial()
      try {
        const publisher = await client.confirmChannel()
        publisher.publish(channel.name, routingKeyFor(channel, undefined), toBuffer(body))
        await client.request(publisher.waitForConfirms())
      } finally {
        await client.close()
      }
    },
  }
}
