import { check, type Findings } from '../../packages/conformance/src/faults/checker.js'
import { counterexample } from '../../packages/conformance/src/faults/counterexample.js'
import type { Entry } from '../../packages/conformance/src/faults/history.js'
import { applicationOf } from './application.js'
import type { Defect } from './broker.js'
import { emptyDatabase } from './database.js'
import { drain, readDeadLetters } from './ending.js'
import { describeProgram, type Program } from './program.js'
import { nth } from './random.js'
import { sendStep } from './sending.js'
import { perform } from './steps.js'
import { Supervisor } from './supervisor.js'
import { World } from './world.js'

export interface Result {
  readonly history: readonly Entry[]
  readonly findings: Findings
  /** What went wrong, the program, and how to run it again. Absent if it kept every promise. */
  readonly failure: string | undefined
}

/** Runs a program and judges its history. Only one may run at a time, since all share the databases. */
export async function simulate(program: Program, defect?: Defect): Promise<Result> {
  const databases = Math.max(...program.processes.map(({ store }) => (store === undefined ? 0 : store.database + 1)))
  const instances = await Promise.all(Array.from({ length: databases }, (_, index) => emptyDatabase(index)))
  const world = new World(program, instances, defect)
  const problems: string[] = []
  try {
    await world.scheduler.run(() => play(world, problems))
  } catch (error) {
    problems.push(`The run ended with an error. ${error instanceof Error ? String(error.stack) : String(error)}`)
  }
  // A run that ended early may have left a transaction open.
  for (const process of world.processes) process.end()
  for (const database of world.databases) await database.idle()

  const history = world.history.entries
  const findings = check(history)
  const shown = [...problems, counterexample(history, findings) ?? []].flat()
  const replay = `Replay: npm run simulate -- --from ${program.seed} --seeds 1 --history`
  const failure = [`Seed ${program.seed} failed.`, ...shown, describeProgram(program), replay].join('\n')
  return { history, findings, failure: shown.length === 0 ? undefined : failure }
}

async function play(world: World, problems: string[]): Promise<void> {
  const { program, scheduler } = world
  const record = world.history.recorderOf('program')
  for (const [index, { delivery }] of program.subscriptions.entries()) {
    const { contract, group } = world.subscription(index)
    record({ type: 'subscribed', contract: contract.name, group, delivery })
  }
  await writeBacklog(world)

  // The backlog's groups are those of the first process, so no other relay may run before it has started.
  const supervisors = program.processes.map((_, index) => new Supervisor(world, index))
  await nth(supervisors, 0).boot()
  await Promise.all(supervisors.slice(1).map((supervisor) => supervisor.boot()))
  for (const { running } of supervisors) for (const control of running?.controls.values() ?? []) control.resume()

  await Promise.all(program.steps.map((step) => scheduler.sleep(step.at).then(() => perform(world, supervisors, step))))
  const left = await drain(world, supervisors)
  if (left !== undefined) problems.push(left)
  await Promise.all(supervisors.map((supervisor) => supervisor.stop(10_000)))
  await readDeadLetters(world)
}

/** By a bus that neither relays nor handles. */
async function writeBacklog(world: World): Promise<void> {
  const { backlog, processes } = world.program
  const { broker, store } = nth(processes, 0)
  if (store === undefined || backlog.length === 0) return
  const writer = applicationOf(world, 'writer', { broker, store: { ...store, relay: false } }, [])
  await writer.bus.start()
  await sendStep(world, writer, { messages: backlog, parallel: false, transaction: 'commit' })
  await writer.bus.stop()
  writer.process.end()
}
