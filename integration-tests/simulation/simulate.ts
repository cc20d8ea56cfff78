import type { Anomalies } from '../../packages/conformance/src/faults/anomalies.js'
import { check } from '../../packages/conformance/src/faults/checker.js'
import { counterexample } from '../../packages/conformance/src/faults/counterexample.js'
import type { Entry } from '../../packages/conformance/src/faults/history.js'
import { applicationOf } from './application.js'
import type { Defect } from './broker.js'
import { emptyDatabase } from './database.js'
import { drain, readDeadLetters } from './ending.js'
import { describeProgram, type Program } from './program.js'
import { nth } from './random.js'
import { sendStep } from './sending.js'
import { SimulationState } from './simulation-state.js'
import { perform } from './steps.js'
import { Supervisor } from './supervisor.js'

export interface Result {
  readonly history: readonly Entry[]
  readonly anomalies: Anomalies
  /** What went wrong, the program, and how to run it again. Absent if it kept every promise. */
  readonly failure: string | undefined
}

/** Runs a program and judges its history. Only one may run at a time, since all share the databases. */
export async function simulate(program: Program, defect?: Defect): Promise<Result> {
  const databases = Math.max(...program.processes.map(({ store }) => (store === undefined ? 0 : store.database + 1)))
  const instances = await Promise.all(Array.from({ length: databases }, (_, index) => emptyDatabase(index)))
  const simulation = new SimulationState(program, instances, defect)
  const problems: string[] = []
  try {
    await simulation.scheduler.run(() => runProgram(simulation, problems))
  } catch (error) {
    problems.push(`The run ended with an error. ${error instanceof Error ? String(error.stack) : String(error)}`)
  }
  // A run that ended early may have left a transaction open.
  for (const process of simulation.processes) process.end()
  for (const database of simulation.databases) await database.idle()

  const history = simulation.history.entries
  const anomalies = check(history)
  const shown = [...problems, counterexample(history, anomalies) ?? []].flat()
  const replay = `Replay: npm run simulate -- --from ${program.seed} --seeds 1 --history`
  const failure = [`Seed ${program.seed} failed.`, ...shown, describeProgram(program), replay].join('\n')
  return { history, anomalies, failure: shown.length === 0 ? undefined : failure }
}

async function runProgram(simulation: SimulationState, problems: string[]): Promise<void> {
  const { program, scheduler } = simulation
  const record = simulation.history.recorderOf('program')
  for (const [index, { delivery }] of program.subscriptions.entries()) {
    const { contract, group } = simulation.subscription(index)
    record({ type: 'subscribed', contract: contract.name, group, delivery })
  }
  await writeBacklog(simulation)

  // The backlog's groups are those of the first process, so no other relay may run before it has started.
  const supervisors = program.processes.map((_, index) => new Supervisor(simulation, index))
  await nth(supervisors, 0).boot()
  await Promise.all(supervisors.slice(1).map((supervisor) => supervisor.boot()))
  for (const { running } of supervisors) for (const control of running?.controls.values() ?? []) control.resume()

  await Promise.all(
    program.steps.map((step) => scheduler.sleep(step.at).then(() => perform(simulation, supervisors, step))),
  )
  const left = await drain(simulation, supervisors)
  if (left !== undefined) problems.push(left)
  await Promise.all(supervisors.map((supervisor) => supervisor.stop(10_000)))
  await readDeadLetters(simulation)
}

/** Commits the backlog to the outbox, through a bus that neither relays nor handles. */
async function writeBacklog(simulation: SimulationState): Promise<void> {
  const { backlog, processes } = simulation.program
  const { broker, store } = nth(processes, 0)
  if (store === undefined || backlog.length === 0) return
  const writer = applicationOf(simulation, 'writer', { broker, store: { ...store, relay: false } }, [])
  await writer.bus.start()
  await sendStep(simulation, writer, { messages: backlog, parallel: false, transaction: 'commit' })
  await writer.bus.stop()
  writer.process.end()
}
