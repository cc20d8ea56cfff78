import { availableParallelism, cpus, totalmem } from 'node:os'
import { BROKER_TITLES, type Broker } from '../brokers.js'
import { sidesOf, type Result, type Conditions } from '../report/results.js'
import { tableOf, type MeasuredRow } from '../report/tables.js'
import { scenarios } from '../scenarios/index.js'
import { ratioTo, runsOn, type Row, type Scenario } from '../scenarios/scenario.js'
import { throughput } from '../scenarios/throughput.js'
import { releaseBuild, type Build } from './build.js'
import type { Options } from './options.js'
import { runComparison, runTrial, type Comparison, type Candidate } from './runner.js'
import { acquireServer, type RunningServer } from './servers.js'

export interface Plan {
  readonly options: Options
  readonly build: Build
  readonly before: Build | undefined
  /** Gets each scenario's results as soon as it has run. */
  readonly keep: (results: Result[]) => Promise<void>
}

/** The chosen scenarios that run on this broker and have one of the chosen contestants. */
export function scenariosOn(broker: Broker, plan: Plan): Scenario[] {
  return scenarios
    .filter((it) => runsOn(it, broker))
    .filter(
      (it) =>
        (plan.options.scenarios?.includes(it.name) ?? it.published === true) && contestantsOf(it, plan).length > 0,
    )
}

/** Runs the chosen scenarios on one broker, and prints their tables. One that fails does not stop the next. */
export async function runBroker(broker: Broker, plan: Plan): Promise<void> {
  const { options } = plan
  const server = await acquireServer(broker, options.lab === true)
  try {
    if (options.lab !== true && broker !== 'memory') await warmServer(broker, server, plan.build)
    for (const scenario of scenariosOn(broker, plan)) {
      await runScenario(scenario, broker, server, plan).catch((error: unknown) => {
        console.error(`FAILED: ${scenario.name} on ${broker}:`, error instanceof Error ? error.message : error)
        process.exitCode = 1
      })
    }
  } finally {
    await server.release()
  }
}

async function runScenario(scenario: Scenario, broker: Broker, server: RunningServer, plan: Plan): Promise<void> {
  const { scale, rounds = scenario.rounds, lab = false, profile = false } = plan.options
  const candidates = await candidatesOf(scenario, plan)
  const postgres = scenario.needsPostgres === true ? await acquireServer('postgres', lab) : undefined
  const { move } = scenario
  const to = move && (await acquireServer(move.to, lab))
  const comparison = {
    scenario,
    broker,
    url: server.url,
    toUrl: to?.url,
    postgresUrl: postgres?.url,
    candidates,
    rounds,
    scale,
    profile,
  }
  const warmed = move && to && !lab ? warmServer(move.to, to, plan.build) : Promise.resolve()
  const samples = await warmed
    .then(() => runComparison(comparison))
    .finally(() => Promise.all([postgres?.release(), to?.release()]))

  const own = broker === 'memory' ? '' : `${BROKER_TITLES[broker]} ${server.version}`
  const others = [move && `${BROKER_TITLES[move.to]} ${to?.version}`, postgres && `PostgreSQL ${postgres.version}`]
  const servers = [own, ...others].filter(Boolean).join(', ')
  const measured = (rows: readonly Row[]): MeasuredRow[] =>
    rows.flatMap((row) => {
      const sides = sidesOf(row, samples)
      const place = { scenario: scenario.name, broker, row: row.id }
      return sides === undefined ? [] : [{ row, result: { ...place, ...conditionsOf(servers), ...sides } }]
    })
  const rows = scenario.rows(broker)
  const printed = measured([...rows, ...rows.slice(0, 1).map(againstEarlierBuild)])
  if (printed.length > 0) console.log(`\n${scenario.title}\n\n${tableOf(printed)}\n`)
  if (scenario.published === true) await plan.keep(measured(rows).map(({ result }) => result))
}

function contestantsOf({ contestants }: Scenario, { options }: Plan): string[] {
  return Object.keys(contestants).filter((name) => options.contestants?.includes(name) ?? true)
}

async function candidatesOf(scenario: Scenario, plan: Plan): Promise<Candidate[]> {
  const { options, before } = plan
  const names = contestantsOf(scenario, plan)
  const candidates: Candidate[] = []
  for (const contestant of names) {
    const build = contestant === 'release' ? await releaseBuild(`${options.build}-release`) : plan.build
    candidates.push({ label: contestant, contestant, build })
  }
  if (before === undefined || !names.includes('waybill')) return candidates
  return [...candidates, { label: 'before', contestant: 'waybill', build: before }]
}

function againstEarlierBuild({ metric, withCpu }: Row): Row {
  return { id: 'before', title: 'The earlier build', metric, withCpu, of: 'waybill', against: ratioTo('before') }
}

/** A new server is slow until its own compiler has warmed up, which would count against whoever goes first. */
async function warmServer(broker: Broker, { url }: RunningServer, build: Build): Promise<void> {
  const candidates = ['raw', 'waybill'].map((contestant) => ({ label: contestant, contestant, build }))
  const comparison: Comparison = {
    scenario: throughput,
    broker,
    url,
    postgresUrl: undefined,
    candidates,
    rounds: 1,
    scale: 0.5,
    profile: false,
  }
  for (const candidate of candidates) await runTrial(comparison, candidate, 0)
}

function conditionsOf(servers: string): Conditions {
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model.trim() ?? 'an unknown processor'}`
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  const machine = `${processor}, ${memory}, ${process.platform} ${process.arch}, Node ${process.versions.node}`
  return { date: new Date().toISOString().slice(0, 10), machine, servers }
}
