import { deferred, type Channel, type Message, type SendResult, type Subscription } from '@waybill/core/transport'
import { parsePubAck, type Client } from '../client/client.js'
import { sendFailure, TooLarge } from '../errors.js'
import type { Frame } from '../client/message.js'
import { RECORD_OVERHEAD_BYTES } from '../limits.js'
import { channelSubject, existingSubject, liveSubject, tierDurable } from '../topology/names.js'
import { tierFor } from '../delays/tiers.js'
import { encode, encodeRetry, encodeTransient } from '../wire.js'

const STORED: SendResult = { status: 'stored' }
const DUPLICATE: SendResult = { status: 'duplicate' }

export async function sendBatch(client: Client, channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
  const existing = existingSubject(channel)
  if (existing !== undefined && /[*>]/.test(existing)) {
    const cause = new Error(`the subject ${existing} has a wildcard, so it can only be read`)
    return batch.map(() => ({ status: 'refused', cause }))
  }
  if (batch.length === 0) return []
  if (channel.transient) return publishAll(client, channelSubject(channel, '*'), batch)
  return storeAll(client, channel, batch, existing === undefined ? '' : `${channel.name}:`)
}

/** Publishes all of a batch at once, and resolves when each message has its own answer. */
function storeAll(client: Client, channel: Channel, batch: readonly Message[], scope: string): Promise<SendResult[]> {
  const { promise, resolve } = deferred<SendResult[]>()
  const results = new Array<SendResult>(batch.length)
  let unanswered = batch.length
  const settle = (index: number, result: SendResult): void => {
    results[index] = result
    if (--unanswered === 0) resolve(results)
  }
  batch.forEach((message, index) => {
    // An event is for every group, and each of them has a waiting room of its own.
    const waits = message.dueAt !== undefined && channel.kind === 'command'
    const subject = waits ? tierSubject(client, channel, message) : liveSubject(channel, message.key ?? '')
    const frame = encode(message, scope)
    const refusal = exceedsCap(channel, subject, frame)
    if (refusal !== undefined && !waits) {
      settle(index, sendFailure(refusal))
      return
    }
    client.ask(subject, frame, {
      resolve: (reply) => settle(index, resultOf(reply)),
      reject: (error) => settle(index, sendFailure(error)),
    })
  })
  return promise
}

/** A command's stream would call itself full for ever. An event's would confirm the message, and then drop it and all others. */
function exceedsCap({ maxBytes = Infinity }: Channel, subject: string, { head, body }: Frame): TooLarge | undefined {
  const bytes = RECORD_OVERHEAD_BYTES + subject.length + head.length + body.length
  if (bytes <= maxBytes) return undefined
  return new TooLarge(
    `the message takes ${bytes} bytes with its metadata, more than the contract's maxBytes of ${maxBytes}`,
  )
}

function resultOf(reply: Uint8Array): SendResult {
  try {
    return parsePubAck(reply).duplicate ? DUPLICATE : STORED
  } catch (error) {
    return sendFailure(error)
  }
}

/** Core NATS confirms nothing. One round trip for the batch keeps a sender from outrunning its socket. */
async function publishAll(client: Client, subject: string, batch: readonly Message[]): Promise<SendResult[]> {
  const results = batch.map((message) => {
    try {
      client.publish(subject, encodeTransient(message))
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
 * Stores a message again, for one subscription. An unordered one goes to the waiting room, where it stays until its
 * `dueAt`. An ordered one has to join its partition, which an event's groups share.
 */
export async function storeCopy(client: Client, subscription: Subscription, message: Message): Promise<void> {
  const { channel, group } = subscription
  const subject = channel.ordered ? liveSubject(channel, message.key ?? '') : tierSubject(client, subscription, message)
  const copy = channel.ordered ? { ...message, onlyGroup: group } : message
  await client.store(subject, encodeRetry(copy, client.maxPayload))
}

function tierSubject({ context }: Client, owner: Channel | Subscription, { dueAt = 0 }: Message): string {
  return tierDurable(owner, tierFor(dueAt - context.clock.now())).filter
}
