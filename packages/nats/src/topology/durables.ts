import type { Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { callApi, consumerInfo, manage, retryNotFound } from '../client/jetstream.js'
import { AckPolicy, DeliverPolicy, type ConsumerConfig, type ConsumerInfo } from '../client/types.js'
import { Code, tolerating } from '../errors.js'
import { NANOS_PER_MS, UNLIMITED } from '../limits.js'
import type { Durable } from './names.js'

interface DurableOptions {
  readonly ordered: boolean
  readonly leaseMs: number
  /** The first sequence that it delivers. Absent: the oldest. */
  readonly start?: number | undefined
  /** The server deletes it after this long without a reader. Absent: never. */
  readonly lingerMs?: number | undefined
}

/**
 * A reply is acknowledged as it arrives, and a repeat does no harm. One that went to a dead connection must come again
 * while its request still waits.
 */
const ADDRESSED_LEASE_MS = 3000

/** For the durables of a subscription's live messages. */
export function liveOptionsOf({ channel, broadcast }: Subscription, leaseMs: number): DurableOptions {
  return {
    ordered: channel.ordered,
    leaseMs: channel.addressed ? Math.min(leaseMs, ADDRESSED_LEASE_MS) : leaseMs,
    lingerMs: broadcast?.lingerMs,
  }
}

export function findDurable(client: Client, { stream, name }: Durable): Promise<ConsumerInfo | undefined> {
  return tolerating(consumerInfo(client, stream, name), Code.consumerNotFound, Code.streamNotFound)
}

export function describeDurable(client: Client, durable: Durable): Promise<ConsumerInfo> {
  return retryNotFound(client, `the consumer ${durable.name}`, () => findDurable(client, durable))
}

/** The sequence after which a durable goes on. One that has delivered nothing may report 0, wherever it starts. */
export function lastDelivered({ delivered, config }: ConsumerInfo): number {
  return Math.max(delivered.stream_seq, (config.opt_start_seq ?? 0) - 1)
}

/** Every message before this sequence has been acknowledged. */
export function firstUnhandled(info: ConsumerInfo): number {
  if (info.num_ack_pending === 0) return lastDelivered(info) + 1
  // The floor may be 0 until the first acknowledgement.
  return Math.max(info.ack_floor.stream_seq + 1, info.config.opt_start_seq ?? 0)
}

export function durableConfig(durable: Durable, options: DurableOptions): Partial<ConsumerConfig> {
  return {
    durable_name: durable.name,
    filter_subject: durable.filter,
    deliver_policy: options.start === undefined ? DeliverPolicy.All : DeliverPolicy.StartSequence,
    opt_start_seq: options.start,
    ack_policy: AckPolicy.Explicit,
    ack_wait: options.leaseMs * NANOS_PER_MS,
    max_deliver: UNLIMITED,
    max_ack_pending: maxAckPending(options.ordered),
    inactive_threshold: options.lingerMs && options.lingerMs * NANOS_PER_MS,
  }
}

/** Leaves an existing durable of that name as it is. */
export async function createDurable(client: Client, durable: Durable, options: DurableOptions): Promise<void> {
  // Before 2.10 a second creation is an update, whatever `action` says.
  if (await findDurable(client, durable)) return
  const request = { stream_name: durable.stream, config: durableConfig(durable, options), action: 'create' }
  try {
    // The client's manager would append the filter to this subject, which the documented permissions do not allow.
    await client.limiter.create(() => callApi(client, `CONSUMER.CREATE.${durable.stream}.${durable.name}`, request))
  } catch (error) {
    // Another process may have created the durable first, which each server release reports differently.
    if (!(await findDurable(client, durable))) throw error
  }
}

export async function deleteDurable(client: Client, { stream, name }: Durable): Promise<void> {
  const deletion = manage(client, ({ consumers }) => consumers.delete(stream, name))
  await tolerating(deletion, Code.consumerNotFound, Code.streamNotFound)
}

/**
 * The server redelivers a dead worker's messages after newer ones, so order needs one message at a time. Without order,
 * each worker limits itself, because the server's limit also counts delayed messages, which would hold back the rest.
 */
function maxAckPending(ordered: boolean): number {
  return ordered ? 1 : UNLIMITED
}

type Setting = readonly [name: string, found: unknown, wanted: unknown]

/** How a durable could lose its position among the messages of `filter`. */
export function positionDifference(
  config: ConsumerConfig,
  { filter, mayExpire = false }: { readonly filter?: string | undefined; readonly mayExpire?: boolean },
): string | undefined {
  return firstDifference([
    ['filter_subject', filtersOf(config).join() || undefined, filter || undefined],
    ['inactive_threshold', mayExpire ? undefined : config.inactive_threshold, undefined],
    ['mem_storage', config.mem_storage, undefined],
  ])
}

/**
 * How a durable could refuse Waybill's pulls, or drop or reorder messages. `ordered` is absent for an existing
 * consumer, which holds no delayed messages, so that its `max_ack_pending` does no harm.
 */
export function deliveryDifference(config: ConsumerConfig, ordered: boolean | undefined): string | undefined {
  const unset = ['deliver_subject', 'priority_groups', 'backoff', 'headers_only', 'max_bytes', 'max_expires']
  const settings: Record<string, unknown> = { ...config }
  return firstDifference([
    ['ack_policy', config.ack_policy, AckPolicy.Explicit],
    ...unset.map((name): Setting => [name, settings[name], undefined]),
    ['max_deliver', config.max_deliver, UNLIMITED],
    [
      'max_ack_pending',
      config.max_ack_pending,
      ordered === undefined ? config.max_ack_pending : maxAckPending(ordered),
    ],
  ])
}

function firstDifference(settings: readonly Setting[]): string | undefined {
  const [name, found = 'none', wanted = 'none'] = settings.find(([, found, wanted]) => found !== wanted) ?? []
  return name && `has ${name} set to ${String(found)}, not ${String(wanted)}`
}

/** Empty for a durable that reads its whole stream. */
export function filtersOf({ filter_subject, filter_subjects = [] }: ConsumerConfig): string[] {
  return filter_subject ? [filter_subject] : filter_subjects
}
