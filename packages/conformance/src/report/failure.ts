import { lineOf, type TimelineEntry } from '../timeline.js'
import type { Finding, Recorded } from './report.js'

export function timelineOf(outcome: Recorded | Finding): readonly TimelineEntry[] {
  return outcome.status === 'failed' && 'timeline' in outcome ? (outcome.timeline ?? []) : []
}

/**
 * The detail without the lines that the timeline has too. A detail repeats them since it must make sense alone, as the
 * message of a failed test.
 */
export function causeOf(outcome: Recorded | Finding): string {
  const repeats = timelineOf(outcome).flatMap((step) => [lineOf(step), `  ${step.type}: ${step.subject}`])
  const rest = repeats.reduce((text, line) => text.replace(`\n${line}\n`, '\n'), `${outcome.detail ?? ''}\n`)
  // A counterexample's seed follows its steps, and would now stand between the colon and the timeline.
  return rest.replace(/:\n {2}(seed -?\d+)\n/, ' ($1):\n').slice(0, -1)
}

/** The detail and then the timeline, with no step twice. */
export function accountOf(outcome: Recorded | Finding): string {
  return [causeOf(outcome), ...timelineOf(outcome).map(lineOf)].filter(Boolean).join('\n')
}
