import { isDeepStrictEqual } from 'node:util'
import { GUARANTEES, type Guarantee } from '../guarantees.js'
import { cellOf } from './matrix.js'
import { isLeftOut, type BrokerReport, type Finding, type Recorded, type Report } from './report.js'
import { nameOf, STATUSES, VERDICTS } from './wording.js'

/**
 * `fresh`, with what it left out taken from `old`. Results from another server, client or set of capabilities are not
 * taken over, since the column would claim them for the new one.
 */
export function merge(old: Report, fresh: Report): Report {
  const subject = ({ serverVersion, client, emulator, capabilities }: BrokerReport): unknown[] => [
    serverVersion,
    client,
    emulator,
    capabilities,
  ]
  const kept = old.brokers.map((before) => {
    const after = fresh.brokers.find(({ id }) => id === before.id)
    if (after === undefined) return before
    return isDeepStrictEqual(subject(before), subject(after)) ? fill(after, before) : after
  })
  const added = fresh.brokers.filter(({ id }) => !old.brokers.some((before) => before.id === id))
  return { ...fresh, brokers: [...kept, ...added] }
}

/** Where the verdicts of `fresh` differ from those of `old`, apart from what it left out. Numbers may differ. */
export function differences(old: Report, fresh: Report): string[] {
  return fresh.brokers.flatMap((after) => {
    const before = old.brokers.find(({ id }) => id === after.id)
    if (before === undefined) return `${nameOf(after)}: no run is committed`
    const change = (what: string, was: string, is: string): string[] =>
      was === is ? [] : [`${nameOf(after)}: ${what}: committed "${was}", now "${is}"`]
    const filled = fill(after, before)
    const cells = (Object.keys(GUARANTEES) as Guarantee[]).flatMap((key) =>
      change(key, VERDICTS[cellOf(key, before).verdict].label, VERDICTS[cellOf(key, filled).verdict].label),
    )
    const [was, is] = [statuses(before), statuses(filled)]
    const keys = [...new Set([...was.keys(), ...is.keys()])]
    return [...cells, ...keys.flatMap((key) => change(key, was.get(key) ?? 'no case', is.get(key) ?? 'no case'))]
  })
}

function statuses({ results, findings }: BrokerReport): Map<string, string> {
  return new Map([...results, ...findings].map((each) => [keyOf(each), STATUSES[each.status]]))
}

/** A case is known by its id, and an experiment by its name. */
function keyOf(outcome: Recorded | Finding): string {
  return 'id' in outcome ? outcome.id : outcome.name
}

function fill(after: BrokerReport, before: BrokerReport): BrokerReport {
  const from = <Outcome extends Recorded | Finding>(fresh: readonly Outcome[], old: readonly Outcome[]): Outcome[] =>
    fresh.map((each) => {
      const previous = old.find((other) => keyOf(other) === keyOf(each))
      if (!isLeftOut(each) || previous === undefined || isLeftOut(previous)) return each
      const { status, detail, durationMs, measurements, earlier = before.setup } = previous
      const timeline = 'timeline' in previous && { timeline: previous.timeline }
      return { ...each, status, detail, durationMs, measurements, ...timeline, earlier }
    })
  return { ...after, results: from(after.results, before.results), findings: from(after.findings, before.findings) }
}
