import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ROOT, run } from '../support/commands.js'

/** Packs a copy of the working tree, so that the checkout's own `dist` is left alone. Returns the tarball's path. */
export async function pack(folder: string): Promise<string> {
  const copy = join(folder, 'source')
  const listed = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  const files = listed.split('\0').filter((file) => file !== '' && existsSync(join(ROOT, file)))
  await Promise.all(files.map((file) => cp(join(ROOT, file), join(copy, file))))
  await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
  await run(copy, 'npm', 'pack', '--pack-destination', folder)
  const { name, version } = await manifestOf(copy)
  return join(folder, `${name}-${version}.tgz`)
}

/** An empty project that has installed the tarball, and nothing else. */
export async function install(project: string, tarball: string): Promise<void> {
  await mkdir(project)
  await writeFile(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', tarball)
}

/** Adds the workspace's copies of these packages to a project, which spares their download. */
export async function link(project: string, names: readonly string[]): Promise<void> {
  for (const name of names) {
    const path = join(project, 'node_modules', name)
    await mkdir(dirname(path), { recursive: true })
    await symlink(await realpath(join(ROOT, 'node_modules', name)), path)
  }
}

interface Manifest {
  readonly name: string
  readonly version: string
  readonly exports: Readonly<Record<string, unknown>>
  readonly peerDependenciesMeta: Readonly<Record<string, unknown>>
}

export async function manifestOf(folder: string): Promise<Manifest> {
  return JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Manifest
}
