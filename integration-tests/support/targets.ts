import type { BrokerOnDisk, DisposableBroker, Target } from '@waybill/conformance'
import { setMemoryAlarm } from '@waybill/containers/internal'
import { startCluster, startServer, whyNoDisks, whyNoPartitions, type ClusterKind } from '@waybill/lab'
import assert from 'node:assert/strict'

export type BrokerName = 'kafka' | 'rabbitmq' | 'nats' | 'sqs'

/** With these, a broker syncs each message before it confirms it. RabbitMQ's quorum queues always do. */
const SAFEST: Record<ClusterKind, string | undefined> = {
  kafka: 'log.flush.interval.messages=1',
  rabbitmq: undefined,
  nats: 'jetstream { sync_interval: always }',
}

/** The conformance target for the shared lab server at `url`. The brokers and clusters that cases kill are private ones. */
export function labTarget(name: BrokerName, url: string, postgresUrl?: string): Target {
  return {
    url,
    postgresUrl,
    leaseMs: 3000,
    startBroker: () => startBroker(name),
    ...(name !== 'sqs' && { startCluster: () => startCluster(name), ...machineFaults(name) }),
  }
}

/** The servers that take root, as far as this machine can have them. */
function machineFaults(name: ClusterKind): Partial<Target> {
  const whyNo = { disks: whyNoDisks(), partitions: whyNoPartitions() }
  return {
    whyNo,
    ...(whyNo.disks === undefined && {
      startBrokerOnDisk: (settings) => startBrokerOnDisk(name, settings === 'safest' ? SAFEST[name] : undefined),
      startClusterOnDisks: () => startCluster(name, { disks: true }),
    }),
    ...(whyNo.partitions === undefined && {
      startPartitionableCluster: () => startCluster(name, { partitions: true }),
    }),
  }
}

async function startBrokerOnDisk(name: ClusterKind, configuration: string | undefined): Promise<BrokerOnDisk> {
  const server = await startServer(name, { disk: true, configuration })
  return {
    ...server,
    disk: server.disk ?? assert.fail('The server has no disk'),
    ...(name === 'kafka' && { unsyncedUrl: `${server.url}?topicConfig.flush.messages=` }),
  }
}

async function startBroker(name: BrokerName): Promise<DisposableBroker> {
  const server = await startServer(name)
  return {
    url: server.url,
    kill: () => server.kill(),
    restart: () => server.restart(),
    stop: () => server.stop(),
    ...(name === 'rabbitmq' && {
      setResourceAlarm: (raised: boolean) => setMemoryAlarm((...args) => server.admin(...args), raised),
    }),
  }
}
