import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ROOT, run } from '../support/commands.js'
import { filledOnce } from '../support/filled-once.js'

/** The releases that the present code must be able to follow, each with the commit that it was made from. */
export const RELEASES: readonly Release[] = [{ version: '0.1.0', commit: '1b6534999fbe1bb9b81993fafe54501da3178454' }]

export interface Release {
  readonly version: string
  readonly commit: string
}

/** The cache cannot be in node_modules, where the bundler ignores the `paths` of a tsconfig. */
const CACHE = join(ROOT, '.cache/releases')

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
