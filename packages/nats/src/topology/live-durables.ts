import { WaybillError, type Inspection, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { RetentionPolicy, type StreamInfo } from '../client/types.js'
import { replayStart } from '../consuming/replay/replay.js'
import { Code, hasCode } from '../errors.js'
import {
  createDurable,
  deleteDurable,
  filtersOf,
  findDurable,
  liveOptionsOf,
  positionDifference,
  deliveryDifference,
} from './durables.js'
import { subjectMismatch } from './existing-streams.js'
import { existingSubject, bookmarkOf, deadLetterNames, liveDurables, delayStreamNames, type Durable } from './names.js'
import { isWorkQueue, type LiveDurablesResource } from './plan.js'
import { findLiveStream, holdsOnly, liveStream } from './stream-lookup.js'
import { findStream } from './streams.js'
import { covers } from './subjects.js'

/** Waybill takes a named consumer as it is. Its position tells where a fitting one must start. */
const CONSUMER_FIX = 'edit it with `nats consumer edit`, or name a new pull consumer that starts where it stands'

export async function inspectLiveDurables(client: Client, plan: LiveDurablesResource): Promise<Inspection> {
  const { subscription, existing, role } = plan
  const { channel } = subscription
  const stream = await findLiveStream(client, channel)
  if (stream === undefined) return { state: 'missing' }
  const { config } = stream
  if (channel.kind === 'command' && config.retention !== RetentionPolicy.Workqueue && !existing) {
    const fix = 'name the consumer that has read it so far, as in natsSubject(subject, { consumer })'
    return { state: 'conflict', difference: `cannot know which commands in ${config.name} are handled: ${fix}` }
  }
  const subject = existingSubject(channel)
  const mismatch = subject !== undefined && role === 'source' ? subjectMismatch(config, subject) : undefined
  if (mismatch !== undefined) return { state: 'conflict', difference: mismatch }
  const inspect = async (durable: Durable): Promise<Inspection> => {
    const found = (await findDurable(client, durable))?.config
    if (found === undefined) return { state: 'missing' }
    const filters = filtersOf(found)
    // A named consumer may read less than the subject, but nothing beyond it.
    const isWithin =
      subject !== undefined &&
      (filters.length === 0 ? holdsOnly(config, [subject]) : existing && filters.every((each) => covers(subject, each)))
    const needs = {
      filter: isWithin ? filters.join() : durable.filter,
      mayExpire: subscription.broadcast !== undefined,
    }
    const difference =
      positionDifference(found, needs) ??
      (role === 'source' ? deliveryDifference(found, existing ? undefined : channel.ordered) : undefined)
    if (difference === undefined) return { state: 'present' }
    return { state: 'conflict', difference: existing ? `${difference}: ${CONSUMER_FIX}` : difference }
  }
  const inspections = await Promise.all(liveDurables(subscription, config.name).map(inspect))
  const worst = (state: Inspection['state']): Inspection | undefined => inspections.find((each) => each.state === state)
  return worst('conflict') ?? worst('missing') ?? { state: 'present' }
}

/** Creates the missing durables. One that an interrupted rewind had deleted starts at its bookmark. */
export async function createLiveDurables(client: Client, subscription: Subscription, leaseMs: number): Promise<void> {
  const { channel, group } = subscription
  const stream = await liveStream(client, channel)
  const options = liveOptionsOf(subscription, leaseMs)
  let fresh: Promise<number | undefined> | undefined
  const create = async (durable: Durable): Promise<void> => {
    const bookmark = group === undefined ? undefined : await findDurable(client, bookmarkOf(durable))
    if (!(await findDurable(client, durable))) {
      const start = bookmark?.config.opt_start_seq ?? (await (fresh ??= startOf(client, subscription, stream)))
      await createDurable(client, durable, { ...options, start })
    }
    if (bookmark !== undefined) await deleteDurable(client, bookmarkOf(durable))
  }
  try {
    await Promise.all(liveDurables(subscription, stream.config.name).map(create))
  } catch (error) {
    throw explain(error, subscription, stream.config.name)
  }
}

export async function deleteLiveDurables(client: Client, subscription: Subscription): Promise<void> {
  const stream = await findLiveStream(client, subscription.channel)
  const durables = stream ? liveDurables(subscription, stream.config.name) : []
  const bookmarks = subscription.group === undefined ? [] : durables.map(bookmarkOf)
  await Promise.all([...durables, ...bookmarks].map((durable) => deleteDurable(client, durable)))
}

function explain(cause: unknown, { channel }: Subscription, stream: string): unknown {
  if (hasCode(cause, Code.tooManyConsumers)) {
    const problem = `The stream ${stream} has no room for more consumers of "${channel.contract}".`
    const fix = `Raise max_consumers of the stream or the account${channel.ordered ? ', or lower partitions: each takes one' : ''}.`
    return new WaybillError('BROKER_ERROR', `${problem} ${fix}`, { cause })
  }
  if (!hasCode(cause, Code.workQueueHasConsumer, Code.workQueueSubjectHasConsumer)) return cause
  const problem = `The work queue ${stream} has another consumer of "${channel.contract}".`
  const fix = existingSubject(channel) ? 'Name it in natsSubject(subject, { consumer }), or delete it.' : 'Delete it.'
  return new WaybillError('TOPOLOGY_CONFLICT', `${problem} ${fix}`, { cause })
}

/** The sequence at which a new durable starts, or `undefined` for the oldest. Only a new group skips stored events. */
async function startOf(client: Client, subscription: Subscription, stream: StreamInfo): Promise<number | undefined> {
  const { channel, group, from } = subscription
  if (isWorkQueue(channel)) return undefined
  const isNew = !(await hasRun(client, subscription))
  const hasForeignHistory = existingSubject(channel) !== undefined && stream.config.retention === RetentionPolicy.Limits
  if (!isNew && !hasForeignHistory) return undefined
  if (from !== undefined) return replayStart(client, channel, stream, from)
  if (isNew) return stream.state.last_seq + 1
  // The contract may have named another subject or consumer before. Neither the oldest nor the next event is a safe
  // guess.
  const problem = `The group "${group}" of "${channel.contract}" has run, but has no position in ${stream.config.name}.`
  throw new WaybillError('TOPOLOGY_CONFLICT', `${problem} Restore the contract, or say where to start with \`from\`.`)
}

/** A group's streams are created after its durables, so they show that the group has had a position. */
async function hasRun(client: Client, subscription: Subscription): Promise<boolean> {
  const laterStreams = [deadLetterNames(subscription).stream, delayStreamNames(subscription).stream]
  const streams = await Promise.all(laterStreams.map((name) => findStream(client, name)))
  return streams.some((stream) => stream !== undefined)
}
