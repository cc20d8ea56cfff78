import { extname } from 'node:path'
import { fileURLToPath } from 'node:url'

/**
 * Node's arguments to run one of the suite's own programs, from source or from the bundle. A program reads its part
 * as JSON from `WAYBILL_PART`: on the command line, a URL's password would show in the list of processes.
 */
export function nodeArguments(program: 'idle-process' | 'actor-process'): string[] {
  const extension = extname(import.meta.url)
  const path = fileURLToPath(new URL(program + extension, import.meta.url))
  return extension === '.ts' ? ['--import', 'tsx', path] : [path]
}
