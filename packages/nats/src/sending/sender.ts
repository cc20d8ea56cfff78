import {
  deduplicationIdOf,
  hasQueue,
  isError,
  type Channel,
  type Message,
  type SendResult,
  type Subscription,
} from 'waybill/transport'
import type { Client } from '../client/client.js'
import { parsePubAck, store } from '../client/jetstream.js'
import { headerBytes, type NatsMessage } from '../client/message.js'
import type { Answer } from '../client/open-requests.js'
import { tierFor } from '../delays/tiers.js'
import { sendFailure, TooLarge } from '../errors.js'
import { RECORD_OVERHEAD_BYTES } from '../limits.js'
import { addressSubject, channelSubject, existingSubject, liveSubject, tierDurable } from '../topology/names.js'
import { encode, encodeRetry, encodeRepeatable } from '../wire.js'

const STORED: SendResult = { status: 'stored' }
const DUPLICATE: SendResult = { status: 'duplicate' }

export async function sendBatch(client: Client, channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
  const existing = existingSubject(channel)
  if (existing !== undefined && /[*>]/.test(existing)) {
    const cause = new Error(`the subject ${existing} has a wildcard, so it can only be read`)
    return batch.map(() => ({ status: 'refused', cause }))
  }
  if (channel.transient) return publishAll(client, channelSubject(channel, '*'), batch)
  // A delayed event is sent live, because each group has a delay stream of its own.
  const isDelayed = ({ dueAt }: Message): boolean => dueAt !== undefined && channel.kind === 'command'
  const subjects = batch.map((message) =>
    isDelayed(message) ? tierSubject(client, channel, message) : sourceSubject(channel, message),
  )
  const scope = existing === undefined ? '' : `${channel.name}:`
  const answers = await client.connection.requestAll(subjects, (index) => {
    const message = batch[index] as Message
    // An asker ignores a repeated reply, so the stream need not remember the ids of replies.
    const encoded = channel.addressed
      ? encodeRepeatable(message)
      : encode(message, deduplicationIdOf(message, channel), scope)
    if (!isDelayed(message)) checkCap(channel, subjects[index] ?? '', encoded)
    return encoded
  })
  return answers.map(resultOf)
}

function resultOf(answer: Answer): SendResult {
  if (isError(answer)) return sendFailure(answer)
  try {
    return parsePubAck(answer.body).duplicate ? DUPLICATE : STORED
  } catch (error) {
    return sendFailure(error)
  }
}

/**
 * For a message above its whole cap, a command's stream would answer "full" for ever. An event's stream would confirm
 * the message, and then drop it along with all others.
 */
function checkCap({ maxBytes }: Channel, subject: string, { headers, body }: NatsMessage): void {
  if (maxBytes === undefined) return
  const bytes = RECORD_OVERHEAD_BYTES + subject.length + headerBytes(headers) + body.length
  if (bytes <= maxBytes) return
  throw new TooLarge(
    `the message takes ${bytes} bytes with its metadata, more than the contract's maxBytes of ${maxBytes}`,
  )
}

/** Core NATS confirms nothing. One round trip for the batch keeps a sender from outrunning its socket. */
async function publishAll(client: Client, subject: string, batch: readonly Message[]): Promise<SendResult[]> {
  const results = batch.map((message) => {
    try {
      client.connection.publish(subject, encodeRepeatable(message))
      return STORED
    } catch (error) {
      return sendFailure(error)
    }
  })
  try {
    await client.ping(subject)
    return results
  } catch (error) {
    return results.map((result) => (result === STORED ? sendFailure(error) : result))
  }
}

/**
 * Stores a copy of a message for one subscription. An unordered copy stays in the delay stream until its `dueAt`. An
 * ordered copy has to join its partition, which an event's groups share, so it names its group.
 */
export async function storeCopy(client: Client, subscription: Subscription, message: Message): Promise<void> {
  const { channel, group } = subscription
  const [subject, copy] = hasQueue(subscription, 'retry')
    ? [tierSubject(client, subscription, message), message]
    : [liveSubject(channel, message.key ?? ''), { ...message, onlyGroup: group }]
  await store(client, subject, encodeRetry(copy, client.server.maxPayload))
}

function sourceSubject(channel: Channel, { key = '', onlyGroup = 'nobody' }: Message): string {
  return channel.addressed ? addressSubject(channel, onlyGroup) : liveSubject(channel, key)
}

function tierSubject({ context }: Client, owner: Channel | Subscription, { dueAt = 0 }: Message): string {
  return tierDurable(owner, tierFor(dueAt - context.clock.now())).filter
}
