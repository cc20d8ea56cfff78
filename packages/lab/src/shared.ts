import { join } from 'node:path'
import { pinnedVersions, serverNames, urlOf, versions, type ServerName } from './catalog.js'
import { stateDirectory } from './directories.js'
import { listInstances, readInstance, type Instance } from './instance.js'
import type { Progress } from './launcher.js'
import { discard, launch, untilReady } from './lifecycle.js'
import { withLock } from './lock.js'

/** The result of {@link up}. Each name asked for is in either `urls` or `missing`. */
export interface Lab {
  urls: Partial<Record<ServerName, string>>
  /** The version of each server in `urls`. */
  versions: Partial<Record<ServerName, string>>
  /** Why a server could not be installed or started, and how to get it. */
  missing: Partial<Record<ServerName, string>>
}

/** Options of {@link up}. */
export interface UpOptions {
  /** Told about installs and starts. Default: nobody is. */
  progress?: Progress
}

/**
 * Starts the shared servers (default: all) in parallel, unless they already run. They outlive this process.
 * Any number of processes may call it at once.
 */
export async function up(names: readonly ServerName[] = serverNames, options: UpOptions = {}): Promise<Lab> {
  const { progress = () => undefined } = options
  const unique = [...new Set(names)]
  const results = await Promise.all(unique.map((name) => ensureRunning(name, progress).catch(reasonOf)))
  const lab: Lab = { urls: {}, versions: {}, missing: {} }
  unique.forEach((name, index) => {
    const result = results[index]
    if (typeof result === 'object') {
      lab.urls[name] = urlOf(name, result.ports.client)
      lab.versions[name] = result.version
    } else {
      lab.missing[name] = result
    }
  })
  return lab
}

/** Ends every server of this state directory, private ones included, and removes their data. */
export async function down(): Promise<void> {
  const instances = await listInstances()
  const results = await Promise.allSettled(
    instances.map(({ directory }) => withLock(directory, () => discard(directory))),
  )
  const reasons = results.flatMap((result) => (result.status === 'rejected' ? [reasonOf(result.reason)] : []))
  if (reasons.length > 0) throw new Error(`Some servers could not be ended:\n${reasons.join('\n')}`)
}

async function ensureRunning(kind: ServerName, progress: Progress): Promise<Instance> {
  // Each version has a directory of its own, so that it neither stands in for another nor ends one that is in use.
  const version = versions[kind]
  const directory = join(await stateDirectory(), version === pinnedVersions[kind] ? kind : `${kind}-${version}`)
  return withLock(directory, async () => {
    const recorded = await readInstance(directory)
    if (recorded?.version === version && (await isUsable(recorded))) return recorded
    await discard(directory)
    const began = performance.now()
    const instance = await launch({ kind, directory }, progress)
    const seconds = ((performance.now() - began) / 1000).toFixed(1)
    progress(`${kind} ${instance.version} is ready after ${seconds} s (${instance.launcher})`)
    return instance
  })
}

function isUsable(instance: Instance): Promise<boolean> {
  return untilReady(instance).then(
    () => true,
    () => false,
  )
}

function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
