import { withLock } from '@waybill/lab'
import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'

/** Gives `folder` once `fill` has filled it. Of all processes that ask for a folder, only the first calls `fill`. */
export async function filledOnce(folder: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const marker = `${folder}.done`
  if (existsSync(marker)) return folder
  await withLock(folder, async () => {
    if (existsSync(marker)) return
    await rm(folder, { recursive: true, force: true })
    await mkdir(folder)
    await fill(folder)
    await writeFile(marker, '')
  })
  return folder
}
