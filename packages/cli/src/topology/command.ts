import type { Operator, TopologyDiff } from '@waybill/core/operating'
import { ignore, type Logger, type Transport } from '@waybill/core/internal'
import { allBrokers } from '@waybill/operator'
import type { Command } from 'commander'
import { appOption, loadApp, withOperator } from '../app.js'
import { repeated } from '../arguments.js'
import { transportsFrom, withOtherBrokers, type ResourceDiff } from '../brokers.js'
import type { Cli } from '../cli.js'
import { EXIT } from '../exit.js'
import { canApply, entryOf, isInPlace, reportOf, withCreated, type Action, type Report } from './report.js'
import { applySummary, checkSummary, faultLines, heading, ownedLine, planLines, warningLines } from './text.js'

interface Options {
  readonly app: string
  readonly url?: readonly string[]
  readonly json?: boolean
}

interface Job {
  readonly cli: Cli
  readonly operator: Operator
  readonly brokers: readonly Transport[]
  readonly diff: TopologyDiff
  readonly json: boolean
}

const URL_VARIABLE = 'WAYBILL_ADMIN_URL'

const ACTIONS: Record<Action, { summary: string; codes: string; run: (job: Job) => Promise<Report> }> = {
  plan: {
    summary: "show what exists, would be created or conflicts, with each resource's settings",
    codes: '0 apply can go ahead, 1 it cannot',
    run: plan,
  },
  apply: {
    summary: "create what is missing and migrate the store's tables; it alters and deletes no resource",
    codes: '0 all is in place, 1 a conflict or refusal kept it from creating anything',
    run: apply,
  },
  check: {
    summary: "fail if anything is missing or has drifted, the store's tables included",
    codes: '0 all is in place, 1 something is missing, has drifted or is refused',
    run: check,
  },
}

/** Adds `waybill topology plan`, `apply` and `check`. */
export function addTopology(program: Command, cli: Cli): void {
  const topology = program
    .command('topology')
    .description("plan, create or check the application's resources on its brokers")
    .addHelpText('after', helpFor('plan', '0 done, 1 something is in the way'))
  for (const [action, { summary, codes, run }] of Object.entries(ACTIONS)) {
    topology
      .command(action)
      .description(summary)
      .addOption(appOption())
      .option(
        '--url <url>',
        `another account or broker than the application's; one for each broker (default: $${URL_VARIABLE})`,
        repeated(String),
      )
      .option('--json', 'print one JSON document')
      .addHelpText('after', helpFor(action, codes))
      .action((options: Options) => perform(cli, options, run))
  }
}

function helpFor(action: string, codes: string): string {
  return `\nExit codes: ${codes}, 2 could not run.\n\nExample:\n  waybill topology ${action} --app src/bus.ts`
}

async function perform(cli: Cli, options: Options, run: (job: Job) => Promise<Report>): Promise<void> {
  const others = await transportsFrom(options.url ?? urlsIn(cli.host.env[URL_VARIABLE]))
  const app = await loadApp(cli, options.app)
  const application = withOtherBrokers(app.application, others).withBrokers(withoutResourceWarnings)
  const brokers = allBrokers(application)
  const json = options.json === true
  const work = async (operator: Operator): Promise<Report> =>
    run({ cli, operator, brokers, diff: await operator.diff(), json })
  const report = await withOperator(cli, { application }, work)
  if (json) await cli.out.json(report)
  if (!report.ok) cli.exitCode = EXIT.failed
}

/** Splits only where a scheme follows, so that a space in a password stays in its URL. */
function urlsIn(text = ''): string[] {
  return text === '' ? [] : text.split(/\s+(?=[a-z][a-z\d+.-]*:\/\/)/i).filter((url) => url !== '')
}

/** The report has the warnings about resources, so the adapter's log need not repeat them. */
function withoutResourceWarnings(transport: Transport): Transport {
  const connect: Transport['connect'] = (context) => {
    const { logger } = context
    const warn: Logger['warn'] = (fields, message) => {
      if (!('resource' in fields)) logger.warn(fields, message)
    }
    return transport.connect({ ...context, logger: { ...logger, warn } })
  }
  return { ...transport, connect }
}

async function plan({ cli, diff, brokers, json }: Job): Promise<Report> {
  const report = reportOf(diff, brokers, canApply(diff))
  if (!json) await cli.out.lines(planLines(report))
  return report
}

async function check({ cli, diff, brokers, json }: Job): Promise<Report> {
  const report = reportOf(diff, brokers, isInPlace(diff))
  if (!json)
    await cli.out.lines([
      heading(report),
      ...faultLines(report, 'check'),
      ...report.resources.flatMap(warningLines),
      checkSummary(report),
    ])
  return report
}

async function apply(job: Job): Promise<Report> {
  const { cli, diff, brokers, json } = job
  const before = reportOf(diff, brokers, canApply(diff))
  if (!json) await cli.out.lines([heading(before), ...faultLines(before, 'apply')])
  const report = before.ok ? await create(job, before) : before
  if (!json) await cli.out.lines([...report.resources.flatMap(warningLines), applySummary(report)])
  return report
}

/** Tells of each resource as it is created, so that a run which fails halfway has said how far it got. */
async function create({ cli, operator, brokers, json }: Job, before: Report): Promise<Report> {
  const created: ResourceDiff[] = []
  try {
    await operator.apply((resourceDiff) => {
      created.push(resourceDiff)
      if (!json) cli.out.lines([ownedLine({ ...entryOf(resourceDiff), state: 'created' }, 'apply')]).catch(ignore)
    })
  } catch (error) {
    if (json) await cli.out.json({ ...withCreated(before, created), ok: false })
    throw error
  }
  // A broker may have ignored a setting of what was just created.
  const after = created.length === 0 ? before : reportOf(await operator.diff(), brokers, true)
  return { ...withCreated(after, created), store: before.store === 'outdated' ? 'migrated' : before.store }
}
