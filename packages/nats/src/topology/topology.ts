import { WaybillError, type Inspection, type Topology } from '@waybill/core/transport'
import { inspectSubject } from './stream-lookup.js'
import type { Client } from '../client/client.js'
import { createDurable, deleteDurable, findDurable, keepingDifference, readingDifference } from './durables.js'
import { Code, hasCode } from '../errors.js'
import type { Settings } from '../options.js'
import { planChannel, planSubscription, type NatsResource, type ShelfResource } from './plan.js'
import { createReaders, deleteReaders, inspectReaders } from './live-durables.js'
import { SHELVES } from '../delays/tiers.js'
import { createStream, deleteStream, inspectStream } from './streams.js'

export function natsTopology(client: Client, settings: Settings): Topology<NatsResource> {
  const { leaseMs, replicas, streamMaxBytes, duplicateWindowMs } = settings
  const given = { serverVersion: client.server.version, leaseMs, replicas, streamMaxBytes, duplicateWindowMs }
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
      else if (plan.kind === 'waiting consumer') await createShelf(client, plan, leaseMs)
    },
    async destroy(plan) {
      if (plan.existing) return
      if (plan.kind === 'stream') await deleteStream(client, plan.name)
      else if (plan.kind === 'consumer') await deleteReaders(client, plan.subscription)
      else if (plan.kind === 'waiting consumer') await deleteDurable(client, plan.durable)
    },
  }
}

async function createShelf(client: Client, { durable }: ShelfResource, leaseMs: number): Promise<void> {
  try {
    await createDurable(client, durable, { ordered: false, leaseMs })
  } catch (cause) {
    if (!hasCode(cause, Code.tooManyConsumers)) throw cause
    const problem = `The stream ${durable.stream} has no room for its ${SHELVES.length} consumers.`
    throw new WaybillError('BROKER_ERROR', `${problem} Raise max_consumers of the stream or the account.`, { cause })
  }
}

async function inspectShelf(client: Client, { durable }: ShelfResource): Promise<Inspection> {
  const info = await findDurable(client, durable)
  if (info === undefined) return { state: 'missing' }
  const difference = keepingDifference(info.config, durable) ?? readingDifference(info.config, false)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}
