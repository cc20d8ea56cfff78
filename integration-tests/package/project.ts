import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** Without what npm and vitest set for the run of these tests, which would point their children at the workspace. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(VITEST|NODE_PATH$|NODE_OPTIONS$|npm_(package|lifecycle)_|npm_config_local_prefix$)/.test(name),
    ),
  ),
  NO_COLOR: '1',
}

/** Runs a program and returns its standard output. A failure's message holds all that it printed. */
export function run(cwd: string, file: string, ...args: string[]): Promise<string> {
  return runWith({}, cwd, file, ...args)
}

/** As `run`, with more variables in the environment. */
export function runWith(
  variables: Record<string, string>,
  cwd: string,
  file: string,
  ...args: string[]
): Promise<string> {
  const options = { cwd, env: { ...env, ...variables }, timeout: 170_000, maxBuffer: 32 * 1024 * 1024 }
  return new Promise((resolve, reject) => {
    execFile(file, args, options, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`))
      else resolve(stdout)
    })
  })
}

/** One of the workspace's development tools. */
export function tool(name: string): string {
  return join(ROOT, 'node_modules', '.bin', name)
}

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
