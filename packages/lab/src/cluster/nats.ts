import { z } from 'zod'
import { host } from '../catalog.js'
import type { Instance } from '../instance.js'
import type { Inspector, Replicated } from './inspector.js'
import { nodeName } from './settings.js'

/** A Raft group as one member sees it. `replicas` are the others, and only the leader knows their state. */
const groupSchema = z.object({
  leader: z.string().optional(),
  replicas: z
    .object({ current: z.boolean(), offline: z.boolean().default(false) })
    .array()
    .default([]),
})
const streamSchema = z.object({
  name: z.string(),
  config: z.object({ num_replicas: z.int() }),
  cluster: groupSchema.default({ replicas: [] }),
})
const reportSchema = z.object({
  meta_cluster: groupSchema,
  account_details: z
    .object({ stream_detail: streamSchema.array().default([]) })
    .array()
    .default([]),
})

/** Asks the monitoring endpoints. */
export const natsInspector: Inspector = {
  async isFormed(nodes) {
    const reports = await Promise.all(nodes.map(report))
    await Promise.all(nodes.map((node) => get(node, 'healthz')))
    return reports.some(({ meta_cluster }) => currentIn(meta_cluster) === nodes.length)
  },
  async resources(nodes) {
    const streams = new Map<string, Replicated>()
    for (const node of nodes) {
      const { account_details } = await report(node)
      for (const { name, config, cluster } of account_details.flatMap(({ stream_detail }) => stream_detail)) {
        const leads = cluster.leader === nodeName('nats', node.ports)
        if (streams.has(name) && !leads) continue
        streams.set(name, {
          name,
          live: !/_(dead|wait)$/.test(name),
          leader: leads ? cluster.leader : undefined,
          replicas: config.num_replicas,
          current: leads ? currentIn(cluster) : 0,
        })
      }
    }
    return [...streams.values()]
  },
}

function currentIn({ replicas }: z.infer<typeof groupSchema>): number {
  return 1 + replicas.filter(({ current, offline }) => current && !offline).length
}

async function report(node: Instance): Promise<z.infer<typeof reportSchema>> {
  return reportSchema.parse(await get(node, 'jsz?streams=true&config=true'))
}

async function get({ ports }: Instance, path: string): Promise<unknown> {
  const response = await fetch(`http://${host}:${ports.control}/${path}`, { signal: AbortSignal.timeout(10_000) })
  if (!response.ok) throw new Error(`NATS answered /${path} with ${response.status}: ${await response.text()}`)
  return response.json()
}
