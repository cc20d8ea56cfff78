import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Progress } from './launcher.js'
import { chooseLauncher } from './launchers.js'
import { installFromConda } from './native/install.js'
import { nativePromtool } from './native/promtool.js'

/** The caller adds its arguments, which must name files by absolute paths under the working or the temporary directory. */
export type Linter = [program: string, ...args: string[]]

const ACTIONLINT_VERSION = '1.7.12'

/** Prometheus's checker of rules. */
export async function promtool(progress: Progress): Promise<Linter> {
  if ((await chooseLauncher()) === 'container') return inContainer('prom/prometheus:v3.5.0', 'promtool')
  return [await nativePromtool(progress)]
}

/** The checker of GitHub's workflows. */
export async function actionlint(progress: Progress): Promise<Linter> {
  if ((await chooseLauncher()) === 'container')
    return inContainer(`rhysd/actionlint:${ACTIONLINT_VERSION}`, 'actionlint')
  return [join(await installFromConda({ name: 'actionlint', version: ACTIONLINT_VERSION }, progress), 'bin/actionlint')]
}

function inContainer(image: string, program: string): Linter {
  const folders = [process.cwd(), tmpdir()].map((folder) => `--volume=${folder}:${folder}`)
  const options = ['--rm', '--network=none', `--user=${process.getuid?.() ?? 0}`, `--entrypoint=${program}`]
  return ['docker', 'run', ...options, ...folders, image]
}
