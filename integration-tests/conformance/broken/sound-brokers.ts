// Sound brokers with traits that the memory transport lacks. A flaw is one step away from one of them.
import { deduplicationIdOf, partitionFor, type Channel, type Delivery, type Message } from '@waybill/core/internal'
import { sends, type Changes } from './wrap.js'

/** The window is so long that a process which is busy with all the other flaws cannot sleep through it. */
export const DEDUP = { windowMs: 3_600_000, channels: 'all', reported: true } as const

/** Returns a function that tells whether a message's id was seen on its channel within the window. */
export function remembersIds(
  windowMs: number,
  idOf = deduplicationIdOf,
): (message: Message, channel: Channel) => boolean {
  const seenAt = new Map<string, number>()
  return (message, channel) => {
    const key = `${channel.name} ${idOf(message, channel)}`
    if (performance.now() - (seenAt.get(key) ?? -Infinity) < windowMs) return true
    seenAt.set(key, performance.now())
    return false
  }
}

/** Acts as a short dedup window without a clock, so that no stall can miss it: it forgets an id after its first repeat. */
export function remembersIdsOnce(): (message: Message, channel: Channel) => boolean {
  const known = new Set<string>()
  return ({ id }, { name }) => {
    const key = `${name} ${id}`
    if (known.delete(key)) return true
    known.add(key)
    return false
  }
}

export function deduplicating(isRepeat = remembersIds(DEDUP.windowMs)): Changes {
  return {
    ...sends((message, channel) => (isRepeat(message, channel) ? { status: 'duplicate' } : message)),
    capabilities: { dedup: DEDUP },
  }
}

export function sizeLimited(maxBytes: number): Changes {
  return {
    ...sends((message) =>
      message.body.length > maxBytes ? { status: 'refused', cause: new Error('the message is too large') } : message,
    ),
    capabilities: { maxBodyBytes: { command: maxBytes, event: maxBytes } },
  }
}

export function bmpOnly(): Changes {
  const cause = new Error('the body has a character beyond the BMP')
  const refuses = (body: Uint8Array): boolean => /[\ufffe-\u{10ffff}]/u.test(Buffer.from(body).toString())
  return {
    ...sends((message) => (refuses(message.body) ? { status: 'refused', cause } : message)),
    probe: (real) => ({
      sendRaw: (channel, body) => (refuses(body) ? Promise.reject(cause) : real.sendRaw(channel, body)),
    }),
    capabilities: { bodyCharset: 'bmp' },
  }
}

export function retentionLimited(maxRetentionMs: number): Changes {
  return {
    capabilities: { maxRetentionMs },
    connection: ({ topology }) => ({
      topology: {
        ...topology,
        planChannel(channel) {
          if (channel.retentionMs > maxRetentionMs) throw new Error('the retention is out of range')
          return topology.planChannel(channel)
        },
      },
    }),
  }
}

export function unpartitioned(): Changes {
  return {
    capabilities: { partitioned: false },
    connection: ({ topology }) => ({
      topology: { ...topology, planChannel: (channel) => topology.planChannel({ ...channel, partitions: undefined }) },
    }),
  }
}

/** A broker whose delays are whole seconds, rounded down. */
export function coarseTimers(): Changes {
  return {
    capabilities: { shortestDeferMs: 1000 },
    connection: (real) => ({
      defer: (subscription, message, delayMs) => real.defer(subscription, message, delayMs - (delayMs % 1000)),
    }),
  }
}

/** A broker that delivers one message of each partition at a time. */
export function partitionBlocking(blocksKey = true): Changes {
  return {
    capabilities: { stuckKeyBlocks: 'partition' },
    intake(real, { channel }) {
      const queues = new Map<number, Delivery[]>()
      const offer = (queue: Delivery[]): void => {
        const [head] = queue
        if (head === undefined) return
        const ack = (): Promise<void> => {
          queue.shift()
          if (queue.length > 0) setImmediate(offer, queue)
          return head.ack()
        }
        real.deliver({ ...head, ack, blocksKey })
      }
      return {
        deliver(delivery) {
          const partition = partitionFor(delivery.message.key ?? '', channel.partitions ?? 1)
          const queue = queues.get(partition) ?? []
          queues.set(partition, queue)
          if (queue.push(delivery) === 1) offer(queue)
        },
      }
    },
  }
}
