import type { Channel, Inspection, Topology } from '@waybill/core/transport'
import type { Broker, MemoryResource } from './broker.js'
import { Queue } from './queue.js'

export function memoryTopology(broker: Broker): Topology<MemoryResource> {
  const registry = { channel: broker.channels, queue: broker.queues, 'dead-letter queue': broker.deadLetters }
  return {
    planChannel: (channel) => [
      { kind: 'channel', name: channel.name, role: 'support', channel },
      ...(channel.kind === 'command' ? queuesFor(channel.name, channel) : []),
    ],
    planSubscription: ({ name, channel }) => (channel.kind === 'event' ? queuesFor(name, channel) : []),
    inspect({ kind, name, channel }) {
      const existing = kind === 'channel' ? broker.channels.get(name) : undefined
      if (existing !== undefined) return Promise.resolve(compare(existing, channel))
      return Promise.resolve({ state: registry[kind].has(name) ? 'present' : 'missing' })
    },
    apply({ kind, name, channel }) {
      if (registry[kind].has(name)) return Promise.resolve()
      if (kind === 'channel') broker.channels.set(name, channel)
      else if (kind === 'queue') broker.queues.set(name, new Queue(channel))
      else broker.deadLetters.set(name, new Map())
      return Promise.resolve()
    },
    destroy({ kind, name }) {
      if (kind === 'queue') broker.queues.get(name)?.delete()
      registry[kind].delete(name)
      return Promise.resolve()
    },
  }
}

function queuesFor(name: string, channel: Channel): MemoryResource[] {
  return [
    { kind: 'dead-letter queue', name, role: 'dead-letters', channel },
    { kind: 'queue', name, role: 'source', channel },
  ]
}

/** Partitions mean nothing here, but a change that a real broker would refuse should fail in a test first. */
function compare(existing: Channel, wanted: Channel): Inspection {
  if (existing.ordered !== wanted.ordered) {
    return { state: 'conflict', difference: `was created ${existing.ordered ? 'with' : 'without'} orderBy` }
  }
  if (existing.partitions !== wanted.partitions) {
    const count = ({ partitions }: Channel): string => String(partitions ?? 'the default')
    return { state: 'conflict', difference: `has partitions set to ${count(existing)}, not ${count(wanted)}` }
  }
  return { state: 'present' }
}
