import { setTimeout as delay } from 'node:timers/promises'
import { nanos, type NatsConnection } from 'nats'
import type { BrokerUrl, Probe } from 'waybill/transport'
import { dial } from '../client/dial.js'
import { settingsFromUrl } from '../options.js'
import { liveSubject } from '../topology/names.js'
import { makeForeign, type Connected } from './foreign.js'
import { readBack } from './read-back.js'

/** The shortest `max_age` that the server takes. */
const SHORTEST_AGE = nanos(100)

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'restart',
  'failover',
  'power-cut-safest',
  'power-cut-cluster',
  'partition',
  'full-disk',
  'dedup',
  'replay',
  'caps',
  'transient',
  'broadcast',
]

const NOTES = {
  stored: 'PubAck, before the disk sync',
  'power-cut': 'The server confirms before it syncs, and no stream setting changes that',
  'power-cut-safest': 'sync_interval: always',
  'full-disk': 'With a restart once there is space',
  'clock-skew': 'Delays, retries and expiry shift by as much as the clocks differ',
  order: 'One message out per partition',
  retries: 'A delay stream',
  'dead-letters': 'A dead-letter stream',
  leases: 'Renews ack_wait',
  gaps: 'Not every gap can be seen',
  delay: 'Delayed naks in a delay stream',
  replay: 'A consumer that starts at a sequence',
  caps: 'Not on ordered events',
  transient: 'Core NATS',
  broadcast: 'A consumer with inactive_threshold',
  existing: 'A subject, without orderBy',
}

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  const connected: Connected = async (work) => {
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
    readBack: (resource) => connected((connection) => readBack(connection, resource)),
    expire: (channel) => connected((connection) => ageOut(connection, channel.name)),
    pastEnd: (channel) => connected((connection) => pastEnd(connection, channel.name)),
    existing: (kind, name) => makeForeign(connected, kind, name),
  }
}

async function pastEnd(connection: NatsConnection, stream: string): Promise<number> {
  const { streams, consumers } = await connection.jetstreamManager()
  const positions = (await consumers.list(stream).next()).map(({ delivered }) => delivered.stream_seq)
  const end = (await streams.info(stream)).state.last_seq
  return Math.max(end, ...positions) - end
}

/**
 * Empties a stream through its `max_age`. A purge would move the consumers' positions along, which retention does not.
 */
async function ageOut(connection: NatsConnection, stream: string): Promise<void> {
  const { streams } = await connection.jetstreamManager()
  const { max_age, duplicate_window } = (await streams.info(stream)).config
  await streams.update(stream, { max_age: SHORTEST_AGE, duplicate_window: SHORTEST_AGE })
  try {
    for (let tries = 0; (await streams.info(stream)).state.messages > 0; tries++) {
      if (tries === 600) throw new Error(`The stream ${stream} kept its messages past their max_age.`)
      await delay(50)
    }
  } finally {
    await streams.update(stream, { max_age, duplicate_window })
  }
}
