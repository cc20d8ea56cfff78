import { parseRecordedRun, RECORDED_RUN } from '@waybill/conformance/report'
import { BROKER_HELP, transportFromUrl } from '@waybill/connect'
import type { Transport } from '@waybill/core'
import type { App } from '@waybill/operator'
import type { Command } from 'commander'
import { appOption, loadApp, withOperator } from '../app.js'
import type { Cli } from '../cli.js'
import { CliError, problemOf } from '../errors.js'
import { EXIT } from '../exit.js'
import { readPackageFile } from '../package-file.js'
import { assess, type BrokerAnswer } from './assess.js'
import { assessmentLines } from './text.js'

interface Options {
  readonly app: string
  readonly url?: string
  readonly offline?: boolean
  readonly json?: boolean
}

const URL_VARIABLE = 'WAYBILL_CHECK_URL'

const HELP = `
It creates nothing. Differences and warnings do not change the exit code, so read them.

Exit codes: 0 nothing is refused (with --offline: so far), 1 something is, 2 could not run or not inspect the broker.

Example:
  waybill check --app src/bus.ts --url ${BROKER_HELP.exampleUrls[1]}`

/** Adds `waybill check`. */
export function addCheck(program: Command, cli: Cli): void {
  program
    .command('check')
    .description('list what another broker would refuse this application, and what would differ')
    .addOption(appOption())
    .option('--url <url>', `the broker to judge (default: $${URL_VARIABLE})`)
    .option('--offline', 'say only what is known without a connection')
    .option('--json', 'print one JSON document')
    .addHelpText('after', HELP)
    .action((options: Options) => run(cli, options))
}

async function run(cli: Cli, { app: file, url = cli.host.env[URL_VARIABLE], offline, json }: Options): Promise<void> {
  if (!url) throw new CliError('USAGE', `Name the broker with --url, or in ${URL_VARIABLE}.`)
  const target = await transportFromUrl(url)
  const app = await loadApp(cli, file)
  const answer = offline ? {} : await ask(cli, app, target)
  const assessment = assess(app.application, target, parseRecordedRun(readPackageFile(RECORDED_RUN)), answer)
  const { problem, verdict } = assessment
  if (problem && json) await cli.err.jsonLine({ error: problem })
  else if (problem) await cli.err.line({ text: 'error: ', style: 'red' }, problem.message)
  await (json ? cli.out.json(assessment) : cli.out.lines(assessmentLines(assessment)))
  if (verdict === 'refused') cli.exitCode = EXIT.failed
  else if (problem) cli.exitCode = EXIT.unable
}

async function ask(cli: Cli, app: App, transport: Transport): Promise<BrokerAnswer> {
  const warnings: string[] = []
  const onWarning = (warning: string): void => void warnings.push(warning)
  try {
    return { diff: await withOperator(cli, app, (operator) => operator.diff(), { transport, onWarning }), warnings }
  } catch (error) {
    return { problem: problemOf(error, cli.host.env), warnings }
  }
}
