import {
  commandSubscription,
  hasQueue,
  takesDelays,
  WaybillError,
  type Channel,
  type Resource,
  type Subscription,
} from 'waybill/transport'
import {
  DeliverPolicy,
  DiscardPolicy,
  RetentionPolicy,
  StorageType,
  type ConsumerConfig,
  type StreamConfig,
} from '../client/types.js'
import { isOlder } from '../client/versions.js'
import { DELAY_TIERS } from '../delays/tiers.js'
import { DEDUP_WINDOW_MS, LONGEST_DURATION_MS, NANOS_PER_MS, UNLIMITED } from '../limits.js'
import { durableConfig, liveOptionsOf } from './durables.js'
import { checkExisting } from './existing.js'
import {
  existingConsumer,
  channelSubject,
  deadLetterNames,
  existingSubject,
  liveDurables,
  tierDurable,
  delayStreamNames,
  TRANSPORT_NAME,
  type Durable,
} from './names.js'

/**
 * Earlier servers admit a message without counting its overhead, and then drop the oldest message to make up for it.
 */
export const FIRST_SAFE_BYTE_CAP = '2.10.29'

/**
 * When a stream drops an event that is being handled, the server gives the partition's next event to any worker. So an
 * ordered stream keeps events longer by this factor, and a replay leaves the extra time out.
 */
export const ORDERED_AGE_FACTOR = 1.1

/**
 * A key in a stream's metadata. It shows that `max_bytes` came from `streamMaxBytes`, and not from a contract's cap.
 */
export const SIZED_BY_TRANSPORT = 'waybill.streamMaxBytes'

export interface StreamResource extends Resource {
  readonly kind: 'stream'
  readonly settings: Partial<StreamConfig> & Pick<StreamConfig, 'subjects' | 'retention'> & Record<string, unknown>
  /** Absent for a delay or dead-letter stream, which keeps each message until it is acknowledged or removed. */
  readonly channel?: Channel
}

/** An existing subject, which someone else's stream must capture. */
export interface SubjectResource extends Resource {
  readonly kind: 'stream for the subject'
  readonly channel: Channel
}

/** The durables of a subscription's live messages are one resource, to be inspected and created side by side. */
export interface LiveDurablesResource extends Resource {
  readonly kind: 'consumer'
  readonly subscription: Subscription
  /** Absent for an existing consumer. */
  readonly settings?: ConsumerSettings
}

export interface TierResource extends Resource {
  readonly kind: 'waiting consumer'
  readonly durable: Durable
  readonly settings: ConsumerSettings
}

/** `stream_name` is absent for an existing subject, whose stream is whichever captures it. */
type ConsumerSettings = Readonly<{ stream_name?: string; configs: Partial<ConsumerConfig>[] }>

export type NatsResource = StreamResource | SubjectResource | LiveDurablesResource | TierResource

/** What a plan depends on besides the contract. */
interface PlanContext {
  readonly serverVersion: string
  readonly leaseMs: number
  readonly replicas?: number | undefined
  readonly streamMaxBytes?: number | undefined
  readonly duplicateWindowMs: number
}

export function planChannel(channel: Channel, context: PlanContext): NatsResource[] {
  checkExisting(channel)
  if (channel.transient) return []
  const subject = existingSubject(channel)
  if (subject === undefined) {
    return [channelStream(channel, context), ...(hasOwnDelayStream(channel) ? [delayStream(channel, context)] : [])]
  }
  // A stream with interest retention keeps a command only if a consumer exists, so a sender needs the consumer too.
  const consumer: LiveDurablesResource = {
    ...liveDurablesResource(commandSubscription(channel), context),
    role: 'support',
  }
  return [subjectResource(channel, subject), ...(consumer.existing ? [consumer] : [])]
}

export function planSubscription(subscription: Subscription, context: PlanContext): NatsResource[] {
  const { channel } = subscription
  if (channel.transient) return []
  return [
    // The durables come first, because the streams after them are taken as proof that a group is not new.
    ...(hasQueue(subscription, 'source') ? [liveDurablesResource(subscription, context)] : []),
    ...(hasQueue(subscription, 'dead-letters') ? [deadLetterStream(subscription, context)] : []),
    ...(hasQueue(subscription, 'retry') ? planDelays(subscription, context) : []),
  ]
}

function planDelays(subscription: Subscription, context: PlanContext): NatsResource[] {
  const tiers = DELAY_TIERS.map((tier): TierResource => {
    const durable = tierDurable(subscription, tier)
    const settings = {
      stream_name: durable.stream,
      configs: [durableConfig(durable, { ordered: false, leaseMs: context.leaseMs })],
    }
    return { kind: 'waiting consumer', name: `${durable.stream} > ${durable.name}`, role: 'support', settings, durable }
  })
  return hasOwnDelayStream(subscription.channel) ? tiers : [delayStream(subscription, context), ...tiers]
}

/** Whether senders write to a delay stream, which then belongs to the channel. Each group of an event has its own. */
function hasOwnDelayStream(channel: Channel): boolean {
  return channel.kind === 'command' && takesDelays(channel, TRANSPORT_NAME)
}

function subjectResource(channel: Channel, subject: string): SubjectResource {
  const role = channel.kind === 'command' ? 'source' : 'support'
  return { kind: 'stream for the subject', name: subject, role, existing: true, channel }
}

function liveDurablesResource(subscription: Subscription, { leaseMs }: PlanContext): LiveDurablesResource {
  const { channel, name } = subscription
  const adopted = existingConsumer(subscription)
  if (adopted !== undefined) return { kind: 'consumer', name: adopted, role: 'source', existing: true, subscription }
  const options = liveOptionsOf(subscription, leaseMs)
  const configs = liveDurables(subscription, channel.name).map((durable) => ({
    ...durableConfig(durable, options),
    ...startOf(subscription),
  }))
  const settings = existingSubject(channel) === undefined ? { stream_name: channel.name, configs } : { configs }
  return { kind: 'consumer', name, role: 'source', settings, subscription }
}

/**
 * The start that the plan shows to other tools. They cannot tell a new group from one that lost its durable, so without
 * `from` the start is the oldest message, which may repeat events and skips none.
 */
function startOf({ channel, from }: Subscription): Partial<ConsumerConfig> {
  if (channel.kind === 'command' || from === undefined || from === 'beginning') return {}
  return { deliver_policy: DeliverPolicy.StartTime, opt_start_time: new Date(from).toISOString() }
}

function channelStream(channel: Channel, context: PlanContext): StreamResource {
  // A stream has one discard policy for all its limits, so a stream that drops its oldest gets no `streamMaxBytes`.
  const size = dropsOldest(channel) ? UNLIMITED : (context.streamMaxBytes ?? UNLIMITED)
  const { name, kind, maxMessages = UNLIMITED, maxBytes = size } = channel
  checkCaps(channel, context.serverVersion)
  const retention = isWorkQueue(channel) ? RetentionPolicy.Workqueue : RetentionPolicy.Limits
  const settings = {
    ...baseSettings(name, [channelSubject(channel, '*')], retention, context),
    max_msgs: maxMessages,
    max_bytes: maxBytes,
    ...(size !== UNLIMITED && channel.maxBytes === undefined && { metadata: { [SIZED_BY_TRANSPORT]: 'true' } }),
    discard: dropsOldest(channel) ? DiscardPolicy.Old : DiscardPolicy.New,
    max_age: kind === 'event' ? maxAgeMsOf(channel, context) * NANOS_PER_MS : 0,
  }
  return { kind: 'stream', name, role: kind === 'command' ? 'source' : 'support', settings, channel }
}

function delayStream(owner: Channel | Subscription, context: PlanContext): StreamResource {
  const { stream, subjects } = delayStreamNames(owner)
  const settings = baseSettings(stream, [subjects], RetentionPolicy.Workqueue, context)
  return { kind: 'stream', name: stream, role: 'support', settings }
}

function deadLetterStream(subscription: Subscription, context: PlanContext): StreamResource {
  const { stream, letters, bodies } = deadLetterNames(subscription)
  const settings = baseSettings(stream, [letters, bodies], RetentionPolicy.Limits, context)
  return { kind: 'stream', name: stream, role: 'dead-letters', settings }
}

function baseSettings(
  name: string,
  subjects: string[],
  retention: RetentionPolicy,
  { replicas, streamMaxBytes, duplicateWindowMs, serverVersion }: PlanContext,
): StreamResource['settings'] {
  if (streamMaxBytes !== undefined && isOlder(serverVersion, FIRST_SAFE_BYTE_CAP)) {
    const problem = `NATS ${serverVersion} may drop old messages at a stream's max_bytes`
    throw new WaybillError('UNSUPPORTED', `${problem}. streamMaxBytes needs NATS ${FIRST_SAFE_BYTE_CAP} or newer.`)
  }
  return {
    name,
    subjects,
    retention,
    storage: StorageType.File,
    max_msgs: UNLIMITED,
    max_bytes: streamMaxBytes ?? UNLIMITED,
    discard: DiscardPolicy.New,
    max_age: 0,
    duplicate_window: duplicateWindowMs * NANOS_PER_MS,
    num_replicas: replicas,
    allow_direct: true,
  }
}

function maxAgeMsOf({ retentionMs, ordered }: Channel, { duplicateWindowMs }: PlanContext): number {
  // The server refuses an age limit below the duplicate window.
  const leastMs = Math.max(retentionMs, DEDUP_WINDOW_MS, duplicateWindowMs)
  return Math.min(Math.ceil(leastMs * (ordered ? ORDERED_AGE_FACTOR : 1)), LONGEST_DURATION_MS)
}

function checkCaps(channel: Channel, serverVersion: string): void {
  if (channel.ordered && dropsOldest(channel)) {
    const problem = "When a cap drops an event that is being handled, NATS gives its key's next one to any worker"
    throw new WaybillError('UNSUPPORTED', `${problem}. Remove the cap or orderBy from "${channel.contract}".`)
  }
  if (channel.kind === 'command' && channel.maxBytes !== undefined && isOlder(serverVersion, FIRST_SAFE_BYTE_CAP)) {
    const problem = `NATS ${serverVersion} may drop old commands at a stream's max_bytes`
    const fix = `Cap "${channel.contract}" with maxMessages, or use NATS ${FIRST_SAFE_BYTE_CAP} or newer.`
    throw new WaybillError('UNSUPPORTED', `${problem}. ${fix}`)
  }
}

/**
 * Whether each message has one reader, whose acknowledgement removes it. An addressed message whose reader has gone stays
 * until the stream's `max_age`.
 */
export function isWorkQueue({ kind, addressed }: Channel): boolean {
  return kind === 'command' || addressed === true
}

/** Whether this is an event's channel with a cap. */
export function dropsOldest(channel: Channel | undefined): boolean {
  return channel?.kind === 'event' && (channel.maxMessages ?? channel.maxBytes) !== undefined
}
