import { mkdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { ROOT, run } from '../support/commands.js'
import { ALWAYS_INSTALLED } from '../support/installed-package.js'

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

/** A CommonJS project with the tarball's files, and the workspace's copies of its dependencies and of `others`. */
export async function unpack(project: string, tarball: string, others: readonly string[]): Promise<void> {
  const root = join(project, 'node_modules', 'waybill')
  await mkdir(root, { recursive: true })
  await writeFile(join(project, 'package.json'), JSON.stringify({ private: true }))
  await run(root, 'tar', '-xzf', tarball, '--strip-components=1')
  await link(project, [...ALWAYS_INSTALLED, ...others])
}

/** What users import, such as `waybill/kafka`. */
export const subpathOf = (name: string): string => (name === 'index' ? 'waybill' : `waybill/${name}`)
