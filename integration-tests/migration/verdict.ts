import { check } from '../../packages/conformance/src/faults/checker.js'
import type { Entry } from '../../packages/conformance/src/faults/history.js'

/** `faults/anomalies.ts` in the conformance package defines each. */
const COUNTS = ['lost', 'reordered', 'stale', 'stuck', 'doubled'] as const

export type Counts = Record<(typeof COUNTS)[number], number>

export const CLEAN: Counts = { lost: 0, reordered: 0, stale: 0, stuck: 0, doubled: 0 }

export interface Verdict {
  readonly accepted: number
  readonly counts: Counts
  /** Effects beyond a message's first in a group. `at-least-once` allows them. */
  readonly duplicates: number
  /** The first few of each count, for a failure's message. */
  readonly examples: string
}

/** What the conformance suite's checker finds in the history of a migration. */
export function verdictOn(history: readonly Entry[]): Verdict {
  const anomalies = check(history)
  const counts = { ...CLEAN }
  const examples: string[] = []
  for (const kind of COUNTS) {
    const found = anomalies[kind].filter(({ allowed }) => !allowed)
    counts[kind] = found.length
    for (const { ids, group = 'its handler' } of found.slice(0, 8))
      examples.push(`${kind} in ${group}: ${ids.join(' after ')}`)
  }
  return {
    accepted: anomalies.accepted,
    counts,
    duplicates: anomalies.duplicated.length,
    examples: examples.join('\n'),
  }
}
