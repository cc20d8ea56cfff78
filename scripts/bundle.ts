import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'tsdown'

/** Builds the bundle, without its types, into a folder of the caller's. `dist` may be in use by another run. */
export async function bundle(outDir: string): Promise<void> {
  await mkdir(outDir, { recursive: true })
  await build({ outDir, configLoader: 'unrun', dts: false, clean: false, logLevel: 'warn' })
  await writeFile(join(outDir, 'package.json'), '{ "type": "module" }\n')
}
