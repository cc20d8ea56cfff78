import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Channel, Subscription } from '../../contracts/channel.js'
import type { Message } from '../../transport/spi/message.js'
import { partitionFor } from '../../transport/kit/partition.js'
import { parseRecord } from '../records.js'

// A control message travels the way of its channel's messages, so that it cannot pass them. Its `onlyGroup` names no
// group, so every release acknowledges it without running a handler.
const PREFIX = 'waybill.migration/'
const ROLL_CALL = `${PREFIX}roll-call`

const probe = z.object({
  /** Who waits for the answer, and its number for this question. */
  asker: z.string(),
  question: z.int(),
  /** Whether the answer goes to the broker that carries the probe, or to the other. */
  answerHere: z.boolean(),
  /** Set if the question is about the whole partition of the probe's key: how many partitions there are. */
  partitions: z.int().min(1).optional(),
})

/** Asks whether all earlier messages of a key, or of a partition, are acknowledged. */
export type Probe = z.infer<typeof probe>

export function probeMessage({ channel, name }: Subscription, key: string, content: Probe, now: number): Message {
  return controlMessage(channel, PREFIX + name, key, content, now)
}

/** Makes each group's next worker announce itself if it has no `migrating`, on a broker that cannot list groups. */
export function rollCallMessage(channel: Channel, now: number): Message {
  return controlMessage(channel, ROLL_CALL, channel.ordered ? ROLL_CALL : undefined, {}, now)
}

export function isControlMessage({ onlyGroup }: Pick<Message, 'onlyGroup'>): boolean {
  return onlyGroup?.startsWith(PREFIX) === true
}

/** `undefined` unless the message is a probe for this subscription. */
export function probeIn({ onlyGroup, body }: Message, { name }: Subscription): Probe | undefined {
  return onlyGroup === PREFIX + name ? parseRecord(probe, body) : undefined
}

/** A key for each partition, by the partition's number. */
export function partitionKeys(partitions: number): string[] {
  const keys: string[] = []
  for (let candidate = 0, found = 0; found < partitions; candidate++) {
    const key = `${PREFIX}${candidate}`
    const partition = partitionFor(key, partitions)
    if (keys[partition] === undefined) found++
    keys[partition] ??= key
  }
  return keys
}

function controlMessage(
  channel: Channel,
  onlyGroup: string,
  key: string | undefined,
  content: object,
  now: number,
): Message {
  const body = Buffer.from(JSON.stringify(content))
  return { id: randomUUID(), type: channel.contract, source: 'waybill', sentAt: now, key, onlyGroup, headers: {}, body }
}
