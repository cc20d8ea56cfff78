import { BROKER_HELP } from '@waybill/connect'
import { OUTBOX_STATES } from '@waybill/core/operating'
import { InvalidArgumentError, Option, type Command } from 'commander'
import { appOption } from '../app.js'
import { parseCount, parseText, repeated } from '../arguments.js'
import type { Cli } from '../cli.js'
import { discard, retry, type ChangeOptions } from './change.js'
import { list, type ListOptions } from './list.js'

const help = (codes: string, example: string): string => `
A row must match every kind of filter that is given.

Exit codes: ${codes}, 2 could not run, 130 interrupted.

Example:
  waybill outbox ${example} --app src/bus.ts`

const CHANGE_CODES = '0 done, 1 declined or a position or id was not found'

function parsePosition(text: string): string {
  if (!/^[1-9]\d{0,18}$/.test(text)) throw new InvalidArgumentError('Expected a position from "waybill outbox list".')
  return text
}

function stateOption(fallback: string): Option {
  return new Option('--state <state...>', `only rows in this state (default: ${fallback})`).choices(OUTBOX_STATES)
}

/** Adds `waybill outbox` and its commands. */
export function addOutbox(program: Command, cli: Cli): void {
  const outbox = program
    .command('outbox')
    .description('read, retry or discard the rows of the outbox')
    .addHelpText('after', help('0 done, 1 see each command', 'list'))

  const define = (name: string, description: string): Command =>
    outbox
      .command(name)
      .description(description)
      .addOption(appOption())
      .option('--position <n>', 'only this row; may be repeated', repeated(parsePosition))
      .option('--id <id>', 'only rows with this message id; may be repeated', repeated(parseText))
      .option('--contract <name>', 'only rows of this contract; may be repeated', repeated(parseText))
      .option('--written-for <address>', 'only rows for this broker address; may be repeated', repeated(parseText))

  const changing = (command: Command): Command =>
    command
      .option('--yes', 'do not ask')
      .option('--dry-run', 'count them, and change nothing')
      .option('--json', 'print the result as JSON')

  define('list', 'print a line for each committed message that has not reached the broker')
    .addOption(stateOption('any'))
    .option('--limit <n>', 'stop after so many', parseCount)
    .option('--json', 'print one JSON object a line, with the body')
    .addHelpText('after', help('0 listed', 'list --state set-aside stranded'))
    .action((options: ListOptions) => list(cli, options))

  changing(define('retry', 'let the relay try rows again that are set aside, and the rows behind them'))
    .option('--stranded', 'instead, hand each stranded row to the broker of its contract')
    .addHelpText('after', help(CHANGE_CODES, `retry --stranded --written-for ${BROKER_HELP.exampleUrls[0]}`))
    .action((options: ChangeOptions) => retry(cli, options))

  changing(define('discard', 'delete rows for good, so that the rows behind them go on'))
    .addOption(stateOption('set-aside, or any with --position'))
    .addHelpText('after', help(CHANGE_CODES, 'discard --position 42'))
    .action((options: ChangeOptions) => discard(cli, options))
}
