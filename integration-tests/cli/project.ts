import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { install } from '../support/installed-package.js'

interface UserProject {
  readonly project: string
  /** Resolves to `name`. */
  readonly write: (name: string, text: string) => Promise<string>
}

/** A folder with Waybill and every client installed, which lasts as long as the test file. */
export async function userProject(): Promise<UserProject> {
  const project = await mkdtemp(join(tmpdir(), 'waybill-operating-'))
  beforeAll(() => install(project, Object.keys(manifest.peerDependenciesMeta)))
  afterAll(() => rm(project, { recursive: true, force: true }))

  async function write(name: string, text: string): Promise<string> {
    await mkdir(dirname(join(project, name)), { recursive: true })
    await writeFile(join(project, name), text)
    return name
  }
  return { project, write }
}
