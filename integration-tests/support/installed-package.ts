import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { cp, mkdir, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { pathOf } from '../../scripts/committed.js'
import { sharedBundle } from './builds.js'

const REQUIRED_PEERS = Object.keys(manifest.peerDependencies).filter((name) => !(name in manifest.peerDependenciesMeta))

/** The packages that come with Waybill. */
export const ALWAYS_INSTALLED = [...Object.keys(manifest.dependencies), ...REQUIRED_PEERS]

type Printed = Record<'stdout' | 'stderr', string>

/** A process, which resolves when it has ended. `output` is what it has printed so far. */
export type Running = Promise<Printed & { code: number | null }> & { child: ChildProcess; output: Printed }

/** Makes `project` a user's project with a bundle of the present source, and with these clients. */
export async function install(project: string, clients: readonly string[]): Promise<void> {
  const modules = join(project, 'node_modules')
  for (const file of ['package.json', ...manifest.files]) {
    await cp(file === 'dist' ? await sharedBundle() : pathOf(file), join(modules, 'waybill', file), { recursive: true })
  }
  for (const name of [...ALWAYS_INSTALLED, ...clients]) {
    await mkdir(dirname(join(modules, name)), { recursive: true })
    await symlink(pathOf(`node_modules/${name}`), join(modules, name))
  }
}

/** Starts Node. The process is killed at the end of the test, if it still runs. */
export function node(cwd: string, args: readonly string[]): Running {
  const child: ChildProcess = spawn(process.execPath, args, { cwd, env: { ...process.env, NODE_PATH: '' } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text: string) => (output[name] += text))
  }
  const ended = once(child, 'close').then(() => ({ code: child.exitCode, ...output }))
  return Object.assign(ended, { child, output })
}

export function waybill(cwd: string, ...args: string[]): Running {
  return node(cwd, [join('node_modules/waybill', manifest.bin.waybill), ...args])
}
