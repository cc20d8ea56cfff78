// Runs the conformance suite and the "exactly-once" experiments on the lab. See docs/contributing/conformance.md.
import type * as Conformance from '@waybill/conformance'
import type { BrokerReport, Case, Report, Target } from '@waybill/conformance'
import * as reports from '@waybill/conformance/report'
import { messageOf } from '@waybill/core/internal'
import { up } from '@waybill/lab'
import { Command, InvalidArgumentError, Option } from 'commander'
import { join } from 'node:path'
import { boundaries, type Boundary } from '../integration-tests/conformance/boundaries/index.js'
import { labTarget } from '../integration-tests/support/targets.js'
import { parseSeed } from '../packages/cli/src/arguments.js'
import { EXIT } from '../packages/cli/src/exit.js'
import { interruption } from '../packages/cli/src/interruption.js'
import { useDummyAwsCredentials } from './aws.js'
import { bundleSuite } from './bundled-suite.js'
import { readCommitted, writeCommitted } from './committed.js'

const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs', 'memory'] as const
type BrokerId = (typeof BROKERS)[number]

interface Options {
  readonly brokers?: BrokerId[]
  readonly match?: string
  readonly seed: number
  readonly report: string
  readonly clusters?: boolean
  readonly update?: boolean
  readonly check?: boolean
  readonly render?: boolean
}

interface Subject {
  readonly id: BrokerId
  readonly target: Target
  readonly serverVersion?: string
}

const { stdout, stderr } = process
const say = (text: string): void => void stderr.write(`${reports.visibleLines(text)}\n`)

const options = new Command('npm run conformance --')
  .option('--brokers <a,b>', `some of ${BROKERS.join(', ')}`, parseBrokers)
  .option(
    '--match <text>',
    'only what has the text as its id or guarantee, or in its name; "exactly-once" for the experiments',
  )
  .option('--seed <n>', 'decides the moments and victims of faults', parseSeed, 1)
  .option('--report <dir>', 'where the reports go', 'conformance-report')
  .option('--clusters', 'also run the cases that start a cluster of three')
  .option('--update', 'make this the committed run; with --brokers or --match, merge it in')
  .addOption(new Option('--check', 'fail if a verdict differs from the committed one').conflicts('update'))
  .addOption(new Option('--render', 'run nothing, and regenerate the docs').conflicts(['update', 'check']))
  .parse()
  .opts<Options>()

useDummyAwsCredentials()

try {
  if (options.render) await writeCommitted(readCommitted())
  else process.exitCode = await main()
} catch (error) {
  say(`error: ${messageOf(error)}`)
  process.exitCode = EXIT.unable
}
// A case that failed may have left a socket or a timer.
stdout.write('', () => stderr.write('', () => process.exit()))

async function main(): Promise<number> {
  const merging = options.update && (options.brokers ?? options.match) !== undefined
  const committed = options.check || merging ? readCommitted() : undefined
  const subjects = await subjectsOf(options.brokers ?? BROKERS)
  const { conformance, remove } = await bundleSuite()
  process.on('exit', remove)
  const anything = subjects.some(
    ({ id, target }) =>
      conformance.suite.some((each) => choosesCase(each, target)) ||
      boundaries.some((each) => each.broker === id && choosesBoundary(each)),
  )
  if (!anything) throw new Error('Nothing matches. Cases that start a cluster need --clusters.')

  const { signal } = interruption(() => process.exit(EXIT.interrupted))
  const report = await runAll(conformance, subjects, signal)
  stdout.write(`\n${reports.toTerminal(report, stdout)}\n${reports.toSummary(report, stdout)}`)
  await conformance.writeReports(report, options.report)
  say(`The page is ${join(options.report, 'report.html')}`)
  if (signal.aborted) return EXIT.interrupted

  if (options.update) await writeCommitted(merging ? reports.merge(readCommitted(), report) : report)
  const differences = options.check && committed ? reports.differences(committed, report) : []
  if (differences.length > 0) say([`These differ from ${reports.RECORDED_RUN}:`, ...differences].join('\n  '))
  return differences.length > 0 || reports.hasFailure(report) ? EXIT.failed : EXIT.ok
}

async function runAll({ runSuite }: typeof Conformance, subjects: Subject[], signal: AbortSignal): Promise<Report> {
  const { seed } = options
  const progress = reports.progressTo(stderr)
  const slow = new Map<Boundary, Promise<reports.Finding>>()
  for (const { id, target } of subjects) {
    for (const each of boundaries) if (each.broker === id && each.slow) slow.set(each, observe(each, target, signal))
  }

  const columns: Promise<BrokerReport>[] = []
  for (const { id, target, serverVersion } of subjects) {
    const match = (each: Case): boolean => choosesCase(each, target)
    const { brokers } = await runSuite(target, { seed, match, progress, signal, serverVersion })
    const findings: Promise<reports.Finding>[] = []
    for (const each of boundaries.filter(({ broker }) => broker === id)) {
      findings.push(slow.get(each) ?? Promise.resolve(await observe(each, target, signal)))
    }
    columns.push(...brokers.map(async (broker) => ({ ...broker, findings: await Promise.all(findings) })))
  }
  return { version: reports.REPORT_VERSION, brokers: await Promise.all(columns) }
}

async function observe(boundary: Boundary, { url }: Target, signal: AbortSignal): Promise<reports.Finding> {
  const blank = { name: boundary.title, durationMs: 0, measurements: {} }
  if (signal.aborted || !choosesBoundary(boundary)) return { ...blank, status: 'not-run', detail: reports.LEFT_OUT }
  if (boundary.slow) say(`${boundary.broker} experiment begun, which takes minutes: ${boundary.title}`)
  const began = performance.now()
  const outcome = await boundary.run(url).then(
    ({ observed, measurements = {} }) => ({ status: 'passed' as const, detail: observed, measurements }),
    (error: unknown) => ({ status: 'failed' as const, detail: messageOf(error) }),
  )
  say(`${boundary.broker} experiment ${outcome.status}: ${boundary.title}`)
  const detail = reports.redactorFor([url])(outcome.detail)
  return { ...blank, ...outcome, detail, durationMs: Math.round(performance.now() - began) }
}

/** On a target with no cluster such a case takes no time, and its result says why it did not run. */
function choosesCase(theCase: Case, { startCluster, whyNo }: Target): boolean {
  // A machine without root must neither dispute nor replace what the committed run has for such a case.
  const lacking = theCase.needs && whyNo?.[theCase.needs === 'partitions' ? 'partitions' : 'disks']
  if (lacking && (options.check ?? options.update)) return false
  if (theCase.fault === 'cluster' && startCluster && !options.clusters) return false
  return reports.matches(theCase, options.match ?? '')
}

function choosesBoundary({ title }: Boundary): boolean {
  const text = options.match?.toLowerCase() ?? ''
  return text === 'exactly-once' || title.toLowerCase().includes(text)
}

async function subjectsOf(ids: readonly BrokerId[]): Promise<Subject[]> {
  const servers = ids.filter((id) => id !== 'memory')
  const { urls, versions, missing } = await up(servers.length > 0 ? [...servers, 'postgres'] : [], { progress: say })
  if (missing.postgres !== undefined) throw new Error(`postgres is not available. ${missing.postgres}`)
  return ids.map((id) => {
    if (id === 'memory') return { id, target: { url: 'memory://' } }
    const [url, version] = [urls[id], versions[id]]
    if (url === undefined) throw new Error(`${id} is not available. ${missing[id] ?? ''}`)
    return {
      id,
      target: labTarget(id, url, urls.postgres),
      serverVersion: id === 'sqs' ? `fauxqs ${version ?? ''}` : version,
    }
  })
}

function parseBrokers(list: string): BrokerId[] {
  const names = list.split(',').map((name) => name.trim())
  const unknown = names.find((name) => !BROKERS.some((id) => id === name))
  if (unknown !== undefined) throw new InvalidArgumentError(`Expected some of ${BROKERS.join(', ')}.`)
  return BROKERS.filter((id) => names.includes(id))
}
