import { existingOn, parseOptions, WaybillError, type Channel, type ExistingResource } from 'waybill/transport'
import { z } from 'zod'
import { shortString } from '../options.js'
import { TRANSPORT_NAME } from './names.js'

/** How an event travels through an exchange that someone else made. */
export interface RabbitmqExchangeOptions {
  /** The routing key of what Waybill publishes. For a fanout exchange, `''`. */
  routingKey: string
  /** The key or pattern with which Waybill binds the queues that it creates. Default: `routingKey`. */
  bindingKey?: string
  /**
   * By group, an existing queue that is bound to the exchange already. The group takes it over, with its backlog.
   * Default: each group gets a new queue.
   */
  queues?: Readonly<Record<string, string>>
}

/** `ExistingResource.settings` is flat, so a group's queue is stored under this prefix and the group's name. */
const QUEUE_OF = 'queue of '

const resourceName = shortString.min(1)

const exchangeOptions = z.strictObject({
  routingKey: shortString,
  bindingKey: shortString.optional(),
  queues: z
    .record(z.string(), resourceName)
    .refine((queues) => new Set(Object.values(queues)).size === Object.keys(queues).length, 'groups cannot share one')
    .default({}),
})

/** For a command's `existing`: a classic or quorum queue that someone else made. */
export function rabbitmqQueue(name: string): ExistingResource {
  return { transport: TRANSPORT_NAME, kind: 'queue', name: parseOptions(resourceName, name, 'name of a queue') }
}

/** For an event's `existing`: an exchange that someone else made. */
export function rabbitmqExchange(name: string, options: RabbitmqExchangeOptions): ExistingResource {
  parseOptions(resourceName, name, 'name of an exchange')
  const parsed = parseOptions(exchangeOptions, options, `options for the exchange "${name}"`)
  const { routingKey, bindingKey = routingKey, queues } = parsed
  const settings: Record<string, string> = { routingKey, bindingKey }
  for (const [group, queue] of Object.entries(queues)) settings[QUEUE_OF + group] = queue
  return { transport: TRANSPORT_NAME, kind: 'exchange', name, settings }
}

/** The queue of a command, or the exchange of an event. */
interface ExistingSettings {
  readonly name: string
  readonly routingKey: string
  readonly bindingKey: string
  /** The existing queue that a group reads. */
  queueOf(group: string): string | undefined
}

/** The existing resource that a channel names on RabbitMQ. Throws if it cannot give what the contract promises. */
export function existingOf(channel: Channel): ExistingSettings | undefined {
  const existing = existingOn(channel, TRANSPORT_NAME)
  if (existing === undefined) return undefined
  const { kind, name, settings = {} } = existing
  const reason = whyUnsupported(channel, kind)
  if (reason !== undefined) {
    throw new WaybillError(
      'UNSUPPORTED',
      `"${channel.contract}" cannot use the ${kind} "${name}" on RabbitMQ: ${reason}.`,
    )
  }
  const { routingKey = '', bindingKey = '' } = settings
  return { name, routingKey, bindingKey, queueOf: (group) => settings[QUEUE_OF + group] }
}

function whyUnsupported({ kind, ordered }: Channel, resourceKind: string): string | undefined {
  if (ordered) return 'order needs the partition queues that Waybill creates. Remove orderBy or existing'
  if (kind === 'command' && resourceKind !== 'queue') return 'a command waits in one queue. Use rabbitmqQueue()'
  if (kind === 'event' && resourceKind !== 'exchange') return 'an event reaches every group. Use rabbitmqExchange()'
  return undefined
}
