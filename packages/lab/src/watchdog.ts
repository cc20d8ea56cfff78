import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'

/**
 * Removes the server in `directory` when this process ends, even by SIGKILL, which no exit hook would see.
 * A shell reads a pipe from this process. A line makes the shell exit; the end of the pipe makes it remove the server.
 *
 * @returns A function that cancels the watchdog.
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
  // Cancelling a watchdog that has already exited is no error.
  shell.stdin.on('error', () => undefined)
  return () => void shell.stdin.end('\n')
}
