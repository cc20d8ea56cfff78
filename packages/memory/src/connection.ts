import type { Connection, ConnectionContext } from 'waybill/transport'
import type { Broker } from './broker.js'
import { MemoryConsumer } from './consumer.js'
import { memoryDeadLetters } from './dead-letters.js'
import { later } from './later.js'
import { memoryStats } from './stats.js'
import { Stored } from './stored.js'
import { memoryTopology } from './topology.js'

export function connect(broker: Broker, context: ConnectionContext): Connection {
  const { clock } = context
  return {
    topology: memoryTopology(broker, clock),
    send: (channel, batch) => later(() => broker.send(channel, batch, clock.now())),
    consume: ({ name }, intake) =>
      later(() => {
        broker.sweep()
        return new MemoryConsumer(broker.queue(name), intake, context)
      }),
    defer: ({ name }, message, delayMs) =>
      later(() => broker.queue(name).push(new Stored(message, clock.now()), clock.now() + delayMs)),
    rewind: ({ name, channel }, to) =>
      later(() => {
        const queue = broker.queue(name)
        if (queue.active) return 'active'
        queue.replay(broker.log(channel).since(to))
        return 'done'
      }),
    deadLetters: (subscription) => memoryDeadLetters(broker, subscription, clock),
    stats: (subscription) => later(() => memoryStats(broker, subscription, clock.now())),
    unfinished: ({ name }) => later(() => broker.queue(name).unfinished),
    groups: (channel) => later(() => broker.groupsOf(channel)),
    ping: () => Promise.resolve(),
    close: () => Promise.resolve(),
  }
}
