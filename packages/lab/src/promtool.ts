import { tmpdir } from 'node:os'
import type { Progress } from './launcher.js'
import { chooseLauncher } from './launchers.js'
import { nativePromtool } from './native/promtool.js'

/**
 * The command that runs Prometheus's checker of rules, to which the caller adds its arguments. Those must name files by
 * absolute paths, under the working or the temporary directory.
 */
export async function promtool(progress: Progress): Promise<[program: string, ...args: string[]]> {
  if ((await chooseLauncher()) === 'native') return [await nativePromtool(progress)]
  const folders = [process.cwd(), tmpdir()].map((folder) => `--volume=${folder}:${folder}`)
  const options = ['--rm', '--network=none', `--user=${process.getuid?.() ?? 0}`, '--entrypoint=/bin/promtool']
  return ['docker', 'run', ...options, ...folders, 'prom/prometheus:v3.5.0']
}
