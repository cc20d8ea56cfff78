import { parseRecordedRun, RECORDED_RUN } from '@waybill/conformance/report'
import { transportFromUrl } from '@waybill/connect'
import { migrating } from '@waybill/core'
import type { Transport } from '@waybill/core/internal'
import type { Application, MigrationStatus, Operator, Refusal, TopologyDiff } from '@waybill/core/operating'
import { brokersIn, type App } from '@waybill/operator'
import { loadApp, withOperator } from '../app.js'
import { differencesOf } from '../check/differences.js'
import { usesByBroker, usesOf, type Use } from '../check/uses.js'
import type { Cli } from '../cli.js'
import { CliError, problemOf, type Problem } from '../errors.js'
import { EXIT } from '../exit.js'
import { readPackageFile } from '../package-file.js'
import { distinct, obstacleOf } from '../refusals.js'
import { limitsOf } from './limits.js'
import { printResults } from './migrations.js'
import { planLines, type Plan } from './plan-text.js'
import { stepsOf } from './steps.js'

export const URL_VARIABLE = 'WAYBILL_MIGRATE_URL'

export interface PlanOptions {
  readonly app: string
  readonly to?: string
  readonly json?: boolean
}

/** `present` is the application's transport, which is `planned` itself once it has `migrating`. */
interface Move {
  readonly present: Transport
  readonly planned: Transport
  readonly settings: NonNullable<Transport['migration']>
}

interface Answer {
  diff?: TopologyDiff
  status?: MigrationStatus | undefined
  problem?: Problem
}

export async function plan(cli: Cli, { app: file, to, json }: PlanOptions): Promise<void> {
  const app = await loadApp(cli, file)
  const migrations: Plan[] = []
  for (const move of await movesOf(cli, app.application, to))
    migrations.push(planOf(app.application, move, await ask(cli, app, move)))
  const ok = migrations.every(({ verdict }) => verdict === 'accepted')
  await printResults(cli, { ok, migrations }, planLines, json)
  if (!ok) cli.exitCode = migrations.some(({ verdict }) => verdict === 'refused') ? EXIT.failed : EXIT.unable
}

async function movesOf({ host }: Cli, { transport, transports }: Application, to: string | undefined): Promise<Move[]> {
  const moveOf = (present: Transport, planned = present): Move[] =>
    planned.migration ? [{ present, planned, settings: planned.migration }] : []
  const own = transports.flatMap((each) => moveOf(each))
  if (own.length > 0 && to === undefined) return own
  if (transport.migration) throw new CliError('USAGE', 'The bus has migrating() already, so leave out --to.')
  const url = to ?? host.env[URL_VARIABLE]
  if (!url) {
    throw new CliError('USAGE', `The bus has no migrating(), so name the new broker with --to, or in ${URL_VARIABLE}.`)
  }
  return moveOf(transport, migrating({ from: transport, to: await transportFromUrl(url) }))
}

/** All contracts are put on `planned`, so that the brokers of other routes need not answer. */
async function ask(cli: Cli, app: App, { planned }: Move): Promise<Answer> {
  const answer: Answer = {}
  const note = (error: unknown): undefined => void (answer.problem ??= problemOf(error, cli.host.env))
  const inspect = async (operator: Operator): Promise<void> => {
    // The status comes first, since its error says which of the two brokers is down.
    answer.status = await operator.migrations[0]?.status().catch(note)
    answer.diff = await operator.diff()
  }
  await withOperator(cli, app, inspect, { transport: planned }).catch(note)
  return answer
}

function planOf(application: Application, { present, planned, settings }: Move, answer: Answer): Plan {
  const { diff, problem } = answer
  const { from, to } = settings
  const isOnPresent = ({ contract }: Pick<Use, 'contract'>): boolean => application.transportOf(contract) === present
  const staying = usesOf(application).flatMap((use) => (isOnPresent(use) ? [] : use.channel.contract))
  const moves = ({ contract }: { contract: string }): boolean => !staying.includes(contract)
  const moving: Application = {
    ...application,
    transport: from,
    transports: [from],
    transportOf: () => from,
    sends: application.sends.filter(isOnPresent),
    handlers: application.handlers.filter(isOnPresent),
  }
  const uses = [...usesByBroker(moving, to).values()].flat()
  const status = answer.status && { ...answer.status, uncheckedEvents: answer.status.uncheckedEvents.filter(moves) }
  const refusals = distinct((diff ? refusalsIn(diff) : application.refusals(planned)).filter(moves))
  // A broker can be refused as a whole, as for its version.
  const isRefused = refusals.length > 0 || problem?.code === 'UNSUPPORTED'
  return {
    verdict: isRefused ? 'refused' : problem ? 'unknown' : 'accepted',
    ...brokersIn(planned),
    problem,
    refusals,
    differences: differencesOf(moving, to, parseRecordedRun(readPackageFile(RECORDED_RUN))),
    limits: limitsOf(uses, staying, { from, to, status }),
    unprepared: status?.subscriptions
      .filter((each) => each.state === 'unprepared' && moves(each))
      .map(({ kind, contract, group, name }) => ({ kind, contract, group, name })),
    steps: stepsOf(application, uses, settings, status),
  }
}

function refusalsIn({ refusals, resourceDiffs }: TopologyDiff): Refusal[] {
  const obstacles = resourceDiffs.flatMap((resourceDiff) => {
    const message = obstacleOf(resourceDiff)
    return message === undefined ? [] : { contract: resourceDiff.contract, group: resourceDiff.group, message }
  })
  return [...refusals, ...obstacles]
}
