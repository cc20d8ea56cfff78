import { z } from 'zod'
import type { Instance } from '../instance.js'
import { launcherOf } from '../launchers.js'
import type { Inspector } from './inspector.js'

const statusSchema = z.object({ running_nodes: z.string().array() })

// A column that does not apply to a queue's type is an empty string.
const nodesSchema = z.string().array().catch([])
const queuesSchema = z
  .object({
    name: z.string(),
    exclusive: z.unknown(),
    leader: z.string().catch(''),
    members: nodesSchema,
    online: nodesSchema,
  })
  .array()

/** Asks `rabbitmqctl`. */
export const rabbitmqInspector: Inspector = {
  async isFormed(nodes) {
    return statusSchema.parse(await ask(nodes[0], 'cluster_status')).running_nodes.length === nodes.length
  },
  async resources([node]) {
    const queues = queuesSchema.parse(await ask(node, 'list_queues', ...Object.keys(queuesSchema.element.shape)))
    // An exclusive queue is a lock, which ends with its connection and holds no messages.
    return queues
      .filter(({ exclusive }) => exclusive !== true)
      .map(({ name, leader, members, online }) => ({
        name,
        live: !/\.(dead|wait-\d+)$/.test(name),
        leader: leader || undefined,
        replicas: Math.max(1, members.length),
        current: online.length,
      }))
  },
}

async function ask(node: Instance, ...args: string[]): Promise<unknown> {
  const launcher = launcherOf(node)
  return JSON.parse(await launcher.rabbitmqctl(node, [...args, '--formatter=json', '--timeout=30']))
}
