import type { Entry, MessageEntry } from './history.js'
import { overlapsIn } from './overlaps.js'

/** What a history shows. Each list holds message ids. */
export interface Findings {
  readonly accepted: number
  /** Accepted, and neither handled nor dead-lettered in the end. */
  readonly lost: readonly string[]
  /** Accepted, and handled only after the workers at hand were given up on. */
  readonly stuck: readonly string[]
  /** Once for each effect beyond a message's first. */
  readonly duplicated: readonly string[]
  /** A message that first took effect after one that was sent later with its key, and that other one. */
  readonly reordered: readonly (readonly [late: string, early: string])[]
  /** Two messages of one key that ran at once, while both leases were held. */
  readonly overlapping: readonly (readonly [string, string])[]
  /** Handled although the send had said that it was not stored, or although nobody sent it. */
  readonly phantoms: readonly string[]
  /** The longest that a message waited for its effect, counted from its send or the last fault or repair, if later. */
  readonly recoveryMs: number
}

interface Life {
  readonly rank: number
  readonly sentAt: number
  readonly key: string | undefined
  outcome?: MessageEntry['type']
  settled?: 'in time' | 'late'
  effects: number
}

/** Judges a history. Pure. */
export function check(history: readonly Entry[]): Findings {
  const lives = new Map<string, Life>()
  const firstEffects: { readonly id: string; readonly life: Life }[] = []
  const duplicated: string[] = []
  const strangers: string[] = []
  let disturbedAt = Infinity
  let gaveUp = false
  let recoveryMs = 0

  for (const entry of history) {
    if (!('id' in entry)) {
      if (entry.type === 'gave-up') gaveUp = true
      else disturbedAt = entry.at
      continue
    }
    const { type, id, key, at } = entry
    if (type === 'sent') lives.set(id, { rank: lives.size, sentAt: at, key, effects: 0 })
    const life = lives.get(id)
    if (life === undefined) {
      if (type === 'effect') strangers.push(id)
      continue
    }
    if (type === 'accepted' || type === 'rejected' || type === 'unknown') life.outcome = type
    if (type === 'effect' || type === 'dead-lettered') life.settled ??= gaveUp ? 'late' : 'in time'
    if (type !== 'effect') continue
    if (++life.effects > 1) duplicated.push(id)
    else {
      firstEffects.push({ id, life })
      recoveryMs = Math.max(recoveryMs, at - Math.max(life.sentAt, disturbedAt))
    }
  }

  const idsWhere = (holds: (life: Life) => boolean): string[] =>
    [...lives].flatMap(([id, life]) => (holds(life) ? id : []))
  return {
    accepted: idsWhere(({ outcome }) => outcome === 'accepted').length,
    lost: idsWhere(({ outcome, settled }) => outcome === 'accepted' && settled === undefined),
    stuck: idsWhere(({ outcome, settled }) => outcome === 'accepted' && settled === 'late'),
    duplicated,
    reordered: inversionsIn(firstEffects),
    overlapping: overlapsIn(history),
    phantoms: [...strangers, ...idsWhere(({ outcome, effects }) => outcome === 'rejected' && effects > 0)],
    recoveryMs,
  }
}

/** Only accepted messages have a place in the order: one whose outcome was unknown may land at any time. */
function inversionsIn(firstEffects: readonly { readonly id: string; readonly life: Life }[]): [string, string][] {
  const furthest = new Map<string, { readonly id: string; readonly rank: number }>()
  const inversions: [string, string][] = []
  for (const { id, life } of firstEffects) {
    if (life.key === undefined || life.outcome !== 'accepted') continue
    const ahead = furthest.get(life.key)
    if (ahead !== undefined && ahead.rank > life.rank) inversions.push([id, ahead.id])
    else furthest.set(life.key, { id, rank: life.rank })
  }
  return inversions
}
