import type { Channel } from '../../contracts/channel.js'
import { existingOn } from '../../contracts/existing.js'

/** Whether a send on this channel may have a delay, on the transport of this name. The core refuses all other delays. */
export function takesDelays(channel: Channel, transport: string): boolean {
  return !channel.ordered && channel.transient !== true && existingOn(channel, transport) === undefined
}

/**
 * For a broker on which waits of each length have a queue of their own: the index of the longest of the ascending
 * `tiersMs` that does not exceed `delayMs`, or 0 if all do. The core defers the message again for what is left.
 */
export function delayTierFor(tiersMs: readonly number[], delayMs: number): number {
  const index = tiersMs.findLastIndex((tierMs) => tierMs <= delayMs)
  return Math.max(0, index)
}
