import type { Operator } from '@waybill/core/operating'
import { ignore } from '@waybill/core/internal'
import { Option, type Command } from 'commander'
import { setTimeout as sleep } from 'node:timers/promises'
import { appOption, loadApp, withOperator } from './app.js'
import { parseInterval } from './arguments.js'
import type { Cli } from './cli.js'
import { EXIT } from './exit.js'
import { statsLines } from './stats-lines.js'

interface Options {
  readonly app: string
  readonly watch?: boolean
  readonly interval: number
  readonly json?: boolean
}

const CLEAR_SCREEN = '\x1b[H\x1b[J'

const HELP = `
A dash is a figure that the broker cannot supply.

Exit codes: 0 read, 1 some figures could not be read, 2 could not run, 130 a watch was ended.

Example:
  waybill stats --app src/bus.ts --watch`

/** Adds `waybill stats`. */
export function addStats(program: Command, cli: Cli): void {
  const interval = new Option('--interval <duration>', 'the wait between readings; implies --watch')
  program
    .command('stats')
    .description("print each subscription's backlog, dead letters and parked keys, and the store's figures")
    .addOption(appOption())
    .option('--watch', 'read again and again, until Ctrl-C')
    .addOption(interval.argParser(parseInterval).default(5000, '5s').implies({ watch: true }))
    .option('--json', 'print JSON; with --watch, one object a line')
    .addHelpText('after', HELP)
    .action(async (options: Options) => {
      const app = await loadApp(cli, options.app)
      await withOperator(cli, app, (operator) => (options.watch ? watch : once)(cli, operator, options))
    })
}

async function once(cli: Cli, operator: Operator, { json }: Options): Promise<void> {
  const stats = await operator.stats()
  await (json ? cli.out.json({ at: new Date(), ...stats }) : cli.out.lines(statsLines(stats)))
  if (stats.problems.length > 0) cli.exitCode = EXIT.failed
}

/** Prints readings until Ctrl-C. An outage does not end it, and shows among the problems. */
async function watch(cli: Cli, operator: Operator, { interval, json }: Options): Promise<void> {
  const { out } = cli
  const signal = cli.host.interruption()
  while (!signal.aborted) {
    const stats = await operator.stats()
    const at = new Date()
    if (out.screen.isTTY && !json) await out.raw(CLEAR_SCREEN)
    if (json) await out.jsonLine({ at, ...stats })
    else await out.lines([{ text: at.toISOString(), style: 'dim' }, ...statsLines(stats), ''])
    if (out.closed) return
    await sleep(interval, undefined, { signal }).catch(ignore)
  }
  cli.exitCode = EXIT.interrupted
}
