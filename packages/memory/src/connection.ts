import type { Connection, ConnectionContext, SendResult } from '@waybill/core/transport'
import type { Broker } from './broker.js'
import { MemoryConsumer } from './consumer.js'
import { memoryDeadLetters } from './dead-letters.js'
import { later } from './later.js'
import { memoryTopology } from './topology.js'

export function connect(broker: Broker, context: ConnectionContext): Connection {
  return {
    topology: memoryTopology(broker),
    send: (channel, batch) =>
      later(() => {
        const queues = broker.routes(channel)
        return batch.map((message): SendResult => {
          for (const queue of queues) queue.push(message)
          return { status: 'stored' }
        })
      }),
    consume: ({ name }, intake) => later(() => new MemoryConsumer(broker.queue(name), intake, context)),
    defer: ({ name }, message, delayMs) =>
      later(() => broker.queue(name).defer(message, context.clock.now() + delayMs)),
    deadLetters: (subscription) => memoryDeadLetters(broker, subscription),
    ping: () => Promise.resolve(),
    close: () => Promise.resolve(),
  }
}
