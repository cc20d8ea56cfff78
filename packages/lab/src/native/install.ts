import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { cacheDirectory } from '../directories.js'
import type { Progress } from '../launcher.js'
import { withLock } from '../lock.js'
import { run, which } from './run.js'

/** Something to keep in the cache. */
export interface Package {
  name: string
  version: string
  /** Default: the lab's cache directory. */
  cache?: string
}

/**
 * Gives the package's directory, which `fill` makes on first use. A marker file, written last, makes the install atomic.
 * A rename would not work, since conda packages have their directory's path written into them.
 */
export async function install(
  { name, version, cache = cacheDirectory() }: Package,
  progress: Progress,
  fill: (directory: string) => Promise<unknown>,
): Promise<string> {
  const directory = join(cache, `${name}-${version}`)
  const marker = join(directory, '.installed')
  if (existsSync(marker)) return directory
  await withLock(directory, async () => {
    if (existsSync(marker)) return
    progress(`installing ${name} ${version} into ${directory}`)
    await rm(directory, { recursive: true, force: true })
    await mkdir(directory)
    try {
      await fill(directory)
    } catch (error) {
      await rm(directory, { recursive: true, force: true })
      const reason = error instanceof Error ? error.message : String(error)
      throw new Error(`Could not install ${name} ${version}: ${reason}`, { cause: error })
    }
    await writeFile(marker, '')
  })
  return directory
}

/** Gives the prefix of a conda-forge package. `alternative` names another way to satisfy the need, if there is one. */
export function installFromConda(wanted: Package, progress: Progress, alternative?: string): Promise<string> {
  return install(wanted, progress, async (prefix) => {
    const micromamba = which('micromamba')
    if (!micromamba) {
      const ways = ['put micromamba on PATH (your package manager may have it)', alternative, 'start a Docker engine']
      throw new Error(`it comes from conda-forge. To get it, ${ways.filter(Boolean).join(', or ')}.`)
    }
    // micromamba insists on creating the prefix itself.
    await rm(prefix, { recursive: true })
    const source = ['--override-channels', '--channel', 'conda-forge', `${wanted.name}==${wanted.version}`]
    // Parallel runs would contend for micromamba's own package cache.
    await withLock(join(cacheDirectory(), 'micromamba'), () =>
      run({ file: micromamba, args: ['create', '--yes', '--quiet', '--prefix', prefix, ...source] }),
    )
  })
}
