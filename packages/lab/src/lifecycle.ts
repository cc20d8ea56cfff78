import { rm } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { versions } from './catalog.js'
import { tail } from './files.js'
import { createInstance, readInstance, type Instance } from './instance.js'
import type { Progress } from './launcher.js'
import { chooseLauncher, launcherOf } from './launchers.js'
import { isReady } from './ready.js'

const startTimeoutMs = 120_000

/** Records and starts a new server, and resolves when it is ready. A failure leaves nothing behind. */
export async function launch(
  wanted: Pick<Instance, 'kind' | 'directory' | 'upstreamPort' | 'configuration'>,
  progress: Progress,
): Promise<Instance> {
  // A container could not reach a PostgreSQL that listens on the host's loopback address, nor the files that a
  // configuration names.
  const launcher = wanted.kind === 'pgbouncer' || wanted.configuration !== undefined ? 'native' : await chooseLauncher()
  const instance = await createInstance({ ...wanted, version: versions[wanted.kind], launcher })
  try {
    await (await launcherOf(instance)).start(instance, progress)
    await untilReady(instance)
    return instance
  } catch (error) {
    await discard(instance.directory)
    throw error
  }
}

/** Resolves when the server answers. Rejects, with the end of its log, if it exits or takes two minutes. */
export async function untilReady(instance: Instance): Promise<void> {
  const launcher = await launcherOf(instance)
  const deadline = Date.now() + startTimeoutMs
  while (await launcher.isRunning(instance)) {
    if (await isReady(instance.kind, instance.ports.client)) return
    if (Date.now() > deadline) throw await failure(`did not answer within ${startTimeoutMs / 1000} s`)
    await sleep(150)
  }
  throw await failure('exited')

  async function failure(what: string): Promise<Error> {
    return new Error(`${instance.kind} ${what}. Its log ends:\n${tail(await launcher.logs(instance))}`)
  }
}

/** Ends the server recorded in `directory` and removes its data. Leaves a directory without a record alone. */
export async function discard(directory: string): Promise<void> {
  const instance = await readInstance(directory)
  if (!instance) return
  await (await launcherOf(instance)).remove(instance)
  await rm(directory, { recursive: true, force: true, maxRetries: 3 })
}
