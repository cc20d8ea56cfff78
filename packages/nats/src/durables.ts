import type { Inspection, Resource, Subscription } from '@waybill/core/transport'
import { AckPolicy, DeliverPolicy, type ConsumerConfig, type ConsumerInfo } from 'nats'
import type { Client } from './client.js'
import { Code, tolerating } from './errors.js'
import { NANOS_PER_MS } from './limits.js'
import { deadLetterNames, liveDurables, waitingRoom, type Durable } from './names.js'
import { findStream } from './streams.js'

const UNLIMITED = -1

/** All of a subscription's partitions are one resource, so that they are inspected and created side by side. */
export interface DurablesResource extends Resource {
  readonly kind: 'consumer'
  readonly durables: readonly Durable[]
  readonly ordered: boolean
  /** For an event's group: streams that are created after its durables, and so show that it has had a position. */
  readonly witnesses?: readonly string[]
}

export function liveResource(subscription: Subscription): DurablesResource {
  const { name, channel } = subscription
  const witnesses = [deadLetterNames(subscription).stream, waitingRoom(subscription).stream]
  return {
    kind: 'consumer',
    name,
    role: 'source',
    durables: liveDurables(subscription),
    ordered: channel.ordered,
    witnesses: channel.kind === 'event' ? witnesses : undefined,
  }
}

export function waitingResource(subscription: Subscription): DurablesResource {
  const durable = waitingRoom(subscription)
  return { kind: 'consumer', name: durable.name, role: 'support', durables: [durable], ordered: false }
}

export function findDurable(client: Client, { stream, name }: Durable): Promise<ConsumerInfo | undefined> {
  const info = client.api<ConsumerInfo>(`CONSUMER.INFO.${stream}.${name}`)
  return tolerating(info, Code.consumerNotFound, Code.streamNotFound)
}

export async function inspectDurables(client: Client, plan: DurablesResource): Promise<Inspection> {
  const infos = await Promise.all(plan.durables.map((durable) => findDurable(client, durable)))
  for (const [index, info] of infos.entries()) {
    const difference = info && differenceOf(info.config, plan.durables[index]?.filter, plan.ordered)
    if (difference !== undefined) return { state: 'conflict', difference }
  }
  return { state: infos.includes(undefined) ? 'missing' : 'present' }
}

export async function createDurables(client: Client, plan: DurablesResource, leaseMs: number): Promise<void> {
  const start = await startOf(client, plan)
  const create = async (durable: Durable): Promise<void> => {
    // Before 2.10 a second creation is an update, whatever `action` says.
    if (await findDurable(client, durable)) return
    const config: Partial<ConsumerConfig> = {
      durable_name: durable.name,
      filter_subject: durable.filter,
      deliver_policy: start,
      ack_policy: AckPolicy.Explicit,
      ack_wait: leaseMs * NANOS_PER_MS,
      max_deliver: UNLIMITED,
      max_ack_pending: maxAckPending(plan.ordered),
    }
    const request = { stream_name: durable.stream, config, action: 'create' }
    try {
      await client.api(`CONSUMER.CREATE.${durable.stream}.${durable.name}`, request)
    } catch (error) {
      // Each release words the loss of a race differently.
      if (!(await findDurable(client, durable))) throw error
    }
  }
  await Promise.all(plan.durables.map(create))
}

export async function deleteDurables(client: Client, { durables }: DurablesResource): Promise<void> {
  const deletions = durables.map(({ stream, name }) => client.api(`CONSUMER.DELETE.${stream}.${name}`))
  await Promise.all(deletions.map((deletion) => tolerating(deletion, Code.consumerNotFound, Code.streamNotFound)))
}

/** Only a group that is new skips what its stream already holds. */
async function startOf(client: Client, { witnesses }: DurablesResource): Promise<DeliverPolicy> {
  if (witnesses === undefined) return DeliverPolicy.All
  const streams = await Promise.all(witnesses.map((name) => findStream(client, name)))
  return streams.some((stream) => stream !== undefined) ? DeliverPolicy.All : DeliverPolicy.New
}

/**
 * The server redelivers a dead worker's messages after newer ones, so order needs one at a time. Otherwise each worker
 * limits itself: a limit on the server counts waiting copies too, and would let them hold back the rest.
 */
function maxAckPending(ordered: boolean): number {
  return ordered ? 1 : UNLIMITED
}

function differenceOf(config: ConsumerConfig, filter: string | undefined, ordered: boolean): string | undefined {
  const settings = [
    ['ack_policy', config.ack_policy, AckPolicy.Explicit],
    ['filter_subject', config.filter_subject ?? config.filter_subjects?.join() ?? 'none', filter ?? 'none'],
    ['deliver_subject', (config as { deliver_subject?: string }).deliver_subject ?? 'none', 'none'],
    ['backoff', config.backoff?.join() ?? 'none', 'none'],
    ['headers_only', config.headers_only ?? false, false],
    ['max_deliver', config.max_deliver, UNLIMITED],
    ['max_ack_pending', config.max_ack_pending, maxAckPending(ordered)],
  ] as const
  const [name, found, wanted] = settings.find(([, found, wanted]) => found !== wanted) ?? []
  return name && `has ${name} set to ${String(found)}, not ${String(wanted)}`
}
