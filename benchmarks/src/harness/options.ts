import { Command, InvalidArgumentError } from 'commander'
import { BROKERS, type Broker } from '../brokers.js'
import { LEAST_ROUNDS } from '../report/results.js'
import { scenarios } from '../scenarios/index.js'

export interface Options {
  readonly brokers?: Broker[]
  readonly scenarios?: string[]
  readonly contestants?: string[]
  readonly rounds?: number
  readonly scale: number
  readonly lab?: true
  readonly profile?: true
  readonly build: string
  readonly buildOnly?: true
  readonly reuse?: true
  readonly bundle?: string
  readonly before?: string
  readonly update?: true
  readonly render?: true
}

export function parseOptions(argv: readonly string[]): Options {
  const names = scenarios.map(({ name }) => name)
  const contestants = [...new Set(scenarios.flatMap((scenario) => Object.keys(scenario.contestants)))]
  const contestantLists = scenarios.map(
    (scenario) =>
      `  ${scenario.name}${scenario.published === true ? ' (published)' : ''}: ${Object.keys(scenario.contestants).join(', ')}`,
  )
  const command = new Command('npm run bench --')
    .option('--brokers <list>', `some of ${BROKERS.join(',')}`, someOf(BROKERS))
    .option('--scenarios <list>', 'some of the scenarios below. Default: the published ones', someOf(names))
    .option('--contestants <list>', 'some of the contestants below', someOf(contestants))
    .option('--rounds <count>', "in place of each scenario's own count", wholeNumber)
    .option('--scale <factor>', 'multiply every duration and backlog', positiveNumber, 1)
    .option('--lab', "use the lab's shared servers, not private ones")
    .option('--profile', 'write a CPU profile of each timed part, and list the hottest functions')
    .option('--build <name>', 'the folder of benchmarks/dist to build in', folderName, 'latest')
    .option('--build-only', 'build, and measure nothing')
    .option('--reuse', 'run the build as it is')
    .option('--bundle <folder>', 'take Waybill from a built bundle, not from its sources')
    .option('--before <name>', 'also run Waybill from an earlier build, and compare the two', folderName)
    .option('--update', 'put the published rows that ran in benchmarks/results.json, and render')
    .option('--render', 'only write the table and chart of docs/evidence/performance.md from the results')
    .addHelpText('after', `\nScenarios and their contestants:\n${contestantLists.join('\n')}`)
    .parse(argv, { from: 'user' })
  const options = command.opts<Options>()
  if (options.update && options.profile) command.error('The profiler slows a run, so --update refuses --profile.')
  if (options.update && (options.scale !== 1 || (options.rounds ?? LEAST_ROUNDS) < LEAST_ROUNDS))
    command.error(`A published row has at least ${LEAST_ROUNDS} rounds at full scale, so --update refuses less.`)
  if (options.reuse && options.bundle !== undefined) command.error('--bundle makes a new build, so it refuses --reuse.')
  if (options.before === options.build) command.error('--before must name another build than --build.')
  return options
}

function someOf(known: readonly string[]): (list: string) => string[] {
  return (list) => {
    const chosen = list.split(',')
    if (!chosen.every((name) => known.includes(name))) throw new InvalidArgumentError(`Choose from ${known.join(',')}.`)
    return [...new Set(chosen)]
  }
}

function positiveNumber(text: string): number {
  const value = Number(text)
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError('Expected a number above 0.')
  return value
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.')
  return Number(text)
}

/** A new build empties its folder, so the name must not lead anywhere else. */
function folderName(text: string): string {
  if (!/^[\w-]+$/.test(text)) throw new InvalidArgumentError('Expected letters, digits, "_" and "-".')
  return text
}
