// Runs a migration between each pair of the lab's brokers. See docs/contributing/testing.md.
import { messageOf } from '@waybill/core/internal'
import { up } from '@waybill/lab'
import { Command, InvalidArgumentError } from 'commander'
import { startVitest } from 'vitest/node'
import type { Figures } from '../integration-tests/migration/figures.js'
import { BROKER_NAMES, PAIRS, type Pair } from '../integration-tests/migration/pairs.js'
import { KILLS } from '../integration-tests/migration/plan.js'
import type { BrokerName } from '../integration-tests/support/targets.js'
import { EXIT } from '../packages/cli/src/exit.js'
import { describeSetup } from '../packages/conformance/src/report/describe.js'
import { pathOf, readMigrationRuns, writeMigrationRuns } from './committed.js'
import { MIGRATION_RUNS, toMigrationTable, type MigrationRun } from './migration-runs.js'

const { pairs = PAIRS, update } = new Command('npm run test:migrations --')
  .option('--pairs <a,b>', 'only these, such as rabbitmq-kafka,kafka-kafka', parsePairs)
  .option('--update', `merge the figures of the pairs that pass into ${MIGRATION_RUNS}, and regenerate the comparison`)
  .parse()
  .opts<{ pairs?: Pair[]; update?: boolean }>()

try {
  process.exitCode = await main()
} catch (error) {
  console.error(`error: ${messageOf(error)}`)
  process.exitCode = EXIT.unable
}

async function main(): Promise<number> {
  const names = [...new Set(pairs.flatMap(({ from, to }) => [from, to])), 'postgres' as const]
  const { versions, missing } = await up(names, { progress: console.error })
  for (const [name, reason] of Object.entries(missing)) throw new Error(`${name} is not available. ${reason}`)
  const serverOf = (name: BrokerName): string => `${name === 'sqs' ? 'fauxqs' : BROKER_NAMES[name]} ${versions[name]}`

  const measured = await runTests()
  const { date, node, machine } = describeSetup(0)
  const runs = pairs.flatMap(({ id, from, to }): MigrationRun | [] => {
    const figures = measured.get(id)
    if (figures === undefined) return []
    if (killsCameOnTime(figures)) {
      return { pair: id, date: date.slice(0, 10), node, machine, servers: [serverOf(from), serverOf(to)], figures }
    }
    console.error(`${id} does not count: the machine was so busy that a kill missed its moment.`)
    return []
  })
  const passed = pairs.filter(({ id }) => runs.some(({ pair }) => pair === id))
  console.log(toMigrationTable(runs, passed))
  if (update) await writeMigrationRuns([...readMigrationRuns(), ...runs])
  const failed = pairs.filter((pair) => !passed.includes(pair)).map(({ id }) => id)
  if (failed.length > 0) console.error(`These did not pass: ${failed.join(',')}`)
  return failed.length > 0 ? EXIT.failed : EXIT.ok
}

/** The figures of the pairs that passed, by id. */
async function runTests(): Promise<Map<string, Figures>> {
  const testNamePattern = `^(${pairs.map(({ id }) => id).join('|')}):`
  const options = { root: pathOf(''), project: 'migrations', run: true, reporters: 'verbose', testNamePattern }
  const vitest = await startVitest('test', [], options)
  await vitest.close()
  if (vitest.state.getUnhandledErrors().length > 0) throw new Error('The run had unhandled errors.')
  const passed = vitest.state.getTestModules().flatMap(({ children }) => [...children.allTests('passed')])
  return new Map(passed.flatMap((test) => test.meta().migration ?? []).map(({ id, figures }) => [id, figures]))
}

function killsCameOnTime({ killsMs }: Figures): boolean {
  return KILLS.every(({ latestMs }, index) => (killsMs[index] ?? Infinity) < latestMs)
}

function parsePairs(list: string): Pair[] {
  const ids = list.split(',').map((id) => id.trim())
  if (ids.every((id) => PAIRS.some((pair) => pair.id === id))) return PAIRS.filter(({ id }) => ids.includes(id))
  throw new InvalidArgumentError(`Expected some of ${PAIRS.map(({ id }) => id).join(', ')}.`)
}
