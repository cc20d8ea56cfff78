import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { filledOnce } from '../support/builds.js'
import { ROOT, run } from '../support/commands.js'
import { notRun } from '../support/servers.js'
import { RELEASES, type Release } from './releases.js'

/** The cache cannot be in node_modules, where the bundler ignores the `paths` of a tsconfig. */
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
export function buildRelease({ commit }: Release): Promise<string> {
  return filledOnce(join(CACHE, commit), async (folder) => {
    await run(ROOT, 'git', 'archive', '--output', join(folder, 'source.tar'), commit)
    await run(folder, 'tar', '-xf', 'source.tar')
    const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as { packageManager: string }
    const install = 'install --frozen-lockfile --ignore-scripts --prefer-offline --filter .'.split(' ')
    await run(folder, 'npx', '--yes', '--prefer-offline', manifest.packageManager, ...install)
    await run(folder, join(folder, 'node_modules/.bin/tsdown'), '--no-dts')
  })
}
