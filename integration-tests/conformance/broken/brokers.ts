// Sound brokers with traits that the memory transport lacks. A flaw is one step away from one of them.
import { partitionFor, type Channel, type Delivery, type Message } from '@waybill/core/transport'
import { sends, type Changes } from './wrap.js'

/** The window is so long that a process which is busy with all the other flaws cannot sleep through it. */
export const DEDUP = { windowMs: 3_600_000, channels: 'all', reported: true } as const

/** Tells whether it has seen a message's id on its channel within the window. */
export function remembersIds(windowMs: number): (message: Message, channel: Channel) => boolean {
  const seenAt = new Map<string, number>()
  return ({ id }, { name }) => {
    const key = `${name} ${id}`
    if (performance.now() - (seenAt.get(key) ?? -Infinity) < windowMs) return true
    seenAt.set(key, performance.now())
    return false
  }
}

/** A short window that no stall can miss: it closes behind an id's first repeat. */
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

/** It waits only for whole seconds, rounded down. */
export function coarseTimers(): Changes {
  return {
    capabilities: { shortestDeferMs: 1000 },
    connection: (real) => ({
      defer: (subscription, message, delayMs) => real.defer(subscription, message, delayMs - (delayMs % 1000)),
    }),
  }
}

/** It has one message of each partition out at a time. */
export function partitionBlocking(): Changes {
  return {
    capabilities: { stuckKeyBlocks: 'partition' },
    intake(real, { channel }) {
      const lines = new Map<number, Delivery[]>()
      const offer = (line: Delivery[]): void => {
        const [head] = line
        if (head === undefined) return
        const ack = (): Promise<void> => {
          line.shift()
          if (line.length > 0) setImmediate(offer, line)
          return head.ack()
        }
        real.deliver({ ...head, ack })
      }
      return {
        deliver(delivery) {
          const partition = partitionFor(delivery.message.key ?? '', channel.partitions ?? 1)
          const line = lines.get(partition) ?? []
          lines.set(partition, line)
          if (line.push(delivery) === 1) offer(line)
        },
      }
    },
  }
}
