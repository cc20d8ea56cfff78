import type { Resource, ResourceFacts } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { mismatchOf } from '../errors.js'
import type { Queue, RabbitmqResource } from '../topology/resources.js'

/** The first removes a message that waits, and the second a queue that nobody uses. */
const LIFETIMES = ['x-message-ttl', 'x-expires']

/** Closes the client. A policy's TTL does not show, since only the management API tells of policies. */
export async function readBack(client: Client, planned: Resource): Promise<ResourceFacts> {
  const resource = planned as RabbitmqResource
  const { kind, name } = resource
  try {
    await client.withChannel((channel) => channel[kind === 'queue' ? 'checkQueue' : 'checkExchange'](name))
    if (resource.kind === 'exchange') return { count: 1, retentionMs: Infinity }
    if (resource.existing === true) throw new Error(`AMQP cannot read the settings of the existing queue ${name}`)
    const actual = await argumentsOf(client, resource)
    return { count: 1, retentionMs: Math.min(...LIFETIMES.map((setting) => Number(actual.get(setting) ?? Infinity))) }
  } finally {
    await client.close()
  }
}

/**
 * AMQP cannot read a queue's arguments, but the broker refuses a declaration that differs, and names the value that it
 * has. So this declares the queue with each such value, until the broker agrees.
 */
async function argumentsOf(client: Client, { name, settings }: Queue): Promise<Map<string, unknown>> {
  const given = new Map<string, unknown>(Object.entries(settings.arguments))
  const corrected = new Set<string>()
  for (;;) {
    try {
      const options = { ...settings, arguments: Object.fromEntries(given) }
      await client.withChannel((channel) => channel.assertQueue(name, options))
      return given
    } catch (error) {
      const mismatch = mismatchOf(error)
      if (mismatch === undefined || corrected.has(mismatch.setting)) throw error
      const { setting, current } = mismatch
      corrected.add(setting)
      if (current === undefined) given.delete(setting)
      else given.set(setting, /^-?\d+$/.test(current) ? Number(current) : current)
    }
  }
}
