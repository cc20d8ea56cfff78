import { cp, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'tsdown'
import { afterAll, beforeAll } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { install } from '../support/installed-package.js'
import type { Age } from './contracts.js'
import { buildRelease } from './releases.js'
import type { Release } from './releases.js'

/** What the application imports besides Waybill. */
const LIBRARIES = ['ioredis', 'pg', 'zod']

/**
 * Installs one application twice before the suite: on the release, and on a bundle of the present source. Each copy
 * reaches Waybill only through its package's `exports`. The function gives the path of a copy's program.
 */
export function useProjects(release: Release): (age: Age) => string {
  let root = ''
  beforeAll(async () => {
    root = await mkdtemp(join(tmpdir(), 'waybill-upgrade-'))
    await Promise.all([installRelease(join(root, 'old'), release), installPresent(join(root, 'new'))])
    await build({
      config: false,
      tsconfig: false,
      entry: fileURLToPath(new URL('app-process.ts', import.meta.url)),
      outDir: join(root, 'program'),
      deps: { neverBundle: [/^waybill/, ...LIBRARIES] },
      dts: false,
      logLevel: 'warn',
    })
    for (const age of ['old', 'new']) await cp(join(root, 'program'), join(root, age), { recursive: true })
  })
  afterAll(() => rm(root, { recursive: true, force: true }))
  return (age) => join(root, age, 'app-process.mjs')
}

async function installRelease(project: string, release: Release): Promise<void> {
  const built = await buildRelease(release)
  const modules = join(project, 'node_modules')
  await mkdir(modules, { recursive: true })
  await symlink(built, join(modules, 'waybill'))
  for (const name of LIBRARIES) await symlink(join(built, 'node_modules', name), join(modules, name))
}

async function installPresent(project: string): Promise<void> {
  const others = [...Object.keys(manifest.peerDependenciesMeta), ...LIBRARIES]
  await install(
    project,
    others.filter((name) => !(name in manifest.dependencies)),
  )
}
