import { runSuite, writeReports, type BrokerReport, type Report } from '@waybill/conformance'
import {
  describeTarget,
  hasFailure,
  matrixOf,
  progressTo,
  REPORT_VERSION,
  toSummary,
  toTerminal,
} from '@waybill/conformance/report'
import { BROKER_HELP } from '@waybill/connect'
import type { BrokerName, StartedServer } from '@waybill/containers'
import { brokerNames } from '@waybill/containers/internal'
import type { Command } from 'commander'
import { access, constants, mkdir } from 'node:fs/promises'
import { parseSeed, parseText, repeated } from '../arguments.js'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import {
  parseBrokers,
  parseImage,
  planContainers,
  startPlannedPostgres,
  startSubject,
  type ImageChoice,
  type Subject,
} from './containers.js'
import { chooseCases, parseGuarantee, type Selection } from './selection.js'

interface Options extends Selection {
  readonly containers?: BrokerName[]
  readonly image?: ImageChoice[]
  readonly report?: string
  readonly seed: number
  readonly json?: boolean
}

const HELP = `
Each case creates resources whose names begin with "wbtest", and deletes them.
It never kills a broker that you name by URL: the cases that would are listed as not run.
--containers runs them too. It needs Docker and the testcontainers package.

Exit codes: 0 no case failed, 1 a case failed, 2 could not run, 130 interrupted.

Example:
  waybill conformance --containers ${brokerNames.join(',')} --quick
  waybill conformance ${BROKER_HELP.exampleUrls.join(' ')} --report reports`

/** Adds `waybill conformance`. */
export function addConformance(program: Command, cli: Cli): void {
  program
    .command('conformance')
    .description('check the guarantees on your own brokers, or in containers')
    .argument('[url...]', `each starts with one of ${BROKER_HELP.schemes}`)
    .option('--containers <brokers>', `start some of ${brokerNames.join(',')} in containers`, parseBrokers)
    .option(
      '--image <broker=image>',
      'another image for one of them, or for postgres; repeatable',
      repeated(parseImage),
    )
    .option('--quick', 'only a sample of the cases, of under three minutes a broker')
    .option('--guarantee <key>', 'only that row of the comparison; repeatable', repeated(parseGuarantee))
    .option('--app <file>', 'only the guarantees that this application relies on', parseText)
    .option('--match <text>', 'only cases with that id or guarantee, or whose name holds the text')
    .option('--report <dir>', 'write JSON, JUnit XML, Markdown and HTML there')
    .option('--seed <n>', 'decides the moments and victims of faults', parseSeed, 1)
    .option('--json', 'print the report as JSON; progress stays on stderr')
    .addHelpText('after', HELP)
    .action((urls: string[], options: Options) => run(cli, urls, options))
}

async function run(cli: Cli, urls: string[], options: Options): Promise<void> {
  const { containers = [], image: images = [], report: directory, seed, json } = options
  if (urls.length + containers.length === 0)
    throw new CliError('USAGE', 'Name a broker by its URL, or with --containers.')
  // All that can be wrong with the arguments shows now, and not after minutes on the first broker.
  const { cases: chosen, reliedOn } = await chooseCases(cli, options)
  await Promise.all(urls.map((url) => describeTarget({ url })))
  if (directory !== undefined) {
    await mkdir(directory, { recursive: true })
    await access(directory, constants.W_OK)
  }
  const needsPostgres = [...chosen].some((each) => each.needsPostgres)
  const plan = await planContainers(cli, containers, images, needsPostgres)

  const { stdout, stderr } = cli.host
  const signal = cli.host.interruption(
    `Cleaning up after what is under way. Another Ctrl-C quits${urls.length > 0 ? ' and leaves it on the broker' : ''}.`,
  )
  const starts: (() => Promise<Subject>)[] = [
    ...urls.map((url) => () => Promise.resolve({ target: { url } })),
    ...plan.brokers.map((broker) => () => startSubject(cli, broker, signal)),
  ]
  const brokers: BrokerReport[] = []
  const report: Report = { version: REPORT_VERSION, brokers }
  const suiteOptions = { seed, match: chosen.has.bind(chosen), signal, progress: progressTo(stderr) }
  let postgres: StartedServer | undefined
  try {
    postgres = await startPlannedPostgres(plan, signal)
    for (const start of starts) {
      const { target, serverVersion, stop } = await start()
      const ran = runSuite({ ...target, postgresUrl: postgres?.url }, { ...suiteOptions, serverVersion })
      brokers.push(...(await ran.finally(stop)).brokers)
    }
  } catch (error) {
    if (error !== signal.reason) throw error
  } finally {
    await postgres?.stop()
    // The results of the first brokers are kept even if a later one has gone down meanwhile.
    if (brokers.length > 0) {
      if (json) await cli.out.json({ ...report, matrix: matrixOf(report) })
      else await cli.out.raw(`\n${toTerminal(report, stdout)}\n${toSummary(report, stdout)}`)
      if (directory !== undefined) await writeReports(report, directory)
    }
  }
  for (const broker of brokers) {
    const unchecked = reliedOn.filter((key) => !ranOn(broker, key))
    if (unchecked.length > 0)
      await cli.err.line(`Relied on, but not checked on ${broker.name}: ${unchecked.join(', ')}`)
  }
  if (signal.aborted) cli.exitCode = EXIT.interrupted
  else if (hasFailure(report)) cli.exitCode = EXIT.failed
  else requireRun(report, options.guarantee ?? [])
}

/** A CI job that asks for one guarantee must not pass because none of its cases could run. */
function requireRun({ brokers }: Report, guarantees: readonly string[]): void {
  for (const broker of brokers) {
    const missed = guarantees.find((key) => !ranOn(broker, key))
    if (missed !== undefined)
      throw new CliError('USAGE', `No case of "${missed}" ran on ${broker.name}, so nothing is known of it.`)
  }
}

function ranOn({ results }: BrokerReport, key: string): boolean {
  return results.some(({ guarantee, status }) => guarantee === key && status !== 'not-run')
}
