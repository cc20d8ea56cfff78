import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'

/**
 * Removes the container of this name when this process ends, even by SIGKILL, which no exit hook would see.
 * Testcontainers' own reaper does the same, but many CI systems and rootless engines have to turn it off.
 *
 * @returns A function that cancels the watchdog.
 */
export function startWatchdog(name: string): () => void {
  const extension = import.meta.url.endsWith('.ts') ? '.ts' : '.js'
  const program = fileURLToPath(new URL(`watchdog-process${extension}`, import.meta.url))
  const args = [...(extension === '.ts' ? ['--import', 'tsx'] : []), program, name]
  // A session of its own keeps Ctrl-C, and a kill of this process's group, away from the watchdog.
  const child = spawn(process.execPath, args, {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  })
  child.unref()
  return () => void child.kill('SIGKILL')
}
