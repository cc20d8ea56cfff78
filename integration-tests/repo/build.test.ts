import { newerNode } from '@waybill/lab'
import { readdir } from 'node:fs/promises'
import { delimiter, dirname } from 'node:path'
import { expect, it } from 'vitest'
import { oncePerRun } from '../support/builds.js'
import { ROOT, runWith } from '../support/commands.js'

// Such a Node runs TypeScript itself, and would not find a `.ts` file that the build's settings import as `.js`.
it('the package builds on a Node that strips types', async ({ skip }) => {
  // A machine that runs the servers in Docker need not have micromamba, from which the lab gets that Node.
  const node = await newerNode(console.error).catch((error: unknown) => skip(`NOT RUN: ${String(error)}`))
  const PATH = [dirname(node), process.env.PATH].join(delimiter)
  const folder = await oncePerRun('newer-node', (outDir) =>
    runWith({ PATH }, ROOT, 'npm', 'run', 'prepare', '--', '--no-dts', '--out-dir', outDir),
  )
  expect(await readdir(folder)).toEqual(expect.arrayContaining(['index.cjs', 'cli.js']))
})
