import { runSuite, suite, writeReports, type BrokerReport, type Report } from '@waybill/conformance'
import {
  describeTarget,
  hasFailure,
  matches,
  matrixOf,
  progressTo,
  REPORT_VERSION,
  toSummary,
  toTerminal,
} from '@waybill/conformance/report'
import { BROKER_HELP } from '@waybill/connect'
import type { Command } from 'commander'
import { access, constants, mkdir } from 'node:fs/promises'
import { parseSeed } from './arguments.js'
import type { Cli } from './cli.js'
import { CliError } from './errors.js'
import { EXIT } from './exit.js'

interface Options {
  readonly report?: string
  readonly seed: number
  readonly match?: string
  readonly json?: boolean
}

const HELP = `
Each case creates resources whose names begin with "wbtest", and deletes them.
It never kills your broker: the cases that would are listed as not run.

Exit codes: 0 no case failed, 1 a case failed, 2 could not run, 130 interrupted.

Example:
  waybill conformance ${BROKER_HELP.exampleUrls.join(' ')} --report reports`

/** Adds `waybill conformance`. */
export function addConformance(program: Command, cli: Cli): void {
  program
    .command('conformance')
    .description('check the guarantees on your own brokers')
    .argument('<url...>', `each starts with one of ${BROKER_HELP.schemes}`)
    .option('--report <dir>', 'write JSON, JUnit XML, Markdown and HTML there')
    .option('--seed <n>', 'decides the moments and victims of faults', parseSeed, 1)
    .option('--match <text>', 'only cases with that id or guarantee, or whose name holds the text')
    .option('--json', 'print the report as JSON; progress stays on stderr')
    .addHelpText('after', HELP)
    .action((urls: string[], options: Options) => run(cli, urls, options))
}

async function run(cli: Cli, urls: string[], { report: directory, seed, match = '', json }: Options): Promise<void> {
  // All that can be wrong with the arguments shows now, and not after minutes on the first broker.
  if (!suite.some((each) => matches(each, match))) throw new CliError('USAGE', `No case matches "${match}".`)
  await Promise.all(urls.map((url) => describeTarget({ url })))
  if (directory !== undefined) {
    await mkdir(directory, { recursive: true })
    await access(directory, constants.W_OK)
  }

  const { stdout, stderr } = cli.host
  const signal = cli.host.interruption(
    'Cleaning up after what is under way. Another Ctrl-C quits and leaves it on the broker.',
  )
  const brokers: BrokerReport[] = []
  const report: Report = { version: REPORT_VERSION, brokers }
  try {
    for (const url of urls) {
      brokers.push(...(await runSuite({ url }, { seed, match, signal, progress: progressTo(stderr) })).brokers)
    }
  } finally {
    // The results of the first brokers are kept even if a later one has gone down meanwhile.
    if (json) await cli.out.json({ ...report, matrix: matrixOf(report) })
    else await cli.out.raw(`\n${toTerminal(report, stdout)}\n${toSummary(report, stdout)}`)
    if (directory !== undefined) await writeReports(report, directory)
  }
  if (signal.aborted) cli.exitCode = EXIT.interrupted
  else if (hasFailure(report)) cli.exitCode = EXIT.failed
}
