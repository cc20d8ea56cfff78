import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { ROOT } from './commands.js'

declare module 'vitest' {
  interface ProvidedContext {
    /** Holds what the test files of one run build for each other. */
    buildFolder: string
  }
}

/** The folder is under node_modules, so that programs built there find the workspace's dependencies. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  const cache = join(ROOT, 'node_modules/.cache')
  await mkdir(cache, { recursive: true })
  const folder = await mkdtemp(join(cache, 'waybill-tests-'))
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true })
  project.provide('buildFolder', folder)
  project.onTestsRerun(remove)
  return remove
}
