// Runs drawn programs on the test clock, and judges each. See docs/contributing/simulation.md.
import { Command, InvalidArgumentError } from 'commander'
import { closeDatabases } from './database.js'
import { drawProgram } from './draw-program.js'
import { simulate } from './simulate.js'
import { Totals } from './totals.js'

const MOST_SHOWN = 3
const PROGRESS_EVERY = 1000

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,11}$/.test(text))
    throw new InvalidArgumentError('Expected a whole number from 1, of up to 12 digits.')
  return Number(text)
}

const { seeds, from, history } = new Command('npm run simulate --')
  .option('--seeds <n>', 'how many programs to run', positiveInteger, 1000)
  .option('--from <n>', 'the first seed', positiveInteger, 1)
  .option('--history', "print each program's history, one JSON entry a line")
  .parse()
  .opts<{ seeds: number; from: number; history?: true }>()

const totals = new Totals()
for (let seed = from; seed < from + seeds; seed++) {
  const program = drawProgram(seed)
  const result = await simulate(program)
  totals.add(program, result)
  if (history) for (const entry of result.history) console.log(JSON.stringify(entry))
  if (result.failure !== undefined && totals.failed.length <= MOST_SHOWN) console.error(`${result.failure}\n`)
  if (totals.programs % PROGRESS_EVERY === 0) console.error(`${totals.programs} run, ${totals.failed.length} failed`)
}
await closeDatabases()

const { user, system } = process.cpuUsage()
console.log(`${totals.toString()}\nCPU time: ${Math.round((user + system) / 1e6)} s`)
if (totals.failed.length > 0) process.exitCode = 1
