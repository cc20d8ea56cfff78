import type { Progress } from '../run-suite.js'
import { accountOf, causeOf } from './failure.js'
import { duration } from './figures.js'
import { INTERRUPTED, type Report } from './report.js'
import { paint, quoted, STYLES, type Screen } from './screen.js'
import { headingsOf } from './sections.js'
import { visible } from './text.js'
import * as wording from './wording.js'

const STATUS_WIDTH = Math.max(...Object.values(wording.STATUSES).map((label) => label.length))

/** Prints a line for each case as it ends, and the cause of a failure. Its timeline is left to the summary. */
export function progressTo(stream: Screen & { write(text: string): unknown }): Progress {
  return ({ broker, result, done, total }) => {
    const { id, name, status, durationMs } = result
    const count = `${String(done).padStart(String(total).length)}/${total}`
    const label = paint(stream, STYLES[status], wording.STATUSES[status].padEnd(STATUS_WIDTH))
    const head = `${visible(broker)} ${count} ${label} ${visible(`${name} [${id}]`)} (${duration(durationMs)})`
    stream.write([head, ...(status === 'failed' ? quoted(causeOf(result)) : []), ''].join('\n'))
  }
}

/** How a run went: what failed, what the broker lost, what could not be run and why, the counts and the warnings. */
export function toSummary(report: Report, screen: Screen): string {
  const lines = headingsOf(report).flatMap(({ broker, name }) => [
    `${paint(screen, 'bold', visible(name))}: ${wording.statusCountsOf(broker.results)}`,
    ...[...broker.results, ...broker.findings]
      .filter((each) => wording.needsExplaining(each) && each.detail !== INTERRUPTED)
      .flatMap((each) => [
        `  ${paint(screen, STYLES[each.status], wording.STATUSES[each.status])}: ${visible(each.name)}`,
        ...quoted(accountOf(each)),
      ]),
  ])
  const warnings = wording.warningsOf(report).map((text) => `${paint(screen, 'yellow', 'warning:')} ${visible(text)}`)
  return `${[...lines, ...warnings].join('\n')}\n`
}
