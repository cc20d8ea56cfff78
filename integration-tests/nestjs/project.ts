import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, realpath, symlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import { sharedTarball } from '../support/builds.js'
import { ROOT, run, tool } from '../support/commands.js'

type Manifest = Record<'dependencies' | 'devDependencies', Record<string, string>>

/**
 * Makes `project` a built copy of examples/nestjs, with the packed package. Its other dependencies are links to the
 * workspace's: Nest 11 from this folder, and the rest from the root.
 */
export async function buildExample(project: string): Promise<void> {
  const filter = (path: string): boolean => !/^(node_modules|dist)$/.test(basename(path))
  await cp(join(ROOT, 'examples/nestjs'), project, { recursive: true, filter })
  const waybill = join(project, 'node_modules/waybill')
  await mkdir(waybill, { recursive: true })
  await run(waybill, 'tar', '--extract', '--strip-components=1', '--file', await sharedTarball())

  const own = JSON.parse(await readFile(join(project, 'package.json'), 'utf8')) as Manifest
  const names = Object.keys({ ...manifest.dependencies, ...own.dependencies, ...own.devDependencies })
  for (const name of [...names, '@opentelemetry/api'].filter((each) => !['waybill', '@nestjs/cli'].includes(each))) {
    const forNest11 = join(ROOT, 'integration-tests/nestjs/node_modules', name)
    const path = join(project, 'node_modules', name)
    await mkdir(dirname(path), { recursive: true })
    await symlink(await realpath(existsSync(forNest11) ? forNest11 : join(ROOT, 'node_modules', name)), path)
  }
  // This is the compilation that `nest build` runs.
  await run(project, tool('tsc'), '--project', 'tsconfig.build.json')
}
