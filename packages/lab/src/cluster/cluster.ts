import { setTimeout as sleep } from 'node:timers/promises'
import { host, urlOf, versions } from '../catalog.js'
import { dropUnsynced, syncDisk } from '../disk.js'
import type { Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import { launcherOf } from '../launchers.js'
import { untilReady } from '../lifecycle.js'
import type { Inspector, Replicated } from './inspector.js'
import { kafkaInspector } from './kafka.js'
import { natsInspector } from './nats.js'
import { launchNodes, type NodeOptions } from './nodes.js'
import { droppedPackets, isolate, rejoin } from './partition.js'
import { rabbitmqInspector } from './rabbitmq.js'
import { clusterSize, nodeName, type ClusterKind } from './settings.js'

/** Options of {@link startCluster}. */
export interface ClusterOptions extends NodeOptions {
  /** Told about installs. Default: nobody is. */
  progress?: Progress
}

/** A private cluster of three nodes. */
export interface Cluster {
  /** Names all three nodes. */
  readonly url: string
  readonly version: string
  /** The partitions, queues or streams whose names hold `namespace`, as the running nodes describe them. */
  resources(namespace: string): Promise<Replicated[]>
  /**
   * Sends SIGKILL to the node that leads the most live resources of `namespace`, once all their copies are in sync.
   * Rejects if there is none, if any resource of the namespace has fewer than three replicas, or if a node is down.
   */
  killLeader(namespace: string): Promise<void>
  /** Writes back all that the nodes have written. Needs the option `disks`. */
  syncDisks(): Promise<void>
  /** As `killLeader`, and drops what had not reached that node's disk. Needs the option `disks`. */
  cutLeaderPower(namespace: string): Promise<void>
  /**
   * Cuts the node that `killLeader` would kill off from the other two, and resolves once a packet has been dropped.
   * Clients still reach all three. Needs the option `partitions`.
   */
  isolateLeader(namespace: string): Promise<void>
  /** Ends the partition, and resolves when every copy is in sync. */
  heal(): Promise<void>
  /** Starts the killed node on its data, and resolves when it has rejoined and its copies are in sync. */
  revive(): Promise<void>
  /** Ends the nodes and removes their data. May be called twice. */
  stop(): Promise<void>
}

const inspectors: Record<ClusterKind, Inspector> = {
  kafka: kafkaInspector,
  rabbitmq: rabbitmqInspector,
  nats: natsInspector,
}

const waitTimeoutMs = 120_000

/** Starts a private cluster, which ends with this process at the latest. */
export async function startCluster(kind: ClusterKind, options: ClusterOptions = {}): Promise<Cluster> {
  const { progress = () => undefined } = options
  if (!Object.hasOwn(inspectors, kind))
    throw new Error(`The lab has clusters of kafka, rabbitmq and nats, not ${kind}.`)
  const inspector = inspectors[kind]
  const { nodes, stop } = await launchNodes(kind, progress, options)
  const launcher = launcherOf(nodes[0])
  let killed: Instance | undefined
  let isolated: Instance | undefined
  let stopped = false

  async function resources(namespace: string): Promise<Replicated[]> {
    const [first, ...rest] = nodes.filter((node) => node !== killed && node !== isolated)
    if (stopped || !first) throw new Error(`This ${kind} cluster was stopped, and its data is gone.`)
    return (await inspector.resources([first, ...rest])).filter(({ name }) => name.includes(namespace))
  }

  async function until(goal: string, check: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + waitTimeoutMs
    for (;;) {
      let cause: unknown
      try {
        if (await check()) return
      } catch (error) {
        cause = error
      }
      if (stopped || Date.now() > deadline) throw new Error(`The ${kind} cluster did not ${goal}.`, { cause })
      await sleep(250)
    }
  }

  async function leaderOf(namespace: string): Promise<Instance> {
    if (killed) throw new Error(`A node of this ${kind} cluster is down. Call revive() before killing another.`)
    if (isolated) throw new Error(`A node of this ${kind} cluster is cut off. Call heal() first.`)
    let found = await resources(namespace)
    const underReplicated = found.find(({ replicas }) => replicas < clusterSize)
    if (underReplicated)
      throw new Error(`${underReplicated.name} is on ${underReplicated.replicas} of the ${clusterSize} ${kind} nodes.`)
    if (!found.every(isInSync)) {
      await until(`bring "${namespace}" in sync`, async () => (found = await resources(namespace)).every(isInSync))
    }
    const led = ({ ports }: Instance): number =>
      found.filter(({ live, leader }) => live && leader === nodeName(kind, ports)).length
    const leader = nodes.reduce((most, node) => (led(node) > led(most) ? node : most))
    if (led(leader) === 0) throw new Error(`No ${kind} node leads a live resource of "${namespace}".`)
    return leader
  }

  function untilWhole(): Promise<void> {
    return until('take its node back', async () => {
      return (await inspector.isFormed(nodes)) && (await resources('')).every(isInSync)
    })
  }

  function requireOption(name: keyof NodeOptions): void {
    if (!options[name]) throw new Error(`This ${kind} cluster was started without the option "${name}".`)
  }

  await until('form', () => inspector.isFormed(nodes)).catch(async (error: unknown) => {
    await stop()
    throw error
  })

  return {
    url: [urlOf(kind, nodes[0].ports.client), ...nodes.slice(1).map(({ ports }) => `${host}:${ports.client}`)].join(),
    version: versions[kind],
    resources,
    async killLeader(namespace) {
      killed = await leaderOf(namespace)
      await launcher.kill(killed)
    },
    async syncDisks() {
      requireOption('disks')
      await Promise.all(nodes.map(syncDisk))
    },
    async cutLeaderPower(namespace) {
      requireOption('disks')
      killed = await leaderOf(namespace)
      await launcher.kill(killed)
      await dropUnsynced(killed)
    },
    async isolateLeader(namespace) {
      requireOption('partitions')
      const leader = await leaderOf(namespace)
      await isolate(
        leader,
        nodes.filter((node) => node !== leader),
      )
      isolated = leader
      await until('send a packet into the partition', async () => (await droppedPackets(leader)) > 0)
    },
    async heal() {
      if (stopped || !isolated) throw new Error(`This ${kind} cluster has no partition to heal.`)
      await rejoin(isolated)
      isolated = undefined
      await untilWhole()
    },
    async revive() {
      if (stopped || !killed) throw new Error(`This ${kind} cluster has no killed node to revive.`)
      await launcher.kill(killed)
      await launcher.start(killed, progress)
      await untilReady(killed)
      killed = undefined
      await untilWhole()
    },
    stop() {
      stopped = true
      return stop()
    },
  }
}

function isInSync({ leader, replicas, current }: Replicated): boolean {
  return leader !== undefined && current === replicas
}
