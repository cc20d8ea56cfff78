import { readFileSync } from 'node:fs'

const ROOT = new URL(import.meta.url.endsWith('.ts') ? '../../../' : '../', import.meta.url)

/** A file that ships with the package, whether this runs from source or from the bundle. */
export function readPackageFile(path: string): string {
  return readFileSync(new URL(path, ROOT), 'utf8')
}
