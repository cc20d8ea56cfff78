import { untilServing } from '@waybill/containers/internal'
import { rm } from 'node:fs/promises'
import { host, versions } from './catalog.js'
import { motoRelease } from './chosen-versions.js'
import { rejoin } from './cluster/partition.js'
import { createDisk, unmountDisk } from './disk.js'
import { createInstance, readInstance, type Instance } from './instance.js'
import type { Progress } from './launcher.js'
import { chooseLauncher, launcherOf } from './launchers.js'

/** Records and starts a new server, and resolves when it is ready. A failure leaves nothing behind. */
export async function launch(
  wanted: Pick<Instance, 'kind' | 'directory' | 'upstreamPort' | 'configuration' | 'dataDirectory'>,
  progress: Progress,
): Promise<Instance> {
  const version = versions[wanted.kind]
  // The container of `sqs` is fauxqs's.
  const launcher = motoRelease(version) === undefined ? await chooseLauncher() : 'native'
  const instance = await createInstance({ ...wanted, version, launcher })
  try {
    if (instance.dataDirectory !== undefined) await createDisk(instance)
    await launcherOf(instance).start(instance, progress)
    await untilReady(instance)
    return instance
  } catch (error) {
    await discard(instance.directory)
    throw error
  }
}

/** Resolves when the server answers. Rejects, with the end of its log, if it exits or takes two minutes. */
export async function untilReady(instance: Instance): Promise<void> {
  const launcher = launcherOf(instance)
  const server = { isRunning: () => launcher.isRunning(instance), logs: () => launcher.logs(instance) }
  await untilServing(instance.kind, { host, port: instance.ports.client }, server)
}

/** Ends the server recorded in `directory` and removes its data, disk and packet filter. Leaves a directory without a record alone. */
export async function discard(directory: string): Promise<void> {
  const instance = await readInstance(directory)
  if (!instance) return
  await launcherOf(instance).remove(instance)
  if (instance.gid !== undefined) await rejoin(instance)
  await unmountDisk(instance)
  await rm(directory, { recursive: true, force: true, maxRetries: 3 })
}
