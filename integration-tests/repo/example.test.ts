import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { PGLITE_FLAG } from '../support/commands.js'
import { need } from '../support/servers.js'

const runs = new Map<string, string[]>([['two memory brokers, by default', []]])
for (const [from, to] of [
  ['rabbitmq', 'kafka'],
  ['sqs', 'nats'],
] as const) {
  const found = await need(from, to)
  if (found) runs.set(`${from} and then ${to}`, [found[from], found[to]])
}
// The faults come before the cut, so these two meet them only alone.
for (const broker of ['kafka', 'nats'] as const) {
  const found = await need(broker)
  if (found) runs.set(broker, [found[broker]])
}

it.concurrent.for([...runs])('the payments example tells its story and checks its ledger on %s', async ([, urls]) => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    PGLITE_FLAG,
    '--import',
    'tsx',
    'examples/payments/main.ts',
    ...urls,
  ])
  expect(stdout).toContain('p9 comes again: the inbox knows it')
  expect(stdout).toContain('1 dead letter is redriven')
  expect(stdout.match(/^ {2}ok /gm)).toHaveLength(4)
  if (urls.length === 1) return
  // The last payment of the backlog, and the last of all.
  expect(stdout).toMatch(/^ +p16 .*, old broker$/m)
  expect(stdout).toMatch(/^ +p28 .*, new broker$/m)
})
