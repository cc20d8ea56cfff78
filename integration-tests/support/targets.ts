import type { DisposableBroker, Target } from '@waybill/conformance'
import { startCluster, startServer, type Server } from '@waybill/lab'
import { setTimeout as sleep } from 'node:timers/promises'

export type BrokerName = 'kafka' | 'rabbitmq' | 'nats' | 'sqs'

/** The conformance target for the shared lab server at `url`. The brokers and clusters that cases kill are private ones. */
export function labTarget(name: BrokerName, url: string, postgresUrl?: string): Target {
  return {
    url,
    postgresUrl,
    leaseMs: 3000,
    startBroker: () => startBroker(name),
    ...(name !== 'sqs' && { startCluster: () => startCluster(name) }),
  }
}

async function startBroker(name: BrokerName): Promise<DisposableBroker> {
  const server = await startServer(name)
  return {
    url: server.url,
    kill: () => server.kill(),
    restart: () => server.restart(),
    stop: () => server.stop(),
    ...(name === 'rabbitmq' && { setResourceAlarm: (raised: boolean) => setMemoryAlarm(server, raised) }),
  }
}

/** The node raises and clears its alarm some time after the watermark has moved. */
async function setMemoryAlarm(rabbit: Server, raised: boolean): Promise<void> {
  await rabbit.admin('set_vm_memory_high_watermark', raised ? '0' : '0.6')
  const deadline = Date.now() + 60_000
  while ((await rabbit.admin('eval', 'rabbit_alarm:get_alarms().')).includes('resource_limit,memory') !== raised) {
    if (Date.now() > deadline) throw new Error(`RabbitMQ did not ${raised ? 'raise' : 'clear'} its memory alarm.`)
    await sleep(100)
  }
}
