import { logOnce, WaybillError, type Inspection, type Topology } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { DELAY_TIERS } from '../delays/tiers.js'
import { Code, hasCode } from '../errors.js'
import type { Settings } from '../options.js'
import { createDurable, deleteDurable, findDurable, positionDifference, deliveryDifference } from './durables.js'
import { existingSource } from './existing.js'
import { inspectSubject } from './existing-streams.js'
import { createLiveDurables, deleteLiveDurables, inspectLiveDurables } from './live-durables.js'
import { planChannel, planSubscription, type NatsResource, type SubjectResource, type TierResource } from './plan.js'
import { createStream, deleteStream, inspectStream } from './streams.js'

export function natsTopology(client: Client, settings: Settings): Topology<NatsResource> {
  const { leaseMs, replicas, streamMaxBytes, duplicateWindowMs } = settings
  const context = { serverVersion: client.server.version, leaseMs, replicas, streamMaxBytes, duplicateWindowMs }
  const log = logOnce(client.context.logger)
  async function inspectExisting(plan: SubjectResource): Promise<Inspection> {
    const inspection = await inspectSubject(client, plan)
    for (const warning of inspection.state === 'present' ? (inspection.warnings ?? []) : []) {
      log('warn', plan.name, `The NATS stream for the subject ${plan.name} ${warning}`)
    }
    return inspection
  }
  return {
    planChannel: (channel) => planChannel(channel, context),
    planSubscription: (subscription) => planSubscription(subscription, context),
    existingSource,
    inspect(plan) {
      if (plan.kind === 'stream') return inspectStream(client, plan)
      if (plan.kind === 'consumer') return inspectLiveDurables(client, plan)
      return plan.kind === 'waiting consumer' ? inspectTierDurable(client, plan) : inspectExisting(plan)
    },
    async apply(plan) {
      if (plan.existing) return
      if (plan.kind === 'stream') await createStream(client, plan)
      else if (plan.kind === 'consumer') await createLiveDurables(client, plan.subscription, leaseMs)
      else if (plan.kind === 'waiting consumer') await createTierDurable(client, plan, leaseMs)
    },
    async destroy(plan) {
      if (plan.existing) return
      if (plan.kind === 'stream') await deleteStream(client, plan.name)
      else if (plan.kind === 'consumer') await deleteLiveDurables(client, plan.subscription)
      else if (plan.kind === 'waiting consumer') await deleteDurable(client, plan.durable)
    },
  }
}

async function createTierDurable(client: Client, { durable }: TierResource, leaseMs: number): Promise<void> {
  try {
    await createDurable(client, durable, { ordered: false, leaseMs })
  } catch (cause) {
    if (!hasCode(cause, Code.tooManyConsumers)) throw cause
    const problem = `The stream ${durable.stream} has no room for its ${DELAY_TIERS.length} consumers.`
    throw new WaybillError('BROKER_ERROR', `${problem} Raise max_consumers of the stream or the account.`, { cause })
  }
}

async function inspectTierDurable(client: Client, { durable }: TierResource): Promise<Inspection> {
  const info = await findDurable(client, durable)
  if (info === undefined) return { state: 'missing' }
  const difference = positionDifference(info.config, durable) ?? deliveryDifference(info.config, false)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}
