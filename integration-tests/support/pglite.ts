import { PGlite } from '@electric-sql/pglite'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { oncePerRun } from './builds.js'

/** An empty PGlite. It loads a copy of one data directory, since creating that takes most of a start. */
export async function emptyPGlite(): Promise<PGlite> {
  const folder = await oncePerRun('pglite', async (folder) => {
    const first = await PGlite.create()
    await writeFile(join(folder, 'data.tar'), (await first.dumpDataDir('none')).stream())
    await first.close()
  })
  return PGlite.create({ loadDataDir: new Blob([await readFile(join(folder, 'data.tar'))]) })
}
