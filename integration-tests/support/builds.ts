import { existsSync } from 'node:fs'
import { cp, mkdtemp, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, parse, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inject } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { ROOT, run } from './commands.js'
import { filledOnce } from './filled-once.js'

/** As `filledOnce`, for a folder that is removed when this run of the tests ends. */
export function oncePerRun(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  return filledOnce(join(inject('buildFolder'), name), fill)
}

/** The folder of the package's bundle, as `dist` would hold it but without types. */
export function sharedBundle(): Promise<string> {
  return oncePerRun('bundle', async (folder) => (await import('../../scripts/bundle.js')).bundle(folder))
}

/** The path of a program as plain JavaScript, with the workspace's packages in it. It starts in a fifth of the time of tsx. */
export async function builtProgram(source: URL): Promise<string> {
  const entry = fileURLToPath(source)
  const folder = await oncePerRun(relative(ROOT, entry).replaceAll('/', '-'), async (outDir) => {
    const { build } = await import('tsdown')
    await build({ config: false, cwd: ROOT, entry, outDir, deps: { neverBundle: [THIRD_PARTY] }, logLevel: 'error' })
  })
  return join(folder, `${parse(entry).name}.mjs`)
}

const THIRD_PARTY = /^(?!@?waybill(\/|$))[@a-z]/

/** The path of the tarball of `npm pack`. That runs on a copy of the working tree, to leave the checkout's `dist` alone. */
export async function sharedTarball(): Promise<string> {
  const folder = await oncePerRun('tarball', async (destination) => {
    // The copy cannot be under node_modules, where the bundler ignores the `paths` of a tsconfig.
    const copy = await mkdtemp(join(tmpdir(), 'waybill-source-'))
    try {
      const listed = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
      const files = listed.split('\0').filter((file) => file !== '' && existsSync(join(ROOT, file)))
      await Promise.all(files.map((file) => cp(join(ROOT, file), join(copy, file))))
      await symlink(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
      await run(copy, 'npm', 'pack', '--pack-destination', destination)
    } finally {
      await rm(copy, { recursive: true, force: true })
    }
  })
  return join(folder, `${manifest.name}-${manifest.version}.tgz`)
}
