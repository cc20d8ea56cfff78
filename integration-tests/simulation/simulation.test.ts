import { afterAll, expect, test } from 'vitest'
import { closeDatabases } from './database.js'
import { drawProgram } from './draw-program.js'
import { simulate } from './simulate.js'
import { Totals } from './totals.js'

const QUICK_SEEDS = 200

afterAll(closeDatabases)

test(`the first ${QUICK_SEEDS} programs keep every promise, and meet every kind of fault`, async () => {
  const totals = new Totals()
  for (let seed = 1; seed <= QUICK_SEEDS; seed++) {
    const program = drawProgram(seed)
    const result = await simulate(program)
    if (result.failure !== undefined) expect.fail(result.failure)
    totals.add(program, result)
  }

  const faults = ['crash', 'deadline of stop()', 'freeze', 'pause', 'redrive', 'outage', 'denied-sends']
  const losses = ['lost-confirmations', 'lost-acknowledgements', 'lease-lost']
  const outcomes = ['accepted', 'rejected', 'unknown', 'committed', 'rolled-back', 'effect', 'dead-letter-read']
  for (const kind of [...faults, ...losses, ...outcomes]) expect(totals.counts.get(kind), kind).toBeGreaterThan(5)
}, 600_000)

test('a seed gives the same history again, whatever ran before it', async () => {
  const programs = Array.from({ length: 40 }, (_, index) => drawProgram(index + 1))
  expect(programs.filter(({ processes }) => processes.some(({ store }) => store)).length).toBeGreaterThan(3)
  const histories = []
  for (const program of programs) histories.push((await simulate(program)).history)

  for (const { seed } of programs.toReversed()) {
    expect((await simulate(drawProgram(seed))).history, `seed ${seed}`).toEqual(histories[seed - 1])
  }
})

test('a run does not end while an at-most-once message is between its acknowledgement and its handler', async () => {
  expect((await simulate(drawProgram(11_328))).failure).toBeUndefined()
})
