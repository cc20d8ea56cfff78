import { readFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { BROKERS } from '../brokers.js'
import { scenarios } from '../scenarios/index.js'
import { runsOn } from '../scenarios/scenario.js'
import { throughput } from '../scenarios/throughput.js'
import { readResults, renderedFiles } from './publish.js'
import { merge, sidesOf, type Result } from './results.js'
import { linesOf, tableOf } from './tables.js'

function resultOf(row: string, ours: number[], theirs: number[]): Result {
  const setting = { date: '2000-01-01', machine: 'a machine', servers: 'a server' }
  return { ...setting, scenario: 'throughput', broker: 'nats', row, ours: { values: ours }, theirs: { values: theirs } }
}

test('an update replaces both sides of the rows that ran, and no other row', () => {
  const [bare, raw, again] = [resultOf('bare', [1], [2]), resultOf('raw', [1], [3]), resultOf('bare', [4], [5])]
  const elsewhere: Result = { ...bare, broker: 'kafka' }
  expect(merge([bare, raw, elsewhere], [again])).toEqual([again, raw, elsewhere])
})

test('a row has a result only if both of its contestants ran', () => {
  const samples = new Map([
    ['waybill', [{ rate: 9, cpuUs: 2 }]],
    ['raw', [{ rate: 10, cpuUs: 1 }]],
  ])
  expect(throughput.rows('nats').map((row) => sidesOf(row, samples))).toEqual([
    undefined,
    { ours: { values: [9], cpuUs: [2] }, theirs: { values: [10], cpuUs: [1] } },
    undefined,
  ])
})

test('the table judges a target by the median of the ratios of the rounds', () => {
  const results = ['bare', 'raw'].map((row) => resultOf(row, [90, 50, 400], [100, 100, 200]))
  const [, , bare, raw] = tableOf(linesOf(throughput, results)).split('\n')
  expect(bare).toContain('0.90× (0.50 to 2.00) | ≥ 0.95× **missed**')
  expect(raw).toContain('0.90× (0.50 to 2.00) | ≥ 0.8× met')
})

test('the page and its chart show the committed results', async () => {
  for (const [path, text] of await renderedFiles()) {
    expect(await readFile(path, 'utf8'), 'Run: npm run bench -- --render').toBe(text)
  }
})

test('each published row has a committed result of at least five rounds', async () => {
  const results = await readResults()
  const rows = scenarios
    .filter(({ published }) => published)
    .flatMap((scenario) =>
      BROKERS.filter((broker) => runsOn(scenario, broker)).flatMap((broker) =>
        scenario.rows(broker).map(({ id }) => `${scenario.name} ${broker} ${id}`),
      ),
    )
  const measured = results.filter(({ ours }) => ours.values.length >= 5)
  expect(measured.map(({ scenario, broker, row }) => `${scenario} ${broker} ${row}`).sort()).toEqual(rows.sort())
  expect(measured).toEqual(results)
})
