import { lineOf, MAX_STEPS, omitted, type TimelineEntry } from '../timeline.js'
import type { Anomaly, AnomalyKind, Anomalies } from './anomalies.js'
import type { Entry } from './history.js'

const LINES_SHOWN = 48

/** A history's last steps can all lie within a moment, so its last faults are kept however old they are. */
const MARKS_KEPT = 20

/** In the order in which they are reported. */
const DESCRIPTIONS: Record<AnomalyKind, (id: string, other: string) => string> = {
  lost: (id) => `${id} was accepted and never handled`,
  doubled: (id) => `${id} took effect twice, which its delivery mode rules out`,
  reordered: (late, early) => `${late} took effect after ${early}`,
  disagreeing: (late, early) => `${late} took effect after ${early}, and before it in another group`,
  stale: (old, newest) => `${old} took effect again after ${newest}, which did not follow it again`,
  overlapping: (id, other) => `${id} and ${other} ran at once`,
  stuck: (id) => `${id} was handled only by a fresh worker`,
  phantom: (id) => `${id} was handled though it was never stored`,
  corrupted: (id) => `${id} arrived with another payload than was sent`,
  regenerated: (id) => `${id} arrived with several values of a generated default`,
  leaked: (id) => `${id} was stored with a field that its schema drops`,
  duplicated: (id) => `${id} took effect again`,
}

/**
 * A broken promise and the few entries that show it, or `undefined` if every anomaly is allowed. Times count from
 * `origin`.
 */
export function counterexample(
  history: readonly Entry[],
  anomalies: Anomalies,
  origin = history[0]?.at ?? 0,
): string | undefined {
  const violations = violationsOf(anomalies)
  const [first] = violations
  if (first === undefined) return undefined
  const counts = [...new Set(violations.map(({ kind }) => kind))].map(
    (kind) => `${violations.filter((each) => each.kind === kind).length} ${kind}`,
  )
  const [id = '', other = ''] = first.ids
  const where = first.group === undefined ? '' : `In the group ${first.group}, `
  return [
    `${counts.join(', ')} of ${anomalies.accepted} accepted. ${where}${DESCRIPTIONS[first.kind](id, other)}:`,
    ...excerpt(history, first, origin).map(lineOf),
  ].join('\n')
}

/** The entries that {@link counterexample} shows. */
export function counterexampleSteps(history: readonly Entry[], anomalies: Anomalies, origin: number): TimelineEntry[] {
  const [first] = violationsOf(anomalies)
  return first === undefined ? [] : excerpt(history, first, origin)
}

/** How a history ends, for a case that failed with no broken promise to point to, as by a timeout. */
export function lastSteps(history: readonly Entry[], origin: number): TimelineEntry[] {
  const marks = new Set(history.filter((entry) => 'what' in entry).slice(-MARKS_KEPT))
  const others = new Set(history.filter((entry) => !('what' in entry)).slice(marks.size - MAX_STEPS))
  const steps = history
    .filter((entry) => ('what' in entry ? marks.has(entry) : others.has(entry)))
    .map((entry) => stepOf(entry, origin))
  const missing = history.length - steps.length
  return missing === 0 ? steps : [omitted(missing, 0), ...steps]
}

function violationsOf(anomalies: Anomalies): (Anomaly & { kind: AnomalyKind })[] {
  const kinds = Object.keys(DESCRIPTIONS) as AnomalyKind[]
  return kinds.flatMap((kind) => anomalies[kind].flatMap((each) => (each.allowed ? [] : { kind, ...each })))
}

/** The entries of these messages, and the faults from just before the first of them to just after the last. */
function excerpt(history: readonly Entry[], { ids }: Anomaly, origin: number): TimelineEntry[] {
  const about = (entry: Entry): boolean => 'id' in entry && ids.includes(entry.id)
  const transactions = new Set(history.filter(about).map((entry) => ('id' in entry ? entry.transaction : undefined)))
  const concerns = (entry: Entry): boolean =>
    about(entry) || (!('id' in entry) && 'transaction' in entry && transactions.has(entry.transaction))
  const relevant = history.filter((entry) => 'what' in entry || concerns(entry))
  const shown = relevant.slice(Math.max(0, relevant.findIndex(concerns) - 1), relevant.findLastIndex(concerns) + 2)
  const steps = shown.slice(0, LINES_SHOWN).map((entry) => stepOf(entry, origin))
  return shown.length > LINES_SHOWN ? [...steps, omitted(shown.length - LINES_SHOWN, steps.at(-1)?.atMs ?? 0)] : steps
}

function stepOf(entry: Entry, origin: number): TimelineEntry {
  return { atMs: entry.at - origin, actor: entry.busName, type: entry.type, subject: subjectOf(entry) }
}

function subjectOf(entry: Entry): string {
  if ('what' in entry) return [entry.what, entry.victim].filter(Boolean).join(': ')
  if (!('id' in entry)) return 'transaction' in entry ? entry.transaction : ''
  return [entry.id, entry.group && `(${entry.group})`, entry.transaction && `in ${entry.transaction}`]
    .filter(Boolean)
    .join(' ')
}
