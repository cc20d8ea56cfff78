import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { assert, expect, onTestFinished, test } from 'vitest'
import { identify, isAlive, killTree } from './processes.js'

async function startFamily() {
  const program = `console.log(require('node:child_process').spawn('sleep', ['60'], { detached: true }).pid)`
  const started = spawn(process.execPath, ['--eval', program], { env: { ...process.env, FORCE_COLOR: '0' } })
  const [line] = (await once(started.stdout, 'data')) as [Buffer]
  const parent = await identify(Number(started.pid))
  const child = await identify(Number(line.toString()))
  assert(parent && child)
  onTestFinished(() => killTree(parent))
  return { parent, child }
}

test('a kill reaches a child that has left the process group', async () => {
  const { parent, child } = await startFamily()

  await killTree(parent)

  expect([await isAlive(parent), await isAlive(child)]).toEqual([false, false])
})

test('a process that merely has a recorded pid is left alone', async () => {
  const { parent } = await startFamily()

  await killTree({ pid: parent.pid, started: 'before the last reboot' })

  expect(await isAlive(parent)).toBe(true)
})
