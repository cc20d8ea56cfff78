import type { CommandContract, Contract, EventContract, Receipt, SendOptions } from '@waybill/core'
import { brokersOf, type Operator } from '@waybill/core/operating'
import { allBrokers, fromJson, nameOf } from '@waybill/operator'
import type { Command } from 'commander'
import { appOption, loadApp, withOperator } from '../app.js'
import { parseDuration, parseText, repeated } from '../arguments.js'
import type { Cli } from '../cli.js'
import { sendableNamed } from '../contracts.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import { warn } from '../warning.js'
import { Checker } from './check.js'
import { deliver } from './deliver.js'
import { DUPLICATE_ADVICE, mayDropSilently } from './duplicates.js'
import type { SendResults } from './results.js'
import { bytesOf, linesOf } from './lines.js'
import { summaryAsJson, summaryAsLines } from './report.js'
import { batchesOf, spooled, type CheckedMessage } from './spool.js'

interface Options {
  readonly app: string
  readonly file?: string
  readonly id?: string
  readonly header?: readonly string[]
  readonly delay?: number
  readonly allowDuplicates?: boolean
  readonly dryRun?: boolean
  readonly json?: boolean
}

const HELP = `
Every line is checked before any is sent. After a failure it says which lines were stored, which may have been,
and which were not.

Some brokers drop a message whose id they have seen lately. To correct a dead letter, use "dlq redrive --repair".

Exit codes: 0 all stored, 1 a send failed or the broker may have dropped a duplicate, 2 could not run or a message
is invalid, 130 interrupted.

Example:
  waybill send payments.charge '{"orderId":"A-1","cents":1250}' --app src/bus.ts
  waybill send payments.charge --file charges.jsonl --app src/bus.ts`

/** Adds `waybill send`. */
export function addSend(program: Command, cli: Cli): void {
  program
    .command('send')
    .description('send a command or publish an event')
    .argument('<contract>', 'the name of a command, an event or one type of a channel')
    .argument('[payload]', 'one message, as JSON')
    .addOption(appOption())
    .option('--file <file>', 'JSON Lines in UTF-8, a message a line; - is stdin', parseText)
    .option('--id <id>', "the id of a single message (default: the contract's, or a new UUID)", parseText)
    .option('--header <name=value>', 'a header of each message; may be repeated', repeated(parseText))
    .option('--delay <duration>', 'no handler gets them for so long, such as 15m', parseDuration)
    .option('--allow-duplicates', 'count a message as done if the broker has its id already, as in a rerun')
    .option('--dry-run', 'check them, and do not connect')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', HELP)
    .action((name: string, payload: string | undefined, options: Options) => run(cli, name, payload, options))
}

async function run(cli: Cli, name: string, payload: string | undefined, options: Options): Promise<void> {
  const { file, id, header = [], delay, allowDuplicates, dryRun, json } = options
  if ((payload === undefined) === (file === undefined)) throw new CliError('USAGE', 'Give either a payload or --file.')
  const sendOptions = { id, headers: headersOf(header), delayMs: delay }
  const app = await loadApp(cli, options.app)
  const contract = sendableNamed(app, name)
  const { application } = app
  const transport = application.transportOf(contract)
  const checker = new Checker(cli, application, contract, sendOptions)

  async function sendAll(
    batches: AsyncIterable<CheckedMessage[]> | CheckedMessage[][],
  ): Promise<SendResults | undefined> {
    if (dryRun) return undefined
    const work = (operator: Operator): Promise<SendResults> => {
      operator.checkReachable(application.brokerInUse(transport))
      const send = senderOf(operator, contract, sendOptions)
      return deliver(cli, batches, (json) => send(fromJson(contract, json)))
    }
    return withOperator(cli, app, work, { only: brokersOf(transport) })
  }

  const results = await (file === undefined
    ? sendAll([[await checker.argument(payload ?? '')]])
    : spooled(batchesOf(checker.file(linesOf(bytesOf(cli, file)))), sendAll))
  // A file's lines can fall on both sides of a cut, so both brokers of a migration are named.
  const brokers = allBrokers(application).length > 1 ? brokersOf(transport).map(nameOf) : undefined
  const unconfirmed = mayDropSilently(contract, sendOptions, transport) ? (results?.sent ?? 0) : 0
  const summary = { contract, brokers, messages: checker.count, results, unconfirmed }
  const inDoubt = !allowDuplicates && unconfirmed + (results?.duplicates ?? 0) > 0
  if (inDoubt) cli.exitCode = EXIT.failed
  if (results && results.sent < checker.count)
    cli.exitCode = results.failures.length > 0 ? EXIT.failed : EXIT.interrupted
  await (json ? cli.out.json(summaryAsJson(summary)) : cli.out.lines(summaryAsLines(summary)))
  if (inDoubt) await warn(cli, { contract: name, message: DUPLICATE_ADVICE }, json)
}

/** No error repeats a value, which may be a secret. */
function headersOf(pairs: readonly string[]): Record<string, string> {
  const headers = new Map<string, string>()
  for (const pair of pairs) {
    const at = pair.indexOf('=')
    if (at < 1) throw new CliError('USAGE', '--header takes NAME=VALUE.')
    const name = pair.slice(0, at)
    if (headers.has(name)) throw new CliError('USAGE', `The header "${name}" is given twice.`)
    headers.set(name, pair.slice(at + 1))
  }
  return Object.fromEntries(headers)
}

function senderOf(
  operator: Operator,
  contract: Contract,
  options: SendOptions,
): (payload: unknown) => Promise<Receipt> {
  return contract.kind === 'command'
    ? (payload) => operator.send(contract as CommandContract, payload, options)
    : (payload) => operator.publish(contract as EventContract, payload, options)
}
