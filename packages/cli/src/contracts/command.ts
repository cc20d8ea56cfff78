import { wholeOf } from '@waybill/core/internal'
import { definedContracts, isContract } from '@waybill/core/operating'
import { withoutSecrets } from '@waybill/operator'
import type { Command } from 'commander'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { appOption, loadApp } from '../app.js'
import { parseText, repeated } from '../arguments.js'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import type { Line } from '../output.js'
import type { History } from './history.js'
import { presentOf } from './present.js'
import { retire } from './retire.js'
import { reviewAll, type Review, type Reviewed } from './review.js'
import { inUtc } from './shapes/conditions.js'
import { readSnapshot, writeSnapshot } from './snapshot-file.js'
import { reviewLines, uncheckedLines } from './text.js'

interface Options {
  readonly app: string
  readonly file: string
  readonly json?: boolean
  readonly upToDate?: boolean
  readonly accept?: readonly string[]
  readonly retire?: readonly string[]
}

const HELP = `
Examples:
  waybill contracts snapshot --app src/bus.ts
  waybill contracts check --app src/bus.ts`

const SNAPSHOT_HELP = `
It keeps every earlier version. It writes nothing while "check" would fail for a contract that --accept does not name.

Exit codes: 0 recorded, 1 a break is not accepted, 2 could not run.

Examples:
  waybill contracts snapshot --app src/bus.ts
  waybill contracts snapshot --app src/bus.ts --accept payments.charge`

const CHECK_HELP = `
It makes no connection, and changes no file.

Exit codes: 0 every change is safe, 1 a change breaks or cannot be judged, 2 could not run.

Example:
  waybill contracts check --app src/bus.ts`

/** Adds `waybill contracts`. */
export function addContracts(program: Command, cli: Cli): void {
  const contracts = program
    .command('contracts')
    .description('record the contracts in a file, and check changes against it')
    .addHelpText('after', HELP)
  const subcommand = (name: string, description: string): Command =>
    contracts
      .command(name)
      .description(description)
      .addOption(appOption())
      .option('--file <file>', 'the snapshot', parseText, 'waybill.contracts.json')
      .option('--json', 'print one JSON document')
  subcommand('snapshot', 'record the present version of each contract, in a file to commit')
    .option('--accept <contract>', 'record this contract although it breaks; may be repeated', repeated(parseText))
    .option(
      '--retire <contract[@version]>',
      'forget its earlier versions, or those up to this one',
      repeated(parseText),
    )
    .addHelpText('after', SNAPSHOT_HELP)
    .action((options: Options) => snapshot(cli, options))
  subcommand('check', 'fail for a change that old readers, old writers or stored messages cannot survive')
    .option('--up-to-date', 'also fail if a safe change is not yet in the snapshot')
    .addHelpText('after', CHECK_HELP)
    .action((options: Options) => check(cli, options))
}

async function check(cli: Cli, options: Options): Promise<void> {
  const { file } = options
  const histories = await readSnapshot(file)
  if (histories === undefined) {
    throw new CliError(
      'SNAPSHOT_NOT_FOUND',
      `There is no file ${file}. Run "waybill contracts snapshot" on the code that is deployed, and commit the file.`,
    )
  }
  const reviews = reviewsOf(await inUtc(() => reviewApp(cli, options.app, histories)))
  const unsafe = reviews.filter(isUnsafe)
  const upToDate = reviews.every(({ change }) => change === 'none')
  const ok = unsafe.length === 0 && (upToDate || !options.upToDate)
  if (!ok) cli.exitCode = EXIT.failed
  const record = `${file} lacks these changes, so later ones are not checked against them. Run "waybill contracts snapshot".`
  const summary = upToDate ? `${counted(reviews)}, as in ${file}.` : record
  await print(
    cli,
    options,
    { ok, file, upToDate, contracts: reviews },
    unsafe.length > 0 ? howToAccept(unsafe) : [summary],
  )
}

async function snapshot(cli: Cli, options: Options): Promise<void> {
  const { file, accept = [], retire: retired = [] } = options
  const before = await readSnapshot(file)
  const results = await inUtc(() => reviewApp(cli, options.app, retired.reduce(retire, before ?? [])))
  const reviews = reviewsOf(results)
  // A flag that is left in a script would accept the next break unseen, so it must fail as soon as it is not needed.
  const needless = accept.find((name) => !reviews.some((review) => review.name === name && isUnsafe(review)))
  if (needless !== undefined)
    throw new CliError('USAGE', `"${needless}" has no break to accept. Leave out its --accept.`)
  const refused = reviews.filter((review) => isUnsafe(review) && !accept.includes(review.name))
  const ok = refused.length === 0
  const written = ok && (before === undefined || retired.length > 0 || reviews.some(({ change }) => change !== 'none'))
  if (written) {
    await writeSnapshot(
      file,
      results.map(({ history }) => history),
    )
  }
  if (!ok) cli.exitCode = EXIT.failed
  const done = written
    ? `${counted(reviews)} recorded in ${before === undefined ? 'the new file ' : ''}${file}. Commit it.`
    : `${counted(reviews)}, as in ${file}.`
  await print(
    cli,
    options,
    { ok, file, written, contracts: reviews },
    ok ? [done] : ['Nothing is written.', ...howToAccept(refused)],
  )
}

/** Beside the contracts that the bus knows, it takes all that the application defines while it loads. */
async function reviewApp(cli: Cli, file: string, histories: readonly History[]): Promise<Reviewed[]> {
  const defined: unknown[] = []
  const onDefined = (contract: unknown): void => void defined.push(contract)
  subscribe(definedContracts.name, onDefined)
  const { known } = await loadApp(cli, file).finally(() => unsubscribe(definedContracts.name, onDefined))
  const wholes = new Set([...known, ...defined.filter(isContract)].map(wholeOf))
  return reviewAll(histories, await Promise.all([...wholes].map(presentOf)))
}

/** A contract whose removal is recorded stays in the file only for the day when its name is used again. */
function reviewsOf(results: readonly Reviewed[]): Review[] {
  return results
    .filter(({ review, history }) => review.change !== 'none' || history.current.length > 0)
    .map(({ review }) => review)
}

function print(
  cli: Cli,
  { json }: Options,
  result: { contracts: Review[]; [field: string]: unknown },
  summary: Line[],
): Promise<void> {
  // A refusal is in the application's words, which may quote the environment.
  const contracts = result.contracts.map((review) => ({
    ...review,
    findings: review.findings.map((each) => ({
      ...each,
      refusal: each.refusal && withoutSecrets(each.refusal, cli.host.env),
    })),
  }))
  if (json) return cli.out.json({ ...result, contracts })
  return cli.out.lines([...contracts.flatMap(reviewLines), ...uncheckedLines(contracts), ...summary])
}

function isUnsafe({ verdict }: Review): boolean {
  return verdict !== 'compatible'
}

function counted(reviews: readonly Review[]): string {
  const count = reviews.filter(({ change }) => change !== 'removed').length
  return `${count} ${count === 1 ? 'contract' : 'contracts'}`
}

function howToAccept(reviews: readonly Review[]): Line[] {
  const flags = [...new Set(reviews.map(({ name }) => `--accept ${quoted(name)}`))]
  return [`If this is deliberate and its deploy is planned, run "waybill contracts snapshot" with: ${flags.join(' ')}`]
}

/** For a POSIX shell. */
function quoted(name: string): string {
  return /^[\w.:/-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`
}
