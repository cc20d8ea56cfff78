import type { BrokerReport, Finding, Recorded, Report } from './report.js'
import { headingsOf, type Heading } from './sections.js'
import { markup } from './text.js'
import { evidenceOf, STATUSES, versionOf } from './wording.js'

type Outcome = Recorded | Finding

/**
 * JUnit XML, with a test suite per broker. What did not run or cannot occur is skipped, with the reason. So is a
 * broker's own loss, since JUnit has no other outcome that is neither a pass nor a failure.
 */
export function toJunit(report: Report): string {
  const all = report.brokers.flatMap(({ results, findings }) => [...results, ...findings])
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${attributes({ name: 'Waybill conformance', ...totals(all) })}>`,
    ...headingsOf(report).flatMap(testSuite),
    '</testsuites>\n',
  ].join('\n')
}

function testSuite({ broker, name }: Heading): string[] {
  const outcomes = [...broker.results, ...broker.findings]
  const { date, ...setup } = broker.setup
  const properties = Object.entries({ server: versionOf(broker), client: broker.client ?? 'none', ...setup })
  return [
    `  <testsuite ${attributes({ name, timestamp: date.slice(0, 19), ...totals(outcomes) })}>`,
    '    <properties>',
    ...properties.map(([name, value]) => `      <property ${attributes({ name, value })}/>`),
    '    </properties>',
    ...outcomes.map((outcome) => `    ${testCase(outcome, broker)}`),
    '  </testsuite>',
  ]
}

function testCase(outcome: Outcome, { id }: BrokerReport): string {
  const classname = `${id}.${'guarantee' in outcome ? outcome.guarantee : 'exactly-once'}`
  const head = attributes({ name: outcome.name, classname, time: outcome.durationMs / 1000 })
  return `<testcase ${head}>${body(outcome)}</testcase>`
}

function body(outcome: Outcome): string {
  const evidence = markup(evidenceOf(outcome))
  const [message = ''] = (outcome.detail ?? '').split('\n')
  if (outcome.status === 'passed') return evidence && `<system-out>${evidence}</system-out>`
  if (outcome.status === 'failed') return `<failure ${attributes({ message })}>${evidence}</failure>`
  const skipped = `<skipped ${attributes({ message: `${STATUSES[outcome.status]}: ${message}` })}/>`
  return outcome.status === 'broker-loss' ? `${skipped}<system-out>${evidence}</system-out>` : skipped
}

function totals(outcomes: readonly Outcome[]): Record<string, number> {
  const count = (...statuses: Outcome['status'][]): number =>
    outcomes.filter(({ status }) => statuses.includes(status)).length
  const time = outcomes.reduce((total, { durationMs }) => total + durationMs, 0) / 1000
  return {
    tests: outcomes.length,
    failures: count('failed'),
    errors: 0,
    skipped: count('broker-loss', 'not-run', 'cannot-occur'),
    time,
  }
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${markup(String(value)).replaceAll('\n', '&#10;')}"`)
    .join(' ')
}
