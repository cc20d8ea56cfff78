import { BROKER_HELP } from '@waybill/connect'
import { Option, type Command } from 'commander'
import { appOption } from '../app.js'
import { parseDuration, parseText } from '../arguments.js'
import type { Cli } from '../cli.js'
import { finish, type FinishOptions } from './finish.js'
import { plan, URL_VARIABLE, type PlanOptions } from './plan.js'
import { status, STEPS, type StatusOptions } from './status.js'

const HELP = `
Example:
  waybill migrate status --app src/bus.ts`

const PLAN_HELP = `
It creates nothing. Only refusals change the exit code, so read the rest.

Exit codes: 0 nothing is refused, 1 something is, 2 could not run or not inspect a broker.

Example:
  waybill migrate plan --app src/bus.ts --to ${BROKER_HELP.exampleUrls[1]}`

const STATUS_HELP = `
It creates and moves nothing. The steps are ${STEPS.join(', ')}.

Exit codes: 0 the next step is that of --reached or a later one, 1 not yet, 2 could not run or a broker does not answer.

Example:
  waybill migrate status --app src/bus.ts --reached finish`

const FINISH_HELP = `
Run it after the cut, with the workers running. It deletes no resource, and is safe to interrupt and to run again.

Exit codes: 0 the old broker can go, 1 not yet, 2 could not run or a broker does not answer, 130 interrupted.

Example:
  waybill migrate finish --app src/bus.ts --timeout 5m`

/** Adds `waybill migrate plan`, `status` and `finish`. */
export function addMigrate(program: Command, cli: Cli): void {
  const migrate = program
    .command('migrate')
    .description('plan, follow and finish a move to another broker')
    .addHelpText('after', HELP)
  const subcommand = (name: string, summary: string, help: string): Command =>
    migrate.command(name).description(summary).addOption(appOption()).addHelpText('after', help)
  const json = (): Option => new Option('--json', 'print one JSON document')

  subcommand('plan', 'say what is refused, what differs and what to do, in order', PLAN_HELP)
    .option('--to <url>', `the new broker, before the bus has migrating() (default: $${URL_VARIABLE})`, parseText)
    .addOption(json())
    .action((options: PlanOptions) => plan(cli, options))

  const reached = new Option('--reached <step>', 'the step from which on it exits with 0')
  subcommand('status', 'say who is ready, what is left on the old broker, and the next step', STATUS_HELP)
    .addOption(reached.choices(STEPS.slice(1)).default('remove'))
    .addOption(json())
    .action((options: StatusOptions) => status(cli, options))

  const timeout = new Option('--timeout <duration>', 'give up when nothing has moved or drained for so long')
  subcommand('finish', 'move dead letters, waiting messages and outbox rows to the new broker', FINISH_HELP)
    .option('--groups-checked', 'you have checked the groups of the events that status names')
    .addOption(timeout.argParser(parseDuration).default(60_000, '1m'))
    .addOption(json())
    .action((options: FinishOptions) => finish(cli, options))
}
