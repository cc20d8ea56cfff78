import { WaybillError, type Inspection, type Topology } from 'waybill/transport'
import type { AmqpChannel } from '../client/amqplib.js'
import type { Client } from '../client/client.js'
import { isAccessRefused, isMissing, mismatchOf, type Mismatch } from '../errors.js'
import { bind, bindingWatch } from './bindings.js'
import { planChannel, planSubscription } from './plan.js'
import { existingQueueOf } from './queues.js'
import type { QuorumQueueSync } from './quorum-queue-sync.js'
import { isBound, isQuorumQueue, PARTITIONS_ARGUMENT, PARTITIONS_PREFIX, REPLICAS_ARGUMENT } from './resources.js'
import type { Arguments, OwnResource, Queue, RabbitmqResource } from './resources.js'

const CAPS: Readonly<Record<string, string>> = { 'x-max-length': 'maxMessages', 'x-max-length-bytes': 'maxBytes' }

export function rabbitmqTopology(client: Client, replicas: number, sync: QuorumQueueSync): Topology<RabbitmqResource> {
  /** Declares the resource. Resolves to how it differs from the plan, if it exists with conflicting settings. */
  async function declare(resource: OwnResource, how: typeof assert): Promise<string | undefined> {
    const given = new Map(Object.entries(resource.settings.arguments))
    if (isQuorumQueue(resource)) given.set(REPLICAS_ARGUMENT, replicas)
    const adjusted = new Set<string>()
    for (;;) {
      try {
        await client.withChannel((channel) => how(channel, resource, Object.fromEntries(given)))
        return undefined
      } catch (error) {
        const mismatch = mismatchOf(error)
        if (mismatch === undefined) throw error
        const { setting, current } = mismatch
        if (adjusted.has(setting) || !isHarmless(resource, mismatch)) return describe(resource, mismatch)
        // The broker names only the first difference. Declare again with its value, to find any other.
        adjusted.add(setting)
        if (current === undefined) given.delete(setting)
        else given.set(setting, Number(current))
      }
    }
  }

  /** AMQP cannot read settings. Declaring again what exists compares them, for a user with the configure permission. */
  async function compare(resource: RabbitmqResource): Promise<string | undefined> {
    // If a private queue has just expired, a declaration would bring it back empty, and no gap would be reported.
    if (resource.existing === true || (resource.kind === 'queue' && resource.private === true)) return undefined
    try {
      return await declare(resource, assert)
    } catch (error) {
      if (isAccessRefused(error)) return undefined
      throw error
    }
  }

  async function create(resource: OwnResource): Promise<void> {
    // A declaration that fails may still have created the queue, and the next try would then find it present.
    const difference = await declare(resource, assertAndBind).finally(() => sync.onDeclared(resource))
    if (difference === undefined) return
    // Stop here, or the rest of the plan would be bound to an exchange that another contract has just created.
    const text = `The ${resource.kind} "${resource.name}" on RabbitMQ ${difference}.`
    throw new WaybillError('TOPOLOGY_CONFLICT', `${text} Give every process the same contract.`)
  }

  return {
    watch: bindingWatch(client),
    planChannel,
    planSubscription,
    flush: () => sync.flush(),

    existingSource(subscription) {
      const queue = existingQueueOf(subscription)
      return queue === undefined ? undefined : `the queue "${queue}"`
    },

    async inspect(resource): Promise<Inspection> {
      const { kind, name } = resource
      try {
        await client.withChannel((channel) => channel[kind === 'queue' ? 'checkQueue' : 'checkExchange'](name))
        const difference = await compare(resource)
        return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
      } catch (error) {
        if (isMissing(error)) return { state: 'missing' }
        throw error
      }
    },

    async apply(resource) {
      if (resource.existing === true) return
      for (const each of [...dropsQueueOf(resource), resource]) await create(each)
    },

    async mend(resource) {
      if (isBound(resource)) await client.withChannel((channel) => bind(channel, resource))
    },

    async destroy(resource) {
      if (resource.existing === true) return
      for (const { kind, name } of [resource, ...dropsQueueOf(resource)]) {
        await client.withChannel((channel) => channel[kind === 'queue' ? 'deleteQueue' : 'deleteExchange'](name))
      }
    },
  }
}

/** The number of members is the choice of the queue's creator, and an optional argument may be absent. */
function isHarmless(resource: OwnResource, { setting, current }: Mismatch): boolean {
  if (setting === REPLICAS_ARGUMENT) return true
  return current === undefined && resource.kind === 'queue' && resource.optionalArguments?.includes(setting) === true
}

async function assert(channel: AmqpChannel, { kind, name, settings }: OwnResource, given: Arguments): Promise<void> {
  if (kind === 'exchange') await channel.assertExchange(name, settings.type, settings)
  else await channel.assertQueue(name, { ...settings, arguments: given })
}

async function assertAndBind(channel: AmqpChannel, resource: OwnResource, given: Arguments): Promise<void> {
  await assert(channel, resource, given)
  if (resource.kind === 'queue') await bind(channel, resource)
}

/** The queue for a resource's dropped messages, in a list that is empty if there is none. */
function dropsQueueOf(resource: OwnResource): Queue[] {
  const drops = resource.kind === 'queue' ? resource.settings.dropsQueue : undefined
  return drops === undefined ? [] : [{ ...drops, kind: 'queue', role: 'support' }]
}

function describe(resource: OwnResource, { setting, current }: Mismatch): string {
  const wanted = resource.settings.arguments[setting]
  if (setting === 'type' && current === 'direct') return 'was created with orderBy'
  if (setting === 'type' && current === 'fanout') return 'was created without orderBy'
  if (setting === PARTITIONS_ARGUMENT && wanted !== undefined && current?.startsWith(PARTITIONS_PREFIX) === true) {
    const count = (marker: string): string => marker.slice(PARTITIONS_PREFIX.length)
    return `has ${count(current)} partitions, not ${count(String(wanted))}`
  }
  const cap = CAPS[setting]
  if (cap !== undefined) return `was created with another ${cap} (${setting}: ${current ?? 'none'})`
  const found = current === undefined ? `another ${setting}` : `${setting} "${current}"`
  return wanted === undefined ? `has ${found}, which Waybill does not use` : `has ${found}, not "${String(wanted)}"`
}
