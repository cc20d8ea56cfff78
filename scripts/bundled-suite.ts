import type * as Conformance from '@waybill/conformance'
import { rmSync } from 'node:fs'
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from 'tsdown'
import { pathOf } from './committed.js'

interface BundledSuite {
  readonly conformance: typeof Conformance
  /** The URL of the bundled adapter, if one was given. */
  readonly adapter: string | undefined
  /** Deletes the bundle. */
  readonly remove: () => void
}

/**
 * Bundles the suite, with the module at `adapter` if there is one, and loads it. A worker process takes a quarter of
 * the CPU time to start from a bundle that it takes through tsx, and cases with faults start many.
 */
export async function bundleSuite(adapter?: URL): Promise<BundledSuite> {
  // Under node_modules, the bundle finds the brokers' clients.
  const cache = pathOf('node_modules/.cache')
  await mkdir(cache, { recursive: true })
  const outDir = await mkdtemp(join(cache, 'waybill-suite-'))
  const entry = {
    conformance: 'packages/conformance/src/index.ts',
    '*': 'packages/conformance/src/*-process.ts',
    ...(adapter && { adapter: fileURLToPath(adapter) }),
  }
  await build({ config: false, cwd: pathOf(''), entry, outDir, fixedExtension: false, dts: false, logLevel: 'error' })
  await writeFile(join(outDir, 'package.json'), '{ "type": "module" }\n')
  const urlOf = (name: string): string => pathToFileURL(join(outDir, `${name}.js`)).href
  return {
    conformance: (await import(urlOf('conformance'))) as typeof Conformance,
    adapter: adapter && urlOf('adapter'),
    remove: () => rmSync(outDir, { recursive: true, force: true }),
  }
}
