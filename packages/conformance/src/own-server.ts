import type { Probe } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from './case.js'
import type { CaseContext, Environment } from './context.js'
import type { BrokerOnDisk, ClusterOnDisks, PartitionableCluster, Target } from './target.js'

type Starter = () => Promise<Partial<Pick<Environment, 'broker' | 'cluster'>>>

/** What starts the server that a case has to itself, if it has one. A text says why the target cannot. */
export function starterOf({ fault, needs }: Case, target: Target, { emulator }: Probe): Starter | string {
  if (needs !== undefined && emulator) return "an emulator shows nothing about the service's disks and nodes"
  const { whyNo = {} } = target
  if (fault === 'broker' && needs !== undefined) {
    if (!target.startBrokerOnDisk) return whyNo.disks ?? 'there is no broker on a disk of its own'
    return async () => ({ broker: await target.startBrokerOnDisk?.(needs === 'disk' ? 'default' : 'safest') })
  }
  if (fault === 'broker') {
    if (!target.startBroker) return 'there is no broker that may be killed'
    return async () => ({ broker: await target.startBroker?.() })
  }
  if (fault !== 'cluster') return () => Promise.resolve({})
  const [name, reason] =
    needs === undefined
      ? (['startCluster', 'there is no cluster that may be killed'] as const)
      : needs === 'partitions'
        ? (['startPartitionableCluster', whyNo.partitions ?? 'there is no cluster that may be partitioned'] as const)
        : (['startClusterOnDisks', whyNo.disks ?? 'there is no cluster on disks of its own'] as const)
  return target[name] ? async () => ({ cluster: await target[name]?.() }) : reason
}

export function brokerOnDisk({ environment: { broker } }: CaseContext): BrokerOnDisk {
  assert.ok(broker && 'disk' in broker, 'The case has no broker on a disk of its own')
  return broker as BrokerOnDisk
}

export function clusterOnDisks({ environment: { cluster } }: CaseContext): ClusterOnDisks {
  assert.ok(cluster && 'cutLeaderPower' in cluster, 'The case has no cluster on disks of its own')
  return cluster as ClusterOnDisks
}

export function partitionableCluster({ environment: { cluster } }: CaseContext): PartitionableCluster {
  assert.ok(cluster && 'isolateLeader' in cluster, 'The case has no cluster that may be partitioned')
  return cluster as PartitionableCluster
}
