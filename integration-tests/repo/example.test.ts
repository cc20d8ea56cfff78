import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { PGLITE_FLAG } from '../support/commands.js'
import { need } from '../support/servers.js'

const urls = new Map([['memory', 'memory://']])
for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const found = await need(broker)
  if (found) urls.set(broker, found[broker])
}

it.concurrent.for([...urls])('the payments example tells its story and checks its ledger on %s', async ([, url]) => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    PGLITE_FLAG,
    '--import',
    'tsx',
    'examples/payments/main.ts',
    url,
  ])
  expect(stdout).toContain('p9 comes again: the inbox knows it')
  expect(stdout).toContain('1 dead letter is redriven')
  expect(stdout.match(/^ {2}ok /gm)).toHaveLength(4)
})
