import type { Channel, Failure, Message, ReceivedMessage, Resource, SendResult, Subscription } from 'waybill/transport'
import type { Log } from './log.js'
import type { Queue } from './queue.js'
import { Stored } from './stored.js'

export interface MemoryResource extends Resource {
  readonly kind: 'channel' | 'queue' | 'dead-letter queue'
  readonly channel: Channel
  /** For the queue of an event's subscription. */
  readonly subscription?: Subscription
}

type StoredDeadLetter = Message & { readonly failure: Failure }

const STORED: SendResult = { status: 'stored' }

/** Everything that an in-process broker holds. */
export class Broker {
  readonly channels = new Map<string, Log>()
  readonly queues = new Map<string, Queue>()
  readonly deadLetters = new Map<string, Map<string, StoredDeadLetter>>()

  /** Throws if the channel or a command's queue does not exist, since the message would be lost. */
  send(channel: Channel, batch: readonly ReceivedMessage[], now: number): SendResult[] {
    const log = this.log(channel)
    if (channel.kind === 'command') {
      const queue = this.queue(channel.name)
      return batch.map((message) => {
        if (queue.full) return { status: 'full', cause: new Error('the queue is at its cap') }
        queue.push(new Stored(message, now))
        return STORED
      })
    }
    this.sweep()
    if (channel.addressed) return batch.map((message) => this.sendToOne(channel, message, now))
    const queues = [...this.queues.values()].filter((queue) => queue.channel.name === channel.name)
    return batch.map((message) => {
      const event = new Stored(message, now)
      const displaced = channel.transient ? [] : log.append(event)
      for (const queue of queues) {
        for (const oldest of displaced) queue.displace(oldest)
        queue.push(event)
      }
      return STORED
    })
  }

  /** A reply to a process that has gone is discarded. No log keeps it, since nobody can replay replies. */
  private sendToOne(channel: Channel, message: ReceivedMessage, now: number): SendResult {
    const queue = this.queues.get(message.onlyGroup ?? '')
    if (queue?.channel.name === channel.name) queue.push(new Stored(message, now))
    return STORED
  }

  /** Deletes abandoned broadcast queues. It is called before each use of a queue, so it needs no timer. */
  sweep(): void {
    for (const [name, queue] of this.queues) if (queue.abandoned) this.queues.delete(name)
  }

  /** The names of an event's queues, without those of broadcasts. */
  groupsOf({ name }: Channel): string[] {
    const groups = [...this.queues].filter(([, queue]) => queue.channel.name === name && !queue.isBroadcast)
    return groups.map(([group]) => group)
  }

  log({ name }: Channel): Log {
    return existing(this.channels, name)
  }

  queue(name: string): Queue {
    return existing(this.queues, name)
  }

  deadLettersOf(name: string): Map<string, StoredDeadLetter> {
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
