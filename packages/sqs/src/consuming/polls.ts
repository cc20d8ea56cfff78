import { unlessAborted } from '@waybill/core/transport'
import type { QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../wire.js'

/** A queue that has been empty for this long counts as idle. */
export const IDLE_AFTER_MS = 5000
/** Enough for the answer and one extension to travel. */
const FIRST_HIDE_SECONDS = 2

/** What one poll brought. */
export interface PollResult {
  readonly messages: readonly RawMessage[]
  /** Whether SQS had no message for it. */
  readonly empty: boolean
  /** On the monotonic clock. The messages are hidden for at least `hiddenMs` from then. */
  readonly askedAt: number
  readonly hiddenMs: number
}

/**
 * A poll that is too long for a stop to wait for. SQS still hands messages to a poll that its client has dropped, so this
 * one hides them only for a moment. They are returned once SQS has confirmed a whole lease, since a handler that blocks
 * the process would keep a later extension from leaving in time.
 */
export async function idlePoll(queue: QueueClient, count: number, stopped: AbortSignal): Promise<PollResult> {
  const { clock, settings } = queue.aws
  const poll = queue.receive(count, settings.idlePollWaitMs, FIRST_HIDE_SECONDS)
  const received = await unlessAborted(poll, stopped).catch((error: unknown) => {
    if (stopped.aborted) return []
    throw error
  })
  const seconds = Math.ceil(settings.leaseMs / 1000)
  const polled = {
    messages: received,
    empty: received.length === 0,
    askedAt: clock.monotonic(),
    hiddenMs: seconds * 1000,
  }
  if (polled.empty) return polled
  const handles = received.map(({ ReceiptHandle }) => ReceiptHandle)
  const outcomes = await queue.hide(handles, seconds)
  const errors = outcomes.filter((error) => error !== undefined)
  if (errors.length === 0) return polled
  // A message must not run ahead of an earlier one of its key, so all go back. The next poll is an ordinary one.
  const extended = handles.filter((_, index) => outcomes[index] === undefined)
  if (extended.length > 0) await queue.hide(extended, 0)
  for (const error of errors) if (error.fault !== 'invalid') throw error
  return { ...polled, messages: [] }
}
