import { setTimeout as delay } from 'node:timers/promises'
import type { BrokerUrl, Probe } from '@waybill/core/transport'
import { nanos, type NatsConnection } from 'nats'
import { dial } from './dial.js'
import { liveSubject } from './names.js'
import { settingsFromUrl } from './options.js'

/** The shortest `max_age` that the server takes. */
const BRIEF = nanos(100)

const NATIVE = ['commands', 'events', 'stored', 'acknowledgement', 'restart', 'failover', 'dedup']

const NOTES = {
  stored: 'PubAck, before the disk sync',
  order: 'One message out per partition',
  retries: 'A waiting stream',
  'dead-letters': 'A dead-letter stream',
  leases: 'Renews ack_wait',
  gaps: 'Not every gap can be seen',
}

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  const connected = async <T>(work: (connection: NatsConnection) => Promise<T>): Promise<T> => {
    const life = new AbortController()
    try {
      return await work(await dial(settings, { service: 'waybill-probe', signal: life.signal }))
    } finally {
      life.abort()
    }
  }
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: 'nats',
    serverVersion: () => connected((connection) => Promise.resolve(connection.info?.version)),
    textOnly: false,
    maxRawBytes: settings.maxMessageBytes,
    async sendRaw(channel, body) {
      await connected((connection) => connection.jetstream().publish(liveSubject(channel, ''), body))
    },
    expire: (channel) => connected((connection) => ageOut(connection, channel.name)),
  }
}

/** Unlike retention, a purge would move the consumers' positions along. */
async function ageOut(connection: NatsConnection, stream: string): Promise<void> {
  const { streams } = await connection.jetstreamManager()
  const { max_age, duplicate_window } = (await streams.info(stream)).config
  await streams.update(stream, { max_age: BRIEF, duplicate_window: BRIEF })
  try {
    for (let tries = 0; (await streams.info(stream)).state.messages > 0; tries++) {
      if (tries === 600) throw new Error(`The stream ${stream} kept its messages past their max_age.`)
      await delay(50)
    }
  } finally {
    await streams.update(stream, { max_age, duplicate_window })
  }
}
