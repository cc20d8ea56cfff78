import { WaybillError, type Inspection, type Topology } from '@waybill/core/transport'
import type { Channel } from 'amqplib'
import { bind, bindingWatch } from './bindings.js'
import type { Client } from '../client/client.js'
import { ACCESS_REFUSED, hasReplyCode, isMissing, mismatchOf, type Mismatch } from '../errors.js'
import type { QuorumQueueSync } from './quorum-queue-sync.js'
import { planChannel, planSubscription } from './plan.js'
import {
  isBound,
  isQuorumQueue,
  PARTITIONS_ARGUMENT,
  PARTITIONS_PREFIX,
  REPLICAS_ARGUMENT,
  type OwnResource,
  type Queue,
  type RabbitmqResource,
} from './resources.js'

const CAPS: Readonly<Record<string, string>> = { 'x-max-length': 'maxMessages', 'x-max-length-bytes': 'maxBytes' }

type Declaration = typeof assert
/** Arguments in place of the plan's. amqplib leaves out one whose value is undefined. */
type Overrides = Readonly<Record<string, number | undefined>>

export function rabbitmqTopology(
  client: Client,
  replicas: number,
  flusher: QuorumQueueSync,
): Topology<RabbitmqResource> {
  /** Creates the resource, or tells how the one that exists differs. */
  async function declare(resource: OwnResource, how: Declaration): Promise<string | undefined> {
    let overrides: Overrides = isQuorumQueue(resource) ? { [REPLICAS_ARGUMENT]: replicas } : {}
    const tried = new Set<string>()
    for (;;) {
      const mismatch = await tryDeclare(resource, how, overrides)
      if (mismatch === undefined) return undefined
      const concession = tried.has(mismatch.setting) ? undefined : concessionTo(mismatch, resource)
      if (concession === undefined) return describe(resource, mismatch)
      tried.add(mismatch.setting)
      overrides = { ...overrides, ...concession }
    }
  }

  /** AMQP cannot read settings. Declaring again what exists compares them, for a user with the configure permission. */
  async function compare(resource: RabbitmqResource): Promise<string | undefined> {
    // Had a private queue expired just now, a declaration would bring it back empty, and nobody would hear of the gap.
    if (resource.existing === true || (resource.kind === 'queue' && resource.private === true)) return undefined
    try {
      return await declare(resource, assert)
    } catch (error) {
      if (hasReplyCode(error, ACCESS_REFUSED)) return undefined
      throw error
    }
  }

  async function tryDeclare(
    resource: OwnResource,
    how: Declaration,
    overrides: Overrides,
  ): Promise<Mismatch | undefined> {
    try {
      await client.withChannel((channel) => how(channel, resource, overrides))
      return undefined
    } catch (error) {
      const mismatch = mismatchOf(error)
      if (mismatch === undefined) throw error
      return mismatch
    }
  }

  async function create(resource: OwnResource): Promise<void> {
    // A declaration that fails may still have created the queue, and the next try would then find it present.
    const difference = await declare(resource, assertAndBind).finally(() => flusher.onDeclared(resource))
    if (difference === undefined) return
    // The rest of the plan must not be bound to an exchange that another contract has just won.
    const text = `The ${resource.kind} "${resource.name}" on RabbitMQ ${difference}.`
    throw new WaybillError('TOPOLOGY_CONFLICT', `${text} Give every process the same contract.`)
  }

  return {
    watch: bindingWatch(client),
    planChannel,
    planSubscription,

    async inspect(resource): Promise<Inspection> {
      const { kind, name } = resource
      try {
        await client.withChannel((channel) =>
          kind === 'queue' ? channel.checkQueue(name) : channel.checkExchange(name),
        )
        const difference = await compare(resource)
        return difference === undefined ? { state: 'present' } : { state: 'conflict', difference }
      } catch (error) {
        if (isMissing(error)) return { state: 'missing' }
        throw error
      }
    },

    async apply(resource) {
      if (resource.existing === true) return
      const drops = dropsQueueOf(resource)
      if (drops !== undefined) await create(drops)
      await create(resource)
    },

    flush: () => flusher.flush(),

    async mend(resource) {
      if (isBound(resource)) await client.withChannel((channel) => bind(channel, resource))
    },

    async destroy(resource) {
      const { kind, name, existing } = resource
      if (existing === true) return
      await client.withChannel((channel) =>
        kind === 'queue' ? channel.deleteQueue(name) : channel.deleteExchange(name),
      )
      const drops = dropsQueueOf(resource)
      if (drops !== undefined) await client.withChannel((channel) => channel.deleteQueue(drops.name))
    },
  }
}

/** What to declare instead, if the broker has found a difference that is no conflict. */
function concessionTo({ setting, current }: Mismatch, resource: OwnResource): Overrides | undefined {
  // The number of members is the choice of whoever came first, and no part of the contract.
  if (setting === REPLICAS_ARGUMENT) return { [setting]: current === undefined ? undefined : Number(current) }
  const optional = resource.kind === 'queue' && resource.optionalArguments?.includes(setting) === true
  return optional && current === undefined ? { [setting]: undefined } : undefined
}

async function assert(channel: Channel, resource: OwnResource, overrides: Overrides): Promise<void> {
  const { kind, name, settings } = resource
  if (kind === 'exchange') await channel.assertExchange(name, settings.type, settings)
  else await channel.assertQueue(name, { ...settings, arguments: { ...settings.arguments, ...overrides } })
}

async function assertAndBind(channel: Channel, resource: OwnResource, overrides: Overrides): Promise<void> {
  await assert(channel, resource, overrides)
  if (resource.kind === 'queue') await bind(channel, resource)
}

function dropsQueueOf(resource: RabbitmqResource): Queue | undefined {
  const drops = isBound(resource) ? resource.settings.dropsQueue : undefined
  return drops && { ...drops, kind: 'queue', role: 'support' }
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
