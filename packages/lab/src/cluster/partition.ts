/**
 * Cuts one node off from the others with an nftables table of its own. All nodes share one address, so the group of the
 * process that opened a connection tells whose it is. Only connections to the nodes' ports for each other are touched.
 */
import { spawnSync } from 'node:child_process'
import { host } from '../catalog.js'
import type { Instance } from '../instance.js'
import { run } from '../native/run.js'

/** The groups of a cluster's nodes follow this one. Clusters may share them, since every rule also names ports. */
export const baseGid = 64_100

const tableOf = ({ ports }: Instance): string => `ip waybill_lab_${ports.client}`
const nft = (script: string): Promise<string> => run({ file: 'nft', args: [script] })

/** Why this machine cannot partition a cluster, if it cannot. */
export function whyNoPartitions(): string | undefined {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'a packet filter takes Linux and root'
  const { error, status } = spawnSync('nft', ['list', 'tables'])
  if (error) return 'nft is not on PATH'
  return status === 0 ? undefined : 'nft may not read the packet filter'
}

/** Drops every packet between `node` and `others`, on connections that either side has opened or will open. */
export async function isolate(node: Instance, others: readonly Instance[]): Promise<void> {
  const mark = node.ports.client
  const markCalls = (from: readonly Instance[], to: readonly Instance[]): string => {
    const gids = from.map(({ gid }) => gid).join()
    const ports = to.flatMap(({ ports }) => [ports.peer, ports.control]).join()
    return `ip daddr ${host} tcp dport { ${ports} } meta skgid { ${gids} } ct mark set ${mark}`
  }
  // The mark on a connection also catches its replies. They are dropped on arrival, so that the sender gets no error.
  await nft(`table ${tableOf(node)} {
    chain leaving {
      type filter hook output priority 0
      ${markCalls([node], others)}
      ${markCalls(others, [node])}
    }
    chain arriving {
      type filter hook input priority 0
      ip daddr ${host} ct mark ${mark} counter drop
    }
  }`)
}

/** How many packets the isolation of `node` has dropped. */
export async function droppedPackets(node: Instance): Promise<number> {
  return Number(/counter packets (\d+)/.exec(await nft(`list table ${tableOf(node)}`))?.[1])
}

/** Ends the isolation of `node`, if there is one. */
export async function rejoin(node: Instance): Promise<void> {
  // Deleting a missing table is an error, and adding one that exists is not.
  await nft(`add table ${tableOf(node)}; delete table ${tableOf(node)}`)
}
