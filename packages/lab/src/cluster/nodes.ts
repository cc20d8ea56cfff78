import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { versions } from '../catalog.js'
import { stateDirectory } from '../directories.js'
import { createDisk, dataDirectoryOf } from '../disk.js'
import { createInstance, type Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { chooseLauncher, launcherOf } from '../launchers.js'
import { discard, untilReady } from '../lifecycle.js'
import { startWatchdog } from '../watchdog.js'
import type { Nodes } from './inspector.js'
import { baseGid, whyNoPartitions } from './partition.js'
import type { ClusterKind } from './settings.js'

/** What nodes need from their start for some faults. Both take Linux and root. */
export interface NodeOptions {
  /** Gives each node a disk of its own, for `cutLeaderPower`. Default: no. */
  disks?: boolean
  /** Runs each node under a group of its own, for `isolateLeader`. Default: no. */
  partitions?: boolean
}

/** The processes of one cluster. */
export interface Launched {
  readonly nodes: Nodes
  /** Ends them and removes their data. */
  readonly stop: () => Promise<void>
}

/** Starts three nodes that know of each other, and resolves when each answers. A failure leaves nothing behind. */
export async function launchNodes(kind: ClusterKind, progress: Progress, options: NodeOptions): Promise<Launched> {
  const reason = options.partitions ? whyNoPartitions() : undefined
  if (reason !== undefined) throw new Error(`The lab cannot partition a cluster: ${reason}.`)
  const stem = join(await stateDirectory(), `${kind}-cluster-${randomBytes(4).toString('hex')}`)
  const launcher = await chooseLauncher()
  const start = (instance: Instance): Promise<void> => launcherOf(instance).start(instance, progress)
  const watchdogs = new Map<string, () => void>()

  function record(suffix: string, own: Pick<Instance, 'dataDirectory' | 'gid'> = {}): Promise<Instance> {
    const directory = `${stem}-${suffix}`
    watchdogs.set(directory, startWatchdog(directory))
    return createInstance({ kind, directory, version: versions[kind], launcher, ...own })
  }

  async function recordNode(number: number): Promise<Instance> {
    const node = await record(String(number), {
      dataDirectory: options.disks ? dataDirectoryOf({ directory: `${stem}-${number}` }) : undefined,
      gid: options.partitions ? baseGid + number : undefined,
    })
    if (options.disks) await createDisk(node)
    return node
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
    const nodes: Nodes = [await recordNode(1), await recordNode(2), await recordNode(3)]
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
