/**
 * Gets waiting messages to a migration before they are due. A delayed nak cannot be taken back without the risk of
 * taking a message from a worker that holds it. So each waiting message is moved to the tier `due`, from which the
 * server gives it to one worker, under an ordinary lease.
 */
import { createHash } from 'node:crypto'
import { repeat, sleep, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { store, streamInfo } from '../client/jetstream.js'
import type { NatsMessage } from '../client/message.js'
import { deleteMessage, findMessage, messagesPerPage, type StoredMessage } from '../client/stored-messages.js'
import { explainFullStream } from '../errors.js'
import { delayStreamNames, tierDurable } from '../topology/names.js'
import { asCopy, decode, dedupIdOf } from '../wire.js'
import { DUE, TIMED_TIERS } from './tiers.js'

const SWEEP_INTERVAL_MS = 1000

/** After this many sweeps the next starts from the first message, in case a replica that lagged had hidden one. */
const SWEEPS_PER_ROUND = 30

/** The sweep leaves a message that is due within this time, since the server could deliver it during the move. */
const NEARLY_DUE_MS = 5000

/**
 * Copies the message with this sequence to the tier `due`, after which the caller removes it. All workers give the copy
 * the same id, so the stream stores it once.
 */
export async function copyToDue(
  client: Client,
  subscription: Subscription,
  seq: number,
  message: NatsMessage,
): Promise<void> {
  const { stream, filter } = tierDurable(subscription, DUE)
  // A stream that is created again repeats its sequences. The token is as long as a retry's, so the copy fits too.
  const token = createHash('sha256')
    .update(`${seq} ${dedupIdOf(message)}`)
    .digest('hex')
    .slice(0, 36)
  await explainFullStream(stream, store(client, filter, asCopy(message, token)), 'Raise its max_bytes')
}

/** Until `signal` aborts, moves the messages that workers have delayed with a nak. */
export function sweepWaiting(
  client: Client,
  subscription: Subscription,
  signal: AbortSignal,
  report: (error: unknown) => void,
): void {
  const { clock } = client.context
  const { stream } = delayStreamNames(subscription)
  const subjects = TIMED_TIERS.map((tier) => tierDurable(subscription, tier).filter)
  /** By subject: each earlier message has been moved, or was nearly due. */
  const cursors = new Map<string, number>()
  let sweeps = 0

  async function move(stored: StoredMessage): Promise<void> {
    const { dueAt = 0 } = decode(stored, client.server.maxPayload)
    if (dueAt - clock.now() < NEARLY_DUE_MS) return
    await copyToDue(client, subscription, stored.seq, stored)
    await deleteMessage(client, stream, stored.seq)
  }

  async function sweep(subject: string, lastSeq: number): Promise<void> {
    let next = cursors.get(subject) ?? 1
    while (next <= lastSeq && !signal.aborted) {
      const first = await findMessage(client, stream, { seq: next, next_by_subj: subject })
      if (first === undefined) return
      next = Math.max(first.seq + 1, Math.min(first.seq + messagesPerPage(client), lastSeq + 1))
      const rest = Array.from({ length: next - first.seq - 1 }, (_, index) =>
        findMessage(client, stream, { seq: first.seq + 1 + index }),
      )
      const page = [first, ...(await Promise.all(rest))].flatMap((it) => (it?.subject === subject ? [it] : []))
      await Promise.all(page.map(move))
      cursors.set(subject, next)
    }
  }

  async function step(): Promise<void> {
    if (++sweeps % SWEEPS_PER_ROUND === 0) cursors.clear()
    const { state } = await streamInfo(client, stream)
    if (state.messages > 0) for (const subject of subjects) await sweep(subject, state.last_seq)
    await sleep(clock, SWEEP_INTERVAL_MS, signal)
  }

  void repeat(step, { clock, signal, report })
}
