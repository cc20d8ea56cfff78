import {
  commandSubscription,
  hasQueue,
  type Channel,
  type Resource,
  type StoredLetter,
  type Subscription,
  type Topology,
} from 'waybill/transport'
import { Queue } from './queue.js'

interface TinyResource extends Resource {
  readonly kind: 'channel' | 'queue' | 'dead-letters'
  readonly channel: Channel
}

/** The whole broker lives in these. */
const channels = new Map<string, Channel>()
const queues = new Map<string, { channel: string; queue: Queue }>()
const deadLetters = new Map<string, Set<StoredLetter['message']>>()
const byKind = { channel: channels, queue: queues, 'dead-letters': deadLetters }

function existing<T>(resources: Map<string, T>, name: string): T {
  const resource = resources.get(name)
  if (resource === undefined) throw new Error(`${name} does not exist`)
  return resource
}

export const queueOf = (name: string): Queue => existing(queues, name).queue

export const deadLettersOf = (name: string): Set<StoredLetter['message']> => existing(deadLetters, name)

/** Throws where a message would be lost: an event may have no group, but a command must have its queue. */
export function targetsOf({ kind, name }: Channel): Queue[] {
  if (kind === 'command') return [queueOf(name)]
  existing(channels, name)
  return [...queues.values()].filter(({ channel }) => channel === name).map(({ queue }) => queue)
}

function queuesFor(subscription: Subscription): TinyResource[] {
  const { name, channel } = subscription
  const queue: TinyResource = { kind: 'queue', role: 'source', name, channel }
  return hasQueue(subscription, 'dead-letters')
    ? [{ kind: 'dead-letters', role: 'dead-letters', name, channel }, queue]
    : [queue]
}

export const topology: Topology<TinyResource> = {
  planChannel: (channel) => [
    { kind: 'channel', role: 'support', name: channel.name, channel },
    ...(channel.kind === 'command' ? queuesFor(commandSubscription(channel)) : []),
  ],
  planSubscription: (subscription) => (subscription.channel.kind === 'event' ? queuesFor(subscription) : []),
  inspect({ kind, name, channel }) {
    if (!byKind[kind].has(name)) return Promise.resolve({ state: 'missing' })
    const differs = kind === 'channel' && channels.get(name)?.ordered !== channel.ordered
    return Promise.resolve(differs ? { state: 'conflict', difference: 'differs in orderBy' } : { state: 'present' })
  },
  apply({ kind, name, channel }) {
    if (byKind[kind].has(name)) return Promise.resolve()
    if (kind === 'channel') channels.set(name, channel)
    else if (kind === 'queue') queues.set(name, { channel: channel.name, queue: new Queue(channel.ordered) })
    else deadLetters.set(name, new Set())
    return Promise.resolve()
  },
  destroy({ kind, name }) {
    if (kind === 'queue' && queues.has(name)) queueOf(name).deleted = true
    byKind[kind].delete(name)
    return Promise.resolve()
  },
}
