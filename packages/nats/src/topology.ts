import type { Inspection, Topology } from '@waybill/core/transport'
import { inspectSubject } from './captures.js'
import type { Client } from './client.js'
import { createDurable, deleteDurable, findDurable, keepingDifference, readingDifference } from './durables.js'
import type { Settings } from './options.js'
import { planChannel, planSubscription, type NatsResource, type ShelfResource } from './plan.js'
import { createReaders, deleteReaders, inspectReaders } from './readers.js'
import { createStream, deleteStream, inspectStream } from './streams.js'

export function natsTopology(client: Client, { replicas, leaseMs }: Settings): Topology<NatsResource> {
  const given = { serverVersion: client.serverVersion, leaseMs, replicas }
  return {
    planChannel: (channel) => planChannel(channel, given),
    planSubscription: (subscription) => planSubscription(subscription, given),
    inspect(plan) {
      if (plan.kind === 'stream') return inspectStream(client, plan)
      if (plan.kind === 'consumer') return inspectReaders(client, plan)
      return plan.kind === 'waiting consumer' ? inspectShelf(client, plan) : inspectSubject(client, plan)
    },
    async apply(plan) {
      if (plan.existing) return
      if (plan.kind === 'stream') await createStream(client, plan)
      else if (plan.kind === 'consumer') await createReaders(client, plan.subscription, leaseMs)
      else if (plan.kind === 'waiting consumer') await createDurable(client, plan.durable, { ordered: false, leaseMs })
    },
    async destroy(plan) {
      if (plan.existing) return
      if (plan.kind === 'stream') await deleteStream(client, plan.name)
      else if (plan.kind === 'consumer') await deleteReaders(client, plan.subscription)
      else if (plan.kind === 'waiting consumer') await deleteDurable(client, plan.durable)
    },
  }
}

async function inspectShelf(client: Client, { durable }: ShelfResource): Promise<Inspection> {
  const info = await findDurable(client, durable)
  if (info === undefined) return { state: 'missing' }
  const difference = keepingDifference(info.config, durable) ?? readingDifference(info.config, false)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}
