import { expect, it } from 'vitest'
import { waybill } from './run.fixture.js'

const [DIFFERENT, AGREED] = ['A repeated id is dropped', 'Plain JSON from other producers is handled']

it('prints the differences with their figures, and folds the rest away', async () => {
  const { code, stdout } = await waybill(['compare'])
  expect(code).toBe(0)
  expect(stdout).toContain(DIFFERENT)
  expect(stdout).toMatch(/^ {2}SQS \(emulator\) +Waybill +commands up to 960 KiB; events up to 192 KiB$/m)
  expect(stdout).toMatch(/^Where all agree: \d+ rows, folded away/m)
  expect(stdout).not.toContain(AGREED)
})

it('prints the rest after the differences with --all', async () => {
  const { stdout } = await waybill(['compare', '--all'])
  expect(stdout).toMatch(new RegExp(`${DIFFERENT}[^]*\nWhere all agree\n[^]*${AGREED}`))
})

it.each([[[]], [['--all']]])('fits 80 columns with %j', async (options) => {
  const { stdout } = await waybill(['compare', ...options])
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([])
})
