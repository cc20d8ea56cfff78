import { actionlint } from '@waybill/lab'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { codeBlocksOf } from '../../scripts/snippets.js'
import { ROOT, run } from '../support/commands.js'

async function lint(workflow: string) {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-workflow-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await writeFile(join(folder, 'workflow.yml'), workflow)
  return run(folder, ...(await actionlint(console.error)), join(folder, 'workflow.yml'))
}

it("actionlint finds no fault in the guide's workflow, and finds one that is put there", async () => {
  const page = await readFile(join(ROOT, 'docs/guides/containers.md'), 'utf8')
  const { code = '' } = codeBlocksOf(page).find(({ language }) => language === 'yaml') ?? {}
  expect(await lint(code)).toBe('')
  await expect(lint(code.replace('matrix.broker', 'matrix.brokers'))).rejects.toThrow('"brokers" is not defined')
})

it("actionlint finds no fault in this repository's workflow", async () => {
  expect(await lint(await readFile(join(ROOT, '.github/workflows/conformance.yml'), 'utf8'))).toBe('')
})
