import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ROOT, run } from '../support/commands.js'
import { notRun } from '../support/servers.js'
import { RELEASES, type Release } from './releases.js'

/** It cannot be in node_modules, where the bundler ignores the `paths` of a tsconfig. */
const CACHE = join(ROOT, '.cache/releases')

/** The releases that this clone has. For each of the others, the file gets a test that says how to get it. */
export async function needReleases(): Promise<Release[]> {
  const found: Release[] = []
  for (const release of RELEASES) {
    try {
      await run(ROOT, 'git', 'cat-file', '-e', `${release.commit}^{commit}`)
      found.push(release)
    } catch (error) {
      notRun(
        `needs release ${release.version}`,
        `NOT RUN: release ${release.version} is built from commit ${release.commit}, which Git cannot find here. ` +
          `Use a full clone, or run "git fetch --unshallow". ${String(error).trim()}`,
      )
    }
  }
  return found
}

/** Builds a release with the dependencies of its own lock file, unless the cache has it. Returns its folder. */
export async function buildRelease({ commit }: Release): Promise<string> {
  const folder = join(CACHE, commit)
  if (existsSync(folder)) return folder
  await mkdir(CACHE, { recursive: true })
  // The folder gets its name last, so that neither a parallel test file nor a later run finds half a build.
  const draft = await mkdtemp(`${folder}-`)
  try {
    await run(ROOT, 'git', 'archive', '--output', join(draft, 'source.tar'), commit)
    await run(draft, 'tar', '-xf', 'source.tar')
    const manifest = JSON.parse(await readFile(join(draft, 'package.json'), 'utf8')) as { packageManager: string }
    const install = 'install --frozen-lockfile --ignore-scripts --prefer-offline --filter .'.split(' ')
    await run(draft, 'npx', '--yes', '--prefer-offline', manifest.packageManager, ...install)
    await run(draft, join(draft, 'node_modules/.bin/tsdown'), '--no-dts')
    await rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error
    })
    return folder
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}
