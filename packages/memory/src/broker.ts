import type { Channel, Failure, Message, Resource } from '@waybill/core/transport'
import type { Queue } from './queue.js'

export interface MemoryResource extends Resource {
  readonly kind: 'channel' | 'queue' | 'dead-letter queue'
  readonly channel: Channel
}

export type Letter = Message & { readonly failure: Failure }

/** Everything that an in-process broker holds. */
export class Broker {
  readonly channels = new Map<string, Channel>()
  readonly queues = new Map<string, Queue>()
  readonly deadLetters = new Map<string, Map<string, Letter>>()

  /** The queues that a message on this channel goes to. Throws where it would be lost. */
  routes(channel: Channel): Queue[] {
    if (channel.kind === 'command') return [this.queue(channel.name)]
    existing(this.channels, channel.name)
    return [...this.queues.values()].filter((queue) => queue.channel.name === channel.name)
  }

  queue(name: string): Queue {
    return existing(this.queues, name)
  }

  letters(name: string): Map<string, Letter> {
    return existing(this.deadLetters, name)
  }
}

function existing<T>(resources: Map<string, T>, name: string): T {
  const resource = resources.get(name)
  if (resource === undefined) throw new Error(`${name} does not exist`)
  return resource
}

const brokers = new Map<string, Broker>()

/** The broker that all transports of this name share, or a new one for no name. */
export function brokerNamed(name: string | undefined): Broker {
  if (name === undefined) return new Broker()
  const broker = brokers.get(name) ?? new Broker()
  brokers.set(name, broker)
  return broker
}
