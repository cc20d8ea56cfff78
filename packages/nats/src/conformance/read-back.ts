import type { NatsConnection } from 'nats'
import type { Resource, ResourceFacts } from 'waybill/transport'
import { NANOS_PER_MS } from '../limits.js'
import { liveDurables } from '../topology/names.js'
import type { NatsResource } from '../topology/plan.js'

export async function readBack(connection: NatsConnection, planned: Resource): Promise<ResourceFacts> {
  const resource = planned as NatsResource
  const { streams, consumers } = await connection.jetstreamManager()
  if (resource.kind === 'stream' || resource.kind === 'stream for the subject') {
    const name = resource.kind === 'stream' ? resource.name : await streams.find(resource.name)
    const { max_age } = (await streams.info(name)).config
    return { count: 1, retentionMs: max_age > 0 ? max_age / NANOS_PER_MS : Infinity }
  }
  const durables =
    resource.kind === 'consumer'
      ? liveDurables(resource.subscription, resource.subscription.channel.name)
      : [resource.durable]
  const found = await Promise.all(durables.map(({ stream, name }) => consumers.info(stream, name)))
  return { count: found.length, retentionMs: Infinity }
}
