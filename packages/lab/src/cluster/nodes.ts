import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { versions } from '../catalog.js'
import { stateDirectory } from '../directories.js'
import { createInstance, type Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { chooseLauncher, launcherOf } from '../launchers.js'
import { discard, untilReady } from '../lifecycle.js'
import { startWatchdog } from '../watchdog.js'
import type { Nodes } from './inspector.js'
import type { ClusterKind } from './settings.js'

/** The processes of one cluster. */
export interface Launched {
  readonly nodes: Nodes
  /** Ends them and removes their data. */
  readonly stop: () => Promise<void>
}

/** Starts three nodes that know of each other, and resolves when each answers. A failure leaves nothing behind. */
export async function launchNodes(kind: ClusterKind, progress: Progress): Promise<Launched> {
  const stem = join(await stateDirectory(), `${kind}-cluster-${randomBytes(4).toString('hex')}`)
  const launcher = await chooseLauncher()
  const start = (instance: Instance): Promise<void> => launcherOf(instance).start(instance, progress)
  const watchdogs = new Map<string, () => void>()

  function record(suffix: string): Promise<Instance> {
    const directory = `${stem}-${suffix}`
    watchdogs.set(directory, startWatchdog(directory))
    return createInstance({ kind, directory, version: versions[kind], launcher })
  }

  async function stop(): Promise<void> {
    await all(
      [...watchdogs].map(async ([directory, cancelWatchdog]) => {
        await discard(directory)
        cancelWatchdog()
        watchdogs.delete(directory)
      }),
    )
  }

  try {
    const nodes: Nodes = [await record('1'), await record('2'), await record('3')]
    // Erlang nodes on one host find each other through one port mapper, which must outlive a killed node.
    const portMapper = kind === 'rabbitmq' ? await record('epmd') : undefined
    const cluster = {
      id: randomBytes(16).toString('base64url'),
      nodes: nodes.map(({ ports }) => ports),
      portMapper: portMapper?.ports.control,
    }
    for (const node of nodes) node.cluster = cluster
    if (portMapper) await start({ ...portMapper, cluster })
    await all(nodes.map(start))
    await Promise.all(nodes.map(untilReady))
    return { nodes, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

/** As `Promise.all`, but it rejects only when all have settled, so that no node starts after its cluster was removed. */
async function all(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work)
  await Promise.all(work)
}
