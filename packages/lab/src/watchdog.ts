import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'

/**
 * Has the server in `directory` discarded when this process ends, even by SIGKILL, which no exit hook would see.
 * A shell waits on a pipe from this process: a line dismisses it, and the end of the pipe sets it off.
 *
 * @returns A function that dismisses the watchdog.
 */
export function startWatchdog(directory: string): () => void {
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href
  const script = fileURLToPath(new URL('watchdog-main.ts', import.meta.url))
  const shell = spawn(
    '/bin/sh',
    ['-c', 'read -r line || exec "$@"', 'waybill-lab-watchdog', process.execPath, '--import', tsx, script, directory],
    { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] },
  )
  shell.unref()
  // A watchdog that has already gone needs no dismissal.
  shell.stdin.on('error', () => undefined)
  return () => void shell.stdin.end('\n')
}
