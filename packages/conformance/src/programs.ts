import { fileURLToPath } from 'node:url'

/**
 * Node's arguments to run one of the suite's own programs, from source or from the bundle. A program reads its
 * configuration as JSON from `WAYBILL_PROCESS_CONFIG`, because a password in an argument would show in the process
 * list.
 */
export function nodeArguments(program: 'cost-process' | 'idle-process' | 'worker-process'): string[] {
  const extension = import.meta.url.endsWith('.ts') ? '.ts' : '.js'
  const path = fileURLToPath(new URL(program + extension, import.meta.url))
  return extension === '.ts' ? ['--import', 'tsx', path] : [path]
}
