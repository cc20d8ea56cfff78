import type { DeadLetter } from '@waybill/core'
import { expiryOf } from '@waybill/operator'
import { hash } from 'node:crypto'
import type { Change, SelectionSummary } from '../../protocol.js'
import type { Group } from './error-groups.js'
import { planRedrive, type Placed } from './key-order.js'

/** What a change needs to know of a letter. Digests stand for the ref and the key, which can be of any length. */
export interface Entry extends Placed {
  readonly ref: string
  /** Absent if the letter does not match the search. It then counts only for the order of its key. */
  readonly group: Group | undefined
  readonly expiryMs: number
  readonly parked: number | undefined
}

export const digestOf = (text: string): string => hash('sha256', text, 'binary')

export function entryOf(letter: DeadLetter, group: Group | undefined): Entry {
  const { ref, key, parked, redrives = 0, sentAt, failedAt } = letter
  const sentMs = (sentAt ?? failedAt).getTime() || 0
  return {
    ref: group ? digestOf(ref) : '',
    key: key && digestOf(key),
    group,
    expiryMs: expiryOf(letter),
    parked,
    sentMs,
    redrives,
  }
}

/** One pass over the queue. */
export interface Pass {
  readonly count: number
  /** Accepts each of its letters once. */
  readonly where: (letter: DeadLetter) => boolean
  /** Aborts when none is left to find. */
  readonly allFound: AbortSignal
}

/** Exactly the letters that an operator is shown the count of. */
export class SelectedLetters {
  readonly entries: readonly Entry[]

  constructor(
    private readonly all: readonly Entry[],
    readonly has: (entry: Entry) => boolean,
  ) {
    this.entries = all.filter(has)
  }

  summary(): SelectionSummary {
    const { entries } = this
    const now = Date.now()
    const { overtaking, doubtful } = planRedrive(this.all, this.has)
    const parkedByKey = new Map(
      entries.flatMap(({ key, parked }) => (parked === undefined ? [] : [[key, parked] as const])),
    )
    return {
      count: entries.length,
      expired: entries.filter(({ expiryMs }) => expiryMs <= now).length,
      overtaking,
      doubtful,
      parkedKeys: parkedByKey.size,
      parkedMessages: [...parkedByKey.values()].reduce((sum, each) => sum + each, 0),
    }
  }

  passesOf(action: Change): Pass[] {
    return (action === 'purge' ? [this.entries] : planRedrive(this.all, this.has).passes).map(passOf)
  }
}

/** Equal letters that the broker has moved itself can share a ref, so each ref is counted. */
function passOf(entries: readonly Entry[]): Pass {
  const left = new Map<string, number>()
  for (const { ref } of entries) left.set(ref, (left.get(ref) ?? 0) + 1)
  const allFound = new AbortController()
  function where(letter: DeadLetter): boolean {
    const ref = digestOf(letter.ref)
    const count = left.get(ref)
    if (count === undefined) return false
    if (count > 1) left.set(ref, count - 1)
    else left.delete(ref)
    if (left.size === 0) allFound.abort()
    return true
  }
  return { count: entries.length, where, allFound: allFound.signal }
}
