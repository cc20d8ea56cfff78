import { AckPolicy, RetentionPolicy, type NatsConnection } from 'nats'
import type { Channel, ForeignResource } from 'waybill/transport'
import { natsSubject } from '../topology/existing.js'

const LEGACY = 'legacy'

/** Does some work on a connection of its own. */
export type Connected = <T>(work: (connection: NatsConnection) => Promise<T>) => Promise<T>

/** A stream with one consumer of another service. A command's handlers take that consumer over. */
export async function makeForeign(connected: Connected, kind: Channel['kind'], name: string): Promise<ForeignResource> {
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
