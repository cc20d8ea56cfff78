import { withoutSecrets } from '@waybill/operator'
import type { Command } from 'commander'
import { appOption, loadApp } from '../app.js'
import { repeated } from '../arguments.js'
import { transportsFrom, withOtherBrokers } from '../brokers.js'
import type { Cli } from '../cli.js'
import { warn } from '../warning.js'
import { toAsyncApi } from './document.js'

interface Options {
  readonly app: string
  readonly url?: readonly string[]
  readonly apiVersion: string
  readonly json?: boolean
}

const HELP = `
It makes no connection. What the document cannot show is a warning on stderr.

Exit codes: 0 printed, 2 could not run.

Example:
  waybill asyncapi --app src/bus.ts --api-version 1.4.0 > asyncapi.json`

/** Adds `waybill asyncapi`. */
export function addAsyncApi(program: Command, cli: Cli): void {
  program
    .command('asyncapi')
    .description("print the application's contracts as an AsyncAPI 3 document")
    .addOption(appOption())
    .option(
      '--url <url>',
      "describe it on this broker, in place of the application's; one for each broker",
      repeated(String),
    )
    .option('--api-version <version>', "the document's info.version", '0.0.0')
    .option('--json', 'print warnings as JSON Lines; the document is always JSON')
    .addHelpText('after', HELP)
    .action((options: Options) => run(cli, options))
}

async function run(cli: Cli, { app, url = [], apiVersion, json }: Options): Promise<void> {
  const others = await transportsFrom(url)
  const { application } = await loadApp(cli, app)
  const { document, warnings } = toAsyncApi(withOtherBrokers(application, others), apiVersion)
  for (const { contract, message } of warnings) {
    // It may quote the application's own error.
    await warn(cli, { contract, message: withoutSecrets(message, cli.host.env) }, json)
  }
  await cli.out.json(document)
}
