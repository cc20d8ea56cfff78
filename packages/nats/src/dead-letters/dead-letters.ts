import {
  checkRequeued,
  movedByBroker,
  type DeadLetterQueue,
  type Failure,
  type Message,
  type StoredLetter,
  type Subscription,
} from 'waybill/transport'
import type { Client } from '../client/client.js'
import { store, streamInfo } from '../client/jetstream.js'
import { parseHeaderBlock, type NatsMessage } from '../client/message.js'
import {
  deleteMessage,
  messagesPerPage,
  findMessage,
  type StoredMessage,
  type MessageQuery,
} from '../client/stored-messages.js'
import { explainFullStream, sendFailure } from '../errors.js'
import { storeCopy } from '../sending/sender.js'
import { deadLetterNames, type DeadLetterNames } from '../topology/names.js'
import { copyId, decode, encodeCopy, fits, formatHeaderBlock } from '../wire.js'

/** Marks a dead letter in two parts. The value is the sequence of the body. The marked message holds the headers. */
const BODY_AT = 'ce-waybillbodyat'

/** Reads by sequence number, with no consumer, so a scan leaves nothing on the server however it ends. */
export class NatsDeadLetters implements DeadLetterQueue {
  private readonly names: DeadLetterNames

  constructor(
    private readonly client: Client,
    private readonly subscription: Subscription,
  ) {
    this.names = deadLetterNames(subscription)
  }

  write(letter: Message & { readonly failure: Failure }): Promise<void> {
    return explainFullStream(
      this.names.stream,
      this.store(letter),
      'Raise its max_bytes, or redrive or purge its dead letters',
    )
  }

  /** Deduplicated by `ref`, so that a write which is repeated after a lost answer leaves one dead letter. */
  private async store(letter: Message & { readonly failure: Failure }): Promise<void> {
    const { ref } = letter.failure
    const whole = encodeCopy(letter, ref)
    if (fits(whole, this.client.server.maxPayload)) {
      await store(this.client, this.names.letters, whole)
      return
    }
    const { seq } = await store(this.client, this.names.bodies, { headers: {}, body: letter.body })
    const headers = { ...copyId(ref), [BODY_AT]: String(seq) }
    const { duplicate } = await store(this.client, this.names.letters, {
      headers,
      body: formatHeaderBlock(whole.headers),
    }).catch(async (error: unknown) => {
      // Each try would otherwise leave a body that no purge removes.
      if (sendFailure(error).status === 'full') await this.delete(seq)
      throw error
    })
    if (duplicate) await this.delete(seq)
  }

  requeue(message: Message): Promise<void> {
    const { client, subscription } = this
    return storeCopy(client, subscription, message).catch((cause: unknown) =>
      checkRequeued(subscription, sendFailure(cause)),
    )
  }

  async *scan(): AsyncIterable<readonly StoredLetter[]> {
    const { state } = await streamInfo(this.client, this.names.stream)
    const pageSize = messagesPerPage(this.client)
    let next = state.first_seq
    while (next <= state.last_seq) {
      // Skips any run of removed dead letters in one step.
      const first = await this.get({ seq: next, next_by_subj: this.names.letters })
      if (first === undefined || first.seq > state.last_seq) return
      next = Math.min(first.seq + pageSize, state.last_seq + 1)
      const rest = Array.from({ length: next - first.seq - 1 }, (_, index) => this.get({ seq: first.seq + 1 + index }))
      const letters = await Promise.all([first, ...(await Promise.all(rest))].map((stored) => this.read(stored)))
      yield letters.filter((letter) => letter !== undefined)
    }
  }

  /** `undefined`: the message is not a dead letter's first part, or someone has just removed it. */
  private async read(stored: StoredMessage | undefined): Promise<StoredLetter | undefined> {
    if (stored?.subject !== this.names.letters) return undefined
    let whole: NatsMessage = stored
    const bodyAt = Number(stored.headers[BODY_AT] ?? 0)
    if (bodyAt > 0) {
      const part = await this.get({ seq: bodyAt })
      if (part === undefined) return undefined
      whole = { headers: parseHeaderBlock(stored.body), body: part.body }
    }
    const message = decode(whole, this.client.server.maxPayload)
    return {
      message: { ...message, failure: message.failure ?? foreignFailure(stored) },
      // The headers go first, so that no dead letter is ever listed without its body.
      remove: async () => {
        await this.delete(stored.seq)
        if (bodyAt > 0) await this.delete(bodyAt)
      },
    }
  }

  private get(request: MessageQuery): Promise<StoredMessage | undefined> {
    return findMessage(this.client, this.names.stream, request)
  }

  private delete(seq: number): Promise<void> {
    return deleteMessage(this.client, this.names.stream, seq)
  }
}

/** For a message that something other than Waybill published to the stream. */
function foreignFailure({ seq, time }: StoredMessage): Failure {
  const error = 'Another producer published this message to the dead-letter stream.'
  return movedByBroker({ ref: `${seq}@${time}`, error, failedAt: Date.parse(time) })
}
