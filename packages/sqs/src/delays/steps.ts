import { MAX_DELAY_SECONDS, MAX_VISIBILITY_MS } from '../limits.js'

const LAST_HOP_MS = MAX_DELAY_SECONDS * 1000
/** From here on, a whole second more is within a tenth of the wait. */
const ROUND_UP_FROM_MS = 10_000
/** A copy starts a new retention, so a waiting message always has most of it left. */
const LONGEST_STAY_MS = 24 * 3_600_000
/** With an hour to spare, for a message that was hidden long before its receive was answered. */
const LONGEST_PARKING_MS = MAX_VISIBILITY_MS - 3_600_000

/**
 * One step of a wait.
 * - `live`: a delayed copy in the live queue. It is the last step.
 * - `wait`: a delayed copy in the wait queue.
 * - `park`: the message stays in the wait queue, hidden.
 */
export interface DelayStep {
  readonly to: 'live' | 'wait' | 'hide'
  readonly seconds: number
}

/** What is known of a message that has shown up in the wait queue. */
interface Sighting {
  readonly remainingMs: number
  /** Since this copy was stored. */
  readonly ageMs: number
  /** Whether the queue is near SQS's limit on hidden messages. */
  readonly nearLimit: boolean
}

/** Where a new copy goes. One in the wait queue shows a whole delay before it is due, so nobody need watch closely. */
export function firstStep(remainingMs: number): DelayStep {
  if (remainingMs > LAST_HOP_MS) return { to: 'wait', seconds: Math.min(MAX_DELAY_SECONDS, spareSeconds(remainingMs)) }
  // The core sits out what is left, but that takes room from live messages.
  const round = remainingMs < ROUND_UP_FROM_MS ? Math.round : Math.ceil
  return { to: 'live', seconds: round(Math.max(0, remainingMs) / 1000) }
}

/**
 * Parking lasts hours where a delay lasts minutes. Its length is random, so that a queue which did fill up with hidden
 * messages has some coming free at every moment.
 */
export function nextStep({ remainingMs, ageMs, nearLimit }: Sighting, random: number = Math.random()): DelayStep {
  if (remainingMs <= LAST_HOP_MS || nearLimit || ageMs > LONGEST_STAY_MS) return firstStep(remainingMs)
  const seconds = Math.ceil(((1 - random) * LONGEST_PARKING_MS) / 1000)
  return { to: 'hide', seconds: Math.min(seconds, spareSeconds(remainingMs)) }
}

function spareSeconds(remainingMs: number): number {
  return Math.ceil((remainingMs - LAST_HOP_MS) / 1000)
}
