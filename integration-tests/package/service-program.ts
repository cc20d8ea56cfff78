import { freePort } from '@waybill/lab'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { env } from '../support/commands.js'

export type Program = 'api' | 'orders' | 'payments' | 'warehouse'

/** One running program of the example service. */
export interface ServiceProcess {
  readonly url: string
  /** Sends SIGTERM, and resolves with the exit code, or with the signal if that ended it. */
  terminate(): Promise<number | string>
}

/** Resolves when the program listens. Aborting `signal` kills it. */
export async function startProgram(
  project: string,
  program: Program,
  variables: Record<string, string>,
  signal: AbortSignal,
): Promise<ServiceProcess> {
  const port = await freePort()
  const child = spawn(process.execPath, ['--import', 'tsx', program === 'api' ? 'src/api.ts' : 'src/worker.ts'], {
    cwd: project,
    env: {
      ...env,
      HOST: undefined,
      SERVICE: program === 'api' ? undefined : program,
      ...variables,
      PORT: String(port),
    },
  })
  signal.addEventListener('abort', () => child.kill('SIGKILL'))
  let errors = ''
  child.stderr.on('data', (chunk) => (errors += String(chunk)))
  const exited = once(child, 'close').then(([code, by]) => (code ?? by) as number | string)
  const listening = await Promise.race([once(child.stdout, 'data').then(() => true), exited.then(() => false)])
  if (!listening) throw new Error(`The ${program} ended before it listened:\n${errors}`)
  return { url: `http://127.0.0.1:${port}`, terminate: () => (child.kill('SIGTERM'), exited) }
}
