import { Option, type Command } from 'commander'
import { appOption } from '../app.js'
import { parseCount, parseText } from '../arguments.js'
import type { Cli } from '../cli.js'
import { checkCanConfirm } from '../confirm.js'
import { CliError } from '../errors.js'
import { purge, redrive, repair, type ChangeOptions } from './change.js'
import { addFilters } from './filter.js'
import { withDeadLetters } from './open.js'
import { list, show, type ReadOptions } from './read.js'
import { readPayload } from './repair.js'

const help = (codes: string, example: string): string => `
A letter must match every kind of filter that is given. With none, all letters match.

Exit codes: ${codes}, 2 could not run, 130 interrupted.

Example:
  waybill dlq ${example} --app src/bus.ts`

/** Adds `waybill dlq` and its commands. */
export function addDlq(program: Command, cli: Cli): void {
  const { host } = cli
  const dlq = program
    .command('dlq')
    .description('read, redrive or purge dead letters')
    .addHelpText('after', help('0 done, 1 see each command', 'list payments.charge'))

  const define = (name: string, description: string): Command =>
    addFilters(
      dlq
        .command(name)
        .description(description)
        .argument('<contract>', 'the name of a contract, or of a whole channel')
        .addOption(appOption())
        .option('--group <group>', "an event's group (default: the application's, if it has just one)", parseText),
    )

  define('list', 'print a line for each dead letter')
    .option('--limit <n>', 'stop after so many', parseCount)
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', help('0 listed', 'list payments.charge --newer-than 2h'))
    .action((name: string, options: ReadOptions) =>
      withDeadLetters(cli, name, options, (queue) => list(cli, queue, options)),
    )

  define('show', 'print dead letters with their headers and bodies')
    .option('--limit <n>', 'stop after so many', parseCount)
    .addOption(new Option('--raw', "write one letter's exact body to a file or pipe").conflicts('json'))
    .option('--json', 'print one JSON object a line')
    .addHelpText('after', help('0 shown, 1 not found', 'show payments.charge --id charge-42'))
    .action((name: string, options: ReadOptions) => {
      if (options.raw && host.stdout.isTTY) {
        throw new CliError('USAGE', '--raw does not write to a terminal. Redirect it, as with > body.bin')
      }
      return withDeadLetters(cli, name, options, (queue) => show(cli, queue, options))
    })

  define('redrive', 'send dead letters back to their handler, with fresh attempts')
    .option('--repair <file>', 'redrive one letter with this JSON as its payload; - is stdin', parseText)
    .option('--ignore-expiry', 'let a message run though it has expired')
    .option('--dry-run', 'count them, and change nothing')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      help(
        '0 done, 1 an id, ref or key was not found or it failed part-way',
        'redrive payments.charge --reason attempts-exhausted',
      ),
    )
    .action(async (name: string, options: ChangeOptions) => {
      if (options.repair === undefined)
        return withDeadLetters(cli, name, options, (queue) => redrive(cli, queue, options))
      // The input may come from `dlq show`, which on some brokers hides the letters until it has ended.
      const payload = await readPayload(cli, options.repair)
      return withDeadLetters(cli, name, options, (queue) => repair(cli, queue, payload, options))
    })

  define('purge', 'delete dead letters for good, which resumes the keys that they park')
    .option('--yes', 'do not ask')
    .option('--dry-run', 'count them, and change nothing')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      help(
        '0 done, 1 declined, an id, ref or key was not found or it failed part-way',
        'purge payments.charge --older-than 30d',
      ),
    )
    .action((name: string, options: ChangeOptions) => {
      if (!options.yes && !options.dryRun) checkCanConfirm(cli, 'A purge')
      return withDeadLetters(cli, name, options, (queue) => purge(cli, queue, options))
    })
}
