import { join } from 'node:path'
import { toolVersions } from '../catalog.js'
import type { Progress } from '../launcher.js'
import { installFromConda } from './install.js'
import { run, which } from './run.js'

/** Java 17 or newer, which Kafka 4 needs. */
export async function java(progress: Progress): Promise<string> {
  const own = await onPath('java', ['--version'], '17')
  return own ?? join(await fromConda('openjdk', 'Java 17 or newer', progress), 'lib/jvm/bin/java')
}

/** Maven, and the environment in which it finds its Java. */
export async function maven(progress: Progress): Promise<{ file: string; env?: NodeJS.ProcessEnv }> {
  const own = await onPath('mvn', ['--batch-mode', '--version'], '3.6.3')
  if (own) return { file: own }
  const prefix = await fromConda('maven', 'Maven', progress)
  return { file: join(prefix, 'bin/mvn'), env: { JAVA_HOME: join(prefix, 'lib/jvm') } }
}

/** Go 1.26 or newer, which the pinned NATS needs. */
export async function go(progress: Progress): Promise<string> {
  const own = await onPath('go', ['version'], '1.26')
  return own ?? join(await fromConda('go', 'Go 1.26 or newer', progress), 'bin/go')
}

/** Node with `node:sqlite` and no flag for it, which fauxqs needs. */
export async function node(progress: Progress): Promise<string> {
  if (isAtLeast(process.versions.node, '22.13')) return process.execPath
  return join(await fromConda('nodejs', 'Node 22.13 or newer', progress), 'bin/node')
}

async function onPath(program: string, args: string[], minimum: string): Promise<string | undefined> {
  const file = which(program)
  if (!file) return undefined
  const version = /\d+(\.\d+)+|\d\d+/.exec(await run({ file, args }).catch(() => ''))?.[0]
  return version && isAtLeast(version, minimum) ? file : undefined
}

function isAtLeast(version: string, minimum: string): boolean {
  return version.localeCompare(minimum, 'en', { numeric: true }) >= 0
}

function fromConda(name: keyof typeof toolVersions, need: string, progress: Progress): Promise<string> {
  return installFromConda({ name, version: toolVersions[name] }, progress, `put ${need} on PATH`)
}
