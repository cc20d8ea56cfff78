import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import type { Trial } from './trial.js'

export type MemoryKind = 'resident' | 'live'

/** Starts the build's `waybill` command in the trial's namespace. It writes its peak memory to descriptor 3. */
export function startCommand(trial: Trial, args: readonly string[], memory: MemoryKind): ChildProcess {
  const cli = fileURLToPath(new URL('cli.js', import.meta.resolve('waybill')))
  const app = fileURLToPath(new URL('app.js', import.meta.url))
  const flags = memory === 'live' ? ['--expose-gc'] : []
  const child = spawn(process.execPath, [...flags, cli, ...args, '--app', app], {
    env: { ...process.env, BENCH_URL: trial.url, BENCH_NAMESPACE: trial.name },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  trial.defer(() => child.kill('SIGKILL'))
  return child
}

/** As `startCommand`, to its end. Rejects unless it exits with 0. */
export async function runCommand(
  trial: Trial,
  args: readonly string[],
  memory: MemoryKind,
): Promise<{ output: string; peakMb: number }> {
  const child = startCommand(trial, args, memory)
  const read = (descriptor: 1 | 2 | 3): Promise<string> => text(child.stdio[descriptor] as Readable)
  const [output, errors, peak] = await Promise.all([read(1), read(2), read(3), once(child, 'close')])
  if (child.exitCode !== 0) throw new Error(`waybill ${args.join(' ')} failed: ${errors}`)
  return { output, peakMb: Number(peak) }
}
