import { deferred, type Channel, type Message, type SendResult, type Subscription } from '@waybill/core/transport'
import { readPubAck, type Client } from './client.js'
import { sendFailure } from './errors.js'
import { liveSubject, waitingRoom } from './names.js'
import { encode, encodeAgain } from './wire.js'

const STORED: SendResult = { status: 'stored' }
const DUPLICATE: SendResult = { status: 'duplicate' }

/** Publishes all of a batch at once, and resolves when each message has its own answer. */
export function sendBatch(client: Client, channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
  if (batch.length === 0) return Promise.resolve([])
  const { promise, resolve } = deferred<SendResult[]>()
  const results = new Array<SendResult>(batch.length)
  let unanswered = batch.length
  const settle = (index: number, result: SendResult): void => {
    results[index] = result
    if (--unanswered === 0) resolve(results)
  }
  batch.forEach((message, index) => {
    client.ask(liveSubject(channel, message.key ?? ''), encode(message), {
      resolve: (reply) => settle(index, resultOf(reply)),
      reject: (error) => settle(index, sendFailure(error)),
    })
  })
  return promise
}

function resultOf(reply: Uint8Array): SendResult {
  try {
    return readPubAck(reply).duplicate ? DUPLICATE : STORED
  } catch (error) {
    return sendFailure(error)
  }
}

/**
 * Stores a message again, for one subscription. An unordered one goes to the waiting room, where it stays until its
 * `dueAt`. An ordered one has to join its partition, which an event's groups share.
 */
export async function sendAgain(client: Client, subscription: Subscription, message: Message): Promise<void> {
  const { channel, group } = subscription
  const subject = channel.ordered ? liveSubject(channel, message.key ?? '') : waitingRoom(subscription).subject
  const copy = channel.ordered ? { ...message, onlyGroup: group } : message
  await client.store(subject, encodeAgain(copy, client.maxPayload))
}
