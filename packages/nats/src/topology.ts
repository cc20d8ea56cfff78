import {
  keepsCopies,
  type Channel,
  type Inspection,
  type Resource,
  type Subscription,
  type Topology,
} from '@waybill/core/transport'
import { inspectSubject, subjectResource, type SubjectResource } from './captures.js'
import type { Client } from './client.js'
import { createDurable, deleteDurable, findDurable, keepingDifference, readingDifference } from './durables.js'
import { checkExisting } from './existing.js'
import { adoptedReader, existingSubject, shelfDurable, type Durable } from './names.js'
import type { Settings } from './options.js'
import {
  createReaders,
  deleteReaders,
  inspectReaders,
  keeperResource,
  readersResource,
  type ReadersResource,
} from './readers.js'
import { SHELVES } from './shelves.js'
import {
  channelStream,
  createStream,
  deadLetterStream,
  deleteStream,
  inspectStream,
  waitingStream,
  type StreamResource,
} from './streams.js'

interface ShelfResource extends Resource {
  readonly kind: 'waiting consumer'
  readonly durable: Durable
}

type NatsResource = StreamResource | SubjectResource | ReadersResource | ShelfResource

export function natsTopology(client: Client, { replicas, leaseMs }: Settings): Topology<NatsResource> {
  return {
    planChannel: (channel) => planChannel(channel, client.serverVersion),
    planSubscription,
    inspect(plan) {
      if (plan.kind === 'stream') return inspectStream(client, plan)
      if (plan.kind === 'consumer') return inspectReaders(client, plan)
      return plan.kind === 'waiting consumer' ? inspectShelf(client, plan) : inspectSubject(client, plan)
    },
    async apply(plan) {
      if (plan.foreign) return
      if (plan.kind === 'stream') await createStream(client, plan, replicas)
      else if (plan.kind === 'consumer') await createReaders(client, plan.subscription, leaseMs)
      else if (plan.kind === 'waiting consumer') await createDurable(client, plan.durable, { ordered: false, leaseMs })
    },
    async destroy(plan) {
      if (plan.foreign) return
      if (plan.kind === 'stream') await deleteStream(client, plan.name)
      else if (plan.kind === 'consumer') await deleteReaders(client, plan.subscription)
      else if (plan.kind === 'waiting consumer') await deleteDurable(client, plan.durable)
    },
  }
}

function planChannel(channel: Channel, serverVersion: string): NatsResource[] {
  checkExisting(channel)
  if (channel.transient) return []
  const subject = existingSubject(channel)
  if (subject === undefined) {
    return [channelStream(channel, serverVersion), ...(sendsToWaitingRoom(channel) ? [waitingStream(channel)] : [])]
  }
  // A stream with interest retention keeps a command only for a consumer that exists.
  const handler = { channel, group: undefined, name: channel.name }
  return [subjectResource(channel, subject), ...(adoptedReader(handler) ? [keeperResource(handler)] : [])]
}

function planSubscription(subscription: Subscription): NatsResource[] {
  const { channel } = subscription
  if (channel.transient) return []
  // First, because the streams after it are the evidence that a group is not new.
  const readers = readersResource(subscription)
  if (!keepsCopies(subscription)) return [readers]
  return [readers, deadLetterStream(subscription), ...(channel.ordered ? [] : planWaiting(subscription))]
}

function planWaiting(subscription: Subscription): NatsResource[] {
  const shelves = SHELVES.map((shelf): ShelfResource => {
    const durable = shelfDurable(subscription, shelf)
    return { kind: 'waiting consumer', name: `${durable.stream} > ${durable.name}`, role: 'support', durable }
  })
  return sendsToWaitingRoom(subscription.channel) ? shelves : [waitingStream(subscription), ...shelves]
}

/** Whether the channel takes delayed commands. */
function sendsToWaitingRoom(channel: Channel): boolean {
  return channel.kind === 'command' && !channel.ordered && existingSubject(channel) === undefined
}

async function inspectShelf(client: Client, { durable }: ShelfResource): Promise<Inspection> {
  const info = await findDurable(client, durable)
  if (info === undefined) return { state: 'missing' }
  const difference = keepingDifference(info.config, durable) ?? readingDifference(info.config, false)
  return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
}
