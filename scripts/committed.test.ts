import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { assertAsCommitted, guaranteesPage, pathOf, readCommitted, withHeadlines } from './committed.js'

const read = (file: string) => readFileSync(pathOf(file), 'utf8')
const FIX = 'Run: npm run conformance -- --render'

it('docs/guarantees.md is what the committed run generates', async () => {
  expect(read('docs/guarantees.md'), FIX).toBe(await guaranteesPage(readCommitted()))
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
  expect(() => assertAsCommitted('memory', { ...passed, status: 'cannot-occur' })).toThrow('has "passed"')
  expect(() => assertAsCommitted('memory', { ...passed, name: 'a new case' })).toThrow('has none')
})
