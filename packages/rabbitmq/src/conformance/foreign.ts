import type { Channel, ForeignResource } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { rabbitmqExchange, rabbitmqQueue } from '../topology/existing.js'
import { DEFAULT_EXCHANGE } from '../topology/names.js'
import { toBuffer } from '../wire.js'

const EVENT_KEY = 'legacy.happened'

/** Another service's queue, and for an event a topic exchange in front of it. Its `destroy` closes `client`. */
export async function foreignResource(client: Client, kind: Channel['kind'], name: string): Promise<ForeignResource> {
  const amqp = await client.confirmChannel()
  const [exchange, routingKey] = kind === 'event' ? [name, EVENT_KEY] : [DEFAULT_EXCHANGE, name]
  await amqp.assertQueue(name, { durable: true, arguments: { 'x-queue-type': 'quorum' } })
  if (kind === 'event') {
    await amqp.assertExchange(exchange, 'topic', { durable: true })
    await amqp.bindQueue(name, exchange, '#')
  }
  return {
    resource: kind === 'event' ? rabbitmqExchange(name, { routingKey }) : rabbitmqQueue(name),
    stableIds: false,
    async send(body) {
      amqp.publish(exchange, routingKey, toBuffer(body), { persistent: true })
      await client.request(amqp.waitForConfirms())
    },
    async take() {
      const bodies: Uint8Array[] = []
      for (;;) {
        const message = await client.request(amqp.get(name, { noAck: true }))
        if (message === false) return bodies
        bodies.push(message.content)
      }
    },
    async destroy() {
      try {
        await client.withChannel((channel) => channel.deleteQueue(name))
        if (kind === 'event') await client.withChannel((channel) => channel.deleteExchange(name))
      } finally {
        await client.close()
      }
    },
  }
}
