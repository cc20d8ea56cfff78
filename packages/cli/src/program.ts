import { redactorFor, visibleLines } from '@waybill/conformance/report'
import { BROKER_HELP } from '@waybill/connect'
import { ignore } from '@waybill/core/internal'
import { Command, CommanderError } from 'commander'
import { addAsyncApi } from './asyncapi/command.js'
import { addCheck } from './check/command.js'
import { Cli } from './cli.js'
import { addCompare } from './compare.js'
import { addConformance } from './conformance/command.js'
import { addContracts } from './contracts/command.js'
import { addDlq } from './dlq/command.js'
import { problemOf } from './errors.js'
import { EXIT, type ExitCode } from './exit.js'
import type { Host } from './host.js'
import { addMigrate } from './migrate/command.js'
import { addOutbox } from './outbox/command.js'
import { Output } from './output.js'
import { readPackageFile } from './package-file.js'
import { addTopology } from './topology/command.js'
import { addSend } from './send/command.js'
import { addStats } from './stats.js'
import { addUi } from './ui/command.js'

const HELP = `
Exit codes: 0 done, 1 it ran and something does not hold, 2 could not run, 130 interrupted.

Example:
  waybill stats --app src/bus.ts`

function programOf(cli: Cli): Command {
  const { stdout, stderr } = cli.host
  const program = new Command('waybill')
    .description(`Commands and events over ${BROKER_HELP.brokers}`)
    .version((JSON.parse(readPackageFile('package.json')) as { version: string }).version)
    .addHelpText('after', HELP)
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: ignore,
    })
    .exitOverride()
  addStats(program, cli)
  addUi(program, cli)
  addDlq(program, cli)
  addOutbox(program, cli)
  addSend(program, cli)
  addTopology(program, cli)
  addCheck(program, cli)
  addContracts(program, cli)
  addMigrate(program, cli)
  addAsyncApi(program, cli)
  addConformance(program, cli)
  addCompare(program, cli)
  return program
}

/** Runs `waybill ...args`. */
export async function run(args: readonly string[], host: Host): Promise<ExitCode> {
  const cli = new Cli(host)
  try {
    await programOf(cli).parseAsync(args, { from: 'user' })
    return cli.exitCode
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok
    // Without a command, the help has been printed, and says it all.
    if (!(error instanceof CommanderError && error.code === 'commander.help')) await printError(error, args, host)
    return cli.exitCode === EXIT.ok ? EXIT.unable : cli.exitCode
  }
}

/** Prints why the command could not run. */
export function printError(error: unknown, args: readonly string[], { stderr, env }: Host): Promise<void> {
  const { code, message: text, ...details } = problemOf(error, env)
  // Commander repeats an argument that it does not know, and that can be a URL with its password.
  const message = redactorFor(args)(text)
  const err = new Output(stderr)
  if (args.includes('--json')) return err.jsonLine({ error: { code, message, ...details } }).catch(ignore)
  const advice = error instanceof CommanderError ? 'Add --help for the usage.\n' : ''
  return err.raw(`error: ${visibleLines(message)}\n${advice}`).catch(ignore)
}
