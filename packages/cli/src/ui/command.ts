import { hostnameOf, startDashboard, urlHostOf } from '@waybill/ui'
import { InvalidArgumentError, Option, type Command } from 'commander'
import { once } from 'node:events'
import { appOption, loadApp, loggerOf } from '../app.js'
import { parseInterval, repeated } from '../arguments.js'
import type { Cli } from '../cli.js'
import { STOPPING_NOTICE } from '../dlq/open.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import { changeLogOf } from './change-log.js'

interface Options {
  readonly app: string
  readonly host: string
  readonly port: number
  readonly allowHost?: readonly string[]
  readonly allowChanges?: boolean
  readonly interval: number
  readonly json?: boolean
}

const HELP = `
It prints an address with a random token, and then two lines for each change. It runs no handler.

Exit codes: 2 could not run, 130 it was ended.

Example:
  waybill ui --app src/bus.ts --allow-changes`

/** Adds `waybill ui`. */
export function addUi(program: Command, cli: Cli): void {
  const interval = new Option('--interval <duration>', 'the wait between readings of the counts')
  program
    .command('ui')
    .description('serve a dashboard: backlogs, contracts, dead letters and migrations')
    .addOption(appOption())
    .option('--allow-changes', 'let the page redrive, correct and purge dead letters')
    .option('--port <port>', 'the port to listen on; 0 takes a free one', parsePort, 4780)
    .option('--host <host>', 'the address to listen on', parseHost, '127.0.0.1')
    .option('--allow-host <name>', 'a further name by which browsers reach it; may be repeated', repeated(parseHost))
    .addOption(interval.argParser(parseInterval).default(5000, '5s'))
    .option('--json', 'print the address and each change as one JSON object a line')
    .addHelpText('after', HELP)
    .action((options: Options) => serve(cli, options))
}

async function serve(cli: Cli, options: Options): Promise<void> {
  const { host, port, allowHost = [], allowChanges = false, json = false } = options
  const app = await loadApp(cli, options.app)
  const dashboard = await startDashboard({
    ...{ app, host, port, allowChanges },
    allowedHosts: allowHost,
    intervalMs: options.interval,
    env: cli.host.env,
    logger: loggerOf(cli),
    logChange: changeLogOf(cli, json),
  }).catch((error: unknown) => {
    throw explain(error, options)
  })
  try {
    const { url } = dashboard
    const signal = cli.host.interruption(STOPPING_NOTICE)
    if (!dashboard.isLocal) {
      const warning = 'Other machines can connect, and the token and payloads travel unencrypted. Put TLS in front.'
      await cli.err.line({ text: 'warning: ', style: 'yellow' }, warning)
    }
    const mode = allowChanges ? 'Changes are allowed, and logged here.' : 'It is read-only without --allow-changes.'
    const lines = [`The dashboard of "${app.application.service}" is at`, '', `  ${url}`, '', `${mode} Ctrl-C ends it.`]
    await (json ? cli.out.jsonLine({ url, allowChanges }) : cli.out.lines(lines))
    if (!signal.aborted) await once(signal, 'abort')
    cli.exitCode = EXIT.interrupted
  } finally {
    await dashboard.close()
  }
}

function explain(error: unknown, { host, port }: Options): unknown {
  const { syscall, code } = Object(error) as NodeJS.ErrnoException
  if (syscall !== 'listen' && syscall !== 'getaddrinfo') return error
  const problem =
    code === 'EADDRINUSE' || code === 'EACCES'
      ? `the port is ${code === 'EACCES' ? 'not permitted' : 'in use'}. Give another --port, or 0 for a free one.`
      : `it is not an address of this machine (${code}). Give another --host.`
  return new CliError('USAGE', `Cannot listen on ${urlHostOf(host)}:${port}: ${problem}`)
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected 0 to 65535.')
  return Number(text)
}

function parseHost(text: string): string {
  const host = text.replace(/^\[(.*)\]$/, '$1')
  if (/^[\w.-]+$|^\[/.test(urlHostOf(host)) && !host.startsWith('-') && hostnameOf(urlHostOf(host))) return host
  throw new InvalidArgumentError('Expected a host name or an IP address, with no scheme or port.')
}
