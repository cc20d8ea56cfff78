import { suite } from '@waybill/conformance'
import { matrixOf, parseRecordedRun, QUICK, RECORDED_RUN } from '@waybill/conformance/report'
import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { assertAsCommitted, pagesOf, pathOf, readCommitted, withHeadlines } from './committed.js'

const read = (file: string) => readFileSync(pathOf(file), 'utf8')
const FIX = 'Run: npm run conformance -- --render'

it('the evidence pages are what the committed run generates', () => {
  for (const [path, page] of Object.entries(pagesOf(readCommitted()))) expect(read(path), FIX).toBe(page)
})

it("the README's rows are what the committed run generates", async () => {
  expect(read('README.md'), FIX).toBe(await withHeadlines(read('README.md'), readCommitted()))
})

it('replaces only what stands between the markers, and refuses a README without them', async () => {
  const readme = await withHeadlines('a\n<!-- guarantees -->\nSTALE\n<!-- /guarantees -->\nb\n', readCommitted())
  expect(readme).toMatch(/^a\n<!-- guarantees -->\n\n\| Guarantee[^]*\|\n\n<!-- \/guarantees -->\nb\n$/)
  expect(readme).not.toContain('STALE')
  await expect(withHeadlines('a', readCommitted())).rejects.toThrow('lacks')
})

it('accepts only the status that is committed', () => {
  const memory = readCommitted().brokers.find(({ id }) => id === 'memory')
  const passed = memory?.results.find(({ status }) => status === 'passed')
  if (passed === undefined) throw new Error('The committed run has no case that passed in memory.')
  assertAsCommitted('memory', passed)
  assertAsCommitted('memory', { ...passed, name: 'other words' })
  expect(() => assertAsCommitted('memory', { ...passed, status: 'cannot-occur' })).toThrow('has "passed"')
  expect(() => assertAsCommitted('memory', { ...passed, id: 'order.new-case' })).toThrow('has none')
})

it('has a result for just the cases of the suite, on every broker', () => {
  for (const { results } of readCommitted().brokers) {
    expect(results.map(({ id }) => id).sort()).toEqual(suite.map(({ id }) => id).sort())
  }
})

it("the sample of --quick gives each of its rows the whole run's verdict", () => {
  const whole = readCommitted()
  const sample = whole.brokers.map((broker) => ({
    ...broker,
    results: broker.results.filter(({ id }) => QUICK.includes(id)),
  }))
  const rows = new Set(sample.flatMap(({ results }) => results.map(({ guarantee }) => guarantee)))
  const verdicts = (brokers: typeof whole.brokers) =>
    Object.fromEntries(
      matrixOf({ ...whole, brokers: brokers.filter(({ inProcess }) => !inProcess) })
        .filter(({ guarantee }) => rows.has(guarantee))
        .map(({ guarantee, cells }) => [guarantee, cells.map(({ verdict }) => verdict)]),
    )
  expect(verdicts(sample)).toEqual(verdicts(whole.brokers))
})

it('takes the wording of a case from the code, and its results from the run', () => {
  const reworded = suite.map((each) => (each.id === 'stats.backlog.ordered' ? { ...each, name: 'NEW WORDS' } : each))
  const before = JSON.stringify(pagesOf(readCommitted()))
  const after = JSON.stringify(pagesOf(parseRecordedRun(read(RECORDED_RUN), reworded)))
  const oldName = suite.find(({ id }) => id === 'stats.backlog.ordered')?.name ?? ''
  expect(after).toContain('NEW WORDS')
  expect(after).toBe(before.replace(oldName, 'NEW WORDS'))
})
