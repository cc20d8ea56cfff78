import { MAX_DELAY_SECONDS, MAX_VISIBILITY_MS } from '../limits.js'

const MAX_DELAY_MS = MAX_DELAY_SECONDS * 1000
/** From this delay on, rounding up to a whole second adds at most a tenth. */
const ROUND_UP_FROM_MS = 10_000
/** An older message is replaced by a copy, which starts a new retention. So it always has most of its retention left. */
const MAX_COPY_AGE_MS = 24 * 3_600_000
/** An hour less than SQS allows, for a message that was hidden long before its receive was answered. */
const MAX_HIDE_MS = MAX_VISIBILITY_MS - 3_600_000

/**
 * One step of a delay, which may be longer than SQS's 15 minutes.
 * - `live`: store a delayed copy in the live queue. It is the last step.
 * - `wait`: store a delayed copy in the wait queue.
 * - `hide`: leave the message in the wait queue, under a visibility timeout.
 */
export interface DelayStep {
  readonly action: 'live' | 'wait' | 'hide'
  readonly seconds: number
}

interface WaitingMessage {
  readonly remainingMs: number
  /** Since this copy was stored. */
  readonly ageMs: number
  /** Whether the wait queue is near SQS's limit on hidden messages. */
  readonly nearLimit: boolean
}

/** Where a new copy goes. A copy in the wait queue shows 15 minutes before it is due, so rare polls are enough there. */
export function firstStep(remainingMs: number): DelayStep {
  if (remainingMs > MAX_DELAY_MS) {
    return { action: 'wait', seconds: Math.min(MAX_DELAY_SECONDS, secondsBeforeLastStep(remainingMs)) }
  }
  // The core holds a message that comes early until it is due, but that takes prefetch room from live messages.
  const round = remainingMs < ROUND_UP_FROM_MS ? Math.round : Math.ceil
  return { action: 'live', seconds: round(Math.max(0, remainingMs) / 1000) }
}

/**
 * For a message that has shown in the wait queue. Hiding it lasts hours, where a delayed copy lasts minutes. The length
 * is random, so that a queue which did reach the limit on hidden messages has some coming free at every moment.
 */
export function nextStep({ remainingMs, ageMs, nearLimit }: WaitingMessage, random: number = Math.random()): DelayStep {
  if (remainingMs <= MAX_DELAY_MS || nearLimit || ageMs > MAX_COPY_AGE_MS) return firstStep(remainingMs)
  const seconds = Math.ceil(((1 - random) * MAX_HIDE_MS) / 1000)
  return { action: 'hide', seconds: Math.min(seconds, secondsBeforeLastStep(remainingMs)) }
}

function secondsBeforeLastStep(remainingMs: number): number {
  return Math.ceil((remainingMs - MAX_DELAY_MS) / 1000)
}
