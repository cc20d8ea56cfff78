import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { freePort } from './ports.js'

/** Left to chance, two draws of so many would share a dozen ports. */
const COUNT = 400

test('no process is given a port twice, though nothing listens on it', async () => {
  const ours = await Promise.all(Array.from({ length: COUNT }, freePort))
  const program = `
    import { freePort } from '${new URL('ports.ts', import.meta.url).href}'
    console.log(JSON.stringify(await Promise.all(Array.from({ length: ${COUNT} }, freePort))))`

  const args = ['--import', 'tsx', '--input-type=module', '--eval', program]
  const theirs = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout) as number[]

  expect(new Set([...ours, ...theirs]).size).toBe(2 * COUNT)
})
