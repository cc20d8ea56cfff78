import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { BENCHMARKS, BUILDS, ROOT } from './paths.js'

/** A folder with the trials' program in plain JavaScript, and with Waybill installed beside it as a user has it. */
export interface Build {
  readonly folder: string
  readonly program: string
  readonly bundle: string
}

function buildNamed(name: string): Build {
  const folder = join(BUILDS, name)
  return { folder, program: join(folder, 'program/trial/main.js'), bundle: join(folder, 'node_modules/waybill/dist') }
}

export function existingBuild(name: string): Build {
  const build = buildNamed(name)
  if (!existsSync(build.program)) throw new Error(`There is no build "${name}" to reuse.`)
  return build
}

/** A build with the last release in place of the present Waybill. */
export async function releaseBuild(name: string): Promise<Build> {
  const { buildRelease, RELEASES } = await import('../../../integration-tests/upgrade/releases.js')
  const release = RELEASES.at(-1)
  if (release === undefined) throw new Error('There is no release to compare with.')
  return newBuild(name, join(await buildRelease(release), 'dist'))
}

/** Bundles Waybill from its sources, unless `bundled` names a folder that holds a bundle. */
export async function newBuild(name: string, bundled: string | undefined): Promise<Build> {
  const build = buildNamed(name)
  await rm(build.folder, { recursive: true, force: true })
  await mkdir(build.bundle, { recursive: true })
  await writeFile(join(build.bundle, '../package.json'), await readFile(join(ROOT, 'package.json')))
  if (bundled === undefined) await (await import('../../../scripts/bundle.js')).bundle(build.bundle)
  else await cp(bundled, build.bundle, { recursive: true })

  const tsdown = await import('tsdown')
  await tsdown.build({
    config: false,
    cwd: BENCHMARKS,
    entry: ['src/trial/main.ts', 'src/trial/app.ts'],
    root: 'src',
    outDir: join(build.folder, 'program'),
    unbundle: true,
    deps: { neverBundle: [/^[^./]/] },
    tsconfig: false,
    fixedExtension: false,
    dts: false,
    logLevel: 'warn',
  })
  return build
}
