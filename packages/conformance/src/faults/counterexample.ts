import type { Findings } from './checker.js'
import type { Entry } from './history.js'

const LINES_SHOWN = 24

/** A broken promise and the few entries that show it, or `undefined` if there is none. Duplicates break no promise. */
export function counterexample(history: readonly Entry[], findings: Findings): string | undefined {
  const { lost, reordered, overlapping, stuck, phantoms } = findings
  const violations = [
    ...lost.map((id) => ({ kind: 'lost', ids: [id], claim: `${id} was accepted and never handled` })),
    ...reordered.map((ids) => ({ kind: 'reordered', ids, claim: `${ids[0]} took effect after ${ids[1]}` })),
    ...overlapping.map((ids) => ({ kind: 'overlapping', ids, claim: `${ids[0]} and ${ids[1]} ran at once` })),
    ...stuck.map((id) => ({ kind: 'stuck', ids: [id], claim: `${id} was handled only by a fresh worker` })),
    ...phantoms.map((id) => ({ kind: 'phantom', ids: [id], claim: `${id} was handled though it was never stored` })),
  ]
  const [first] = violations
  if (first === undefined) return undefined
  const counts = [...new Set(violations.map(({ kind }) => kind))].map(
    (kind) => `${violations.filter((each) => each.kind === kind).length} ${kind}`,
  )
  return [
    `${counts.join(', ')} of ${findings.accepted} accepted. ${first.claim}:`,
    ...excerpt(history, first.ids),
  ].join('\n')
}

/** The entries of these messages, and the faults from just before the first of them to just after the last. */
function excerpt(history: readonly Entry[], ids: readonly string[]): string[] {
  const concerns = (entry: Entry): boolean => 'id' in entry && ids.includes(entry.id)
  const relevant = history.filter((entry) => !('id' in entry) || concerns(entry))
  const shown = relevant.slice(Math.max(0, relevant.findIndex(concerns) - 1), relevant.findLastIndex(concerns) + 2)
  const origin = history[0]?.at ?? 0
  return shown.slice(0, LINES_SHOWN).map((entry) => {
    const subject = 'id' in entry ? entry.id : [entry.what, entry.victim].filter(Boolean).join(': ')
    return `  ${String(entry.at - origin).padStart(6)} ms  ${entry.actor.padEnd(9)} ${entry.type.padEnd(13)} ${subject}`
  })
}
