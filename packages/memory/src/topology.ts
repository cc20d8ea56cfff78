import {
  commandSubscription,
  hasQueue,
  type Channel,
  type Clock,
  type Inspection,
  type Subscription,
  type Topology,
} from 'waybill/transport'
import type { Broker, MemoryResource } from './broker.js'
import { later } from './later.js'
import { Log } from './log.js'
import { Queue } from './queue.js'

export function memoryTopology(broker: Broker, clock: Clock): Topology<MemoryResource> {
  const registry = { channel: broker.channels, queue: broker.queues, 'dead-letter queue': broker.deadLetters }
  const createQueue = ({ channel, subscription }: MemoryResource): Queue => {
    const queue = new Queue(channel, clock, subscription?.broadcast?.lingerMs)
    if (subscription?.from !== undefined) queue.replay(broker.log(channel).since(subscription.from))
    return queue
  }
  return {
    planChannel: (channel) => [
      { kind: 'channel', name: channel.name, role: 'support', channel },
      ...(channel.kind === 'command' ? queuesFor(commandSubscription(channel)) : []),
    ],
    planSubscription: (subscription) => (subscription.channel.kind === 'event' ? queuesFor(subscription) : []),
    inspect: ({ kind, name, channel }) =>
      later(() => {
        broker.sweep()
        if (!registry[kind].has(name)) return { state: 'missing' }
        return kind === 'channel' ? compare(broker.log(channel).channel, channel) : { state: 'present' }
      }),
    apply: (resource) =>
      later(() => {
        const { kind, name, channel } = resource
        if (registry[kind].has(name)) return
        if (kind === 'channel') broker.channels.set(name, new Log(channel))
        else if (kind === 'queue') broker.queues.set(name, createQueue(resource))
        else broker.deadLetters.set(name, new Map())
      }),
    destroy({ kind, name }) {
      if (kind === 'queue') broker.queues.get(name)?.delete()
      registry[kind].delete(name)
      return Promise.resolve()
    },
  }
}

function queuesFor(subscription: Subscription): MemoryResource[] {
  const { name, channel } = subscription
  const queue: MemoryResource = { kind: 'queue', name, role: 'source', channel, subscription }
  if (!hasQueue(subscription, 'dead-letters')) return [queue]
  return [{ kind: 'dead-letter queue', name, role: 'dead-letters', channel }, queue]
}

/** Partitions mean nothing here, but a change that a real broker would refuse should fail in a test first. */
function compare(existing: Channel, wanted: Channel): Inspection {
  if (existing.ordered !== wanted.ordered) {
    return { state: 'conflict', difference: `was created ${existing.ordered ? 'with' : 'without'} orderBy` }
  }
  for (const setting of ['partitions', 'maxMessages', 'maxBytes'] as const) {
    if (existing[setting] === wanted[setting]) continue
    const value = (channel: Channel): string => String(channel[setting] ?? 'the default')
    return { state: 'conflict', difference: `has ${setting} set to ${value(existing)}, not ${value(wanted)}` }
  }
  return { state: 'present' }
}
