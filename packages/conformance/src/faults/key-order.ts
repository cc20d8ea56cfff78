import type { Anomaly } from './anomalies.js'
import { precedes, type MessageSends } from './messages.js'

/** A message of the key took effect, or became a dead letter. */
export interface Step {
  readonly message: MessageSends
  readonly type: 'effect' | 'dead-lettered'
  readonly leaseHeld: boolean
}

/** All that one group did with one key, in order. */
export interface KeyHistory {
  readonly group: string | undefined
  readonly steps: Step[]
}

/** The messages that first took effect after one that must follow them. */
export function reorderedIn(history: KeyHistory): Anomaly[] {
  return overtaken(firstEffects(history), ({ calls }) => calls[0]?.start ?? -1).flatMap(([late, ahead]) => {
    const early = ahead.find((each) => precedes(late, each))
    return early === undefined ? [] : { ids: [late.id, early.id], group: history.group, allowed: false }
  })
}

/**
 * The messages that `history` has in another order than `reference`. A send that was repeated or never confirmed is
 * excused: its first copy may have reached only one of the groups.
 */
export function disagreeingIn(history: KeyHistory, reference: KeyHistory): Anomaly[] {
  const ranks = new Map(firstEffects(reference).map((message, rank) => [message, rank]))
  const shared = firstEffects(history).filter((message) => ranks.has(message))
  const storedOnce = ({ accepted, repeated }: MessageSends): boolean => accepted && !repeated
  return overtaken(shared, (message) => ranks.get(message) ?? -1).map(([late, ahead]) => {
    const early = ahead.find(storedOnce) ?? ahead[0] ?? late
    return { ids: [late.id, early.id], group: history.group, allowed: !storedOnce(late) || !storedOnce(early) }
  })
}

/**
 * The repeats after which the key's newest message did not come again: 1, 2, 3, 1, but not 1, 2, 3, 2, 3. Three causes
 * are excused: a second copy from a repeated send, a redrive, and a handler that went on without its lease.
 */
export function staleIn({ group, steps }: KeyHistory): Anomaly[] {
  const lastSteps = new Map(steps.map(({ message }, index) => [message, index]))
  const done = new Set<MessageSends>()
  const dead = new Set<MessageSends>()
  const stale: Anomaly[] = []
  let newest: MessageSends | undefined
  for (const [index, { message, type, leaseHeld }] of steps.entries()) {
    if (type === 'dead-lettered') dead.add(message)
    else if (!done.has(message)) {
      done.add(message)
      if (!dead.has(message)) newest = message
    } else if (newest !== undefined && (lastSteps.get(newest) ?? 0) < index) {
      stale.push({ ids: [message.id, newest.id], group, allowed: message.repeated || dead.has(message) || !leaseHeld })
    }
  }
  return stale
}

/** A message that was a dead letter first has no place in the order, since a redrive puts it at the back. */
function firstEffects({ steps }: KeyHistory): MessageSends[] {
  const firsts = new Map<MessageSends, Step['type']>()
  for (const { message, type } of steps) if (!firsts.has(message)) firsts.set(message, type)
  return [...firsts].flatMap(([message, type]) => (type === 'effect' ? message : []))
}

/** Each message that comes after some of a higher rank, with those. Linear for a list that is nearly in order. */
function overtaken(
  messages: readonly MessageSends[],
  rankOf: (message: MessageSends) => number,
): [MessageSends, MessageSends[]][] {
  const byRank: MessageSends[] = []
  return messages.flatMap((message): [MessageSends, MessageSends[]][] => {
    const place = byRank.findLastIndex((each) => rankOf(each) <= rankOf(message)) + 1
    const ahead = byRank.slice(place)
    byRank.splice(place, 0, message)
    return ahead.length > 0 ? [[message, ahead]] : []
  })
}
