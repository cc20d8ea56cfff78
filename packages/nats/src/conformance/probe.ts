import { setTimeout as delay } from 'node:timers/promises'
import type { BrokerUrl, Channel, ForeignResource, Probe } from '@waybill/core/transport'
import { AckPolicy, nanos, RetentionPolicy, type NatsConnection } from 'nats'
import { dial } from '../client/dial.js'
import { natsSubject } from '../topology/existing.js'
import { liveSubject } from '../topology/names.js'
import { settingsFromUrl } from '../options.js'

/** The shortest `max_age` that the server takes. */
const SHORTEST_AGE = nanos(100)

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'restart',
  'failover',
  'dedup',
  'replay',
  'caps',
  'transient',
  'broadcast',
]

const NOTES = {
  stored: 'PubAck, before the disk sync',
  order: 'One message out per partition',
  retries: 'A waiting stream',
  'dead-letters': 'A dead-letter stream',
  leases: 'Renews ack_wait',
  gaps: 'Not every gap can be seen',
  delay: 'Delayed naks in a waiting stream',
  replay: 'A consumer that starts at a sequence',
  caps: 'Not on ordered events',
  transient: 'Core NATS',
  broadcast: 'A consumer with inactive_threshold',
  existing: 'A subject, without orderBy',
}

const LEGACY = 'legacy'

/** Does some work on a connection of its own. */
type Connected = <T>(work: (connection: NatsConnection) => Promise<T>) => Promise<T>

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
    expire: (channel) => connected((connection) => ageOut(connection, channel.name)),
    existing: (kind, name) => makeForeign(connected, kind, name),
  }
}

/** A stream with one consumer of another service. A command's handlers take that consumer over. */
async function makeForeign(connected: Connected, kind: Channel['kind'], name: string): Promise<ForeignResource> {
  const subject = `${name}.in`
  await connected(async (connection) => {
    const { streams, consumers } = await connection.jetstreamManager()
    const retention = kind === 'command' ? RetentionPolicy.Workqueue : RetentionPolicy.Limits
    await streams.add({ name, subjects: [subject], retention })
    await consumers.add(name, { durable_name: LEGACY, ack_policy: AckPolicy.Explicit })
  })
  return {
    resource: natsSubject(subject, kind === 'command' ? { consumer: LEGACY } : {}),
    stableIds: true,
    async send(body) {
      await connected((connection) => connection.jetstream().publish(subject, body))
    },
    take: () => connected((connection) => takeAll(connection, name)),
    async destroy() {
      await connected(async (connection) => (await connection.jetstreamManager()).streams.delete(name))
    },
  }
}

async function takeAll(connection: NatsConnection, stream: string): Promise<Uint8Array[]> {
  const consumer = await connection.jetstream().consumers.get(stream, LEGACY)
  const { num_pending } = await consumer.info(true)
  const bodies: Uint8Array[] = []
  if (num_pending === 0) return bodies
  for await (const message of await consumer.fetch({ max_messages: num_pending, expires: 1000 })) {
    bodies.push(message.data)
    await message.ackAck()
  }
  return bodies
}

/** Unlike retention, a purge would move the consumers' positions along. */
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
