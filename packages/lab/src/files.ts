import { readFile, rename, writeFile } from 'node:fs/promises'
import type { ZodType } from 'zod'

/** Reads a JSON file. One that is absent, or that a power cut left unreadable, gives `undefined`. */
export async function readJson<T>(path: string, schema: ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(path, 'utf8')))
  } catch {
    return undefined
  }
}

/** Writes a JSON file so that no reader sees half of it. */
export async function writeJson(path: string, value: unknown): Promise<void> {
  await writeFile(`${path}.new`, JSON.stringify(value))
  await rename(`${path}.new`, path)
}
