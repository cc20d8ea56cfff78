import { unlessAborted } from 'waybill/transport'
import type { QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../client/types.js'

/** Long enough for an idle poll's response and one extension to travel. */
const IDLE_HIDE_SECONDS = 2

export interface PollResult {
  readonly messages: readonly RawMessage[]
  /** Whether SQS had no message. `messages` is also empty if an idle poll had to release what it got. */
  readonly empty: boolean
  /** On the monotonic clock. The messages are hidden for at least `hiddenMs` from then. */
  readonly askedAt: number
  readonly hiddenMs: number
}

/** A poll that is short enough for a stop to wait for. */
export async function ordinaryPoll(queue: QueueClient, count: number): Promise<PollResult> {
  const { clock, settings } = queue.aws
  // Nothing tells when during the wait a message was hidden, so the visibility timeout covers the whole wait as well.
  const seconds = Math.ceil((settings.leaseMs + settings.pollWaitMs) / 1000)
  const askedAt = clock.monotonic()
  const messages = await queue.receive(count, settings.pollWaitMs, seconds)
  return { messages, empty: messages.length === 0, askedAt, hiddenMs: seconds * 1000 }
}

/**
 * A poll that is too long for a stop to wait for. SQS still hands messages to a poll that its client has dropped, so this
 * one hides them only for a moment. It extends that to a whole lease before it returns them, since a handler that blocks
 * the process would keep a later extension from leaving in time.
 */
export async function idlePoll(queue: QueueClient, count: number, stopped: AbortSignal): Promise<PollResult> {
  const { clock, settings } = queue.aws
  const poll = queue.receive(count, settings.idlePollWaitMs, IDLE_HIDE_SECONDS)
  const messages = await unlessAborted(poll, stopped).catch((error: unknown) => {
    if (stopped.aborted) return []
    throw error
  })
  const seconds = Math.ceil(settings.leaseMs / 1000)
  const result = { messages, empty: messages.length === 0, askedAt: clock.monotonic(), hiddenMs: seconds * 1000 }
  if (result.empty) return result
  const handles = messages.map(({ ReceiptHandle }) => ReceiptHandle)
  const outcomes = await queue.hide(handles, seconds)
  const errors = outcomes.filter((error) => error !== undefined)
  if (errors.length === 0) return result
  // A message must not run ahead of an earlier one of its key, so all are released. The next poll is an ordinary one.
  const extended = handles.filter((_, index) => outcomes[index] === undefined)
  if (extended.length > 0) await queue.hide(extended, 0)
  for (const error of errors) if (error.fault !== 'invalid') throw error
  return { ...result, messages: [] }
}
